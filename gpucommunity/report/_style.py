"""The look that all pictures share. It is set on each artist, never in matplotlib's rcParams."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..errors import InputError

Axes: TypeAlias = Any
"""A matplotlib `Axes`."""

Picture: TypeAlias = Callable[..., Axes]
"""Draws on its keyword `ax`."""

# Six of Okabe and Ito's colours for colour-blind readers, then four of Paul Tol's that stay as
# far apart under simulated protanopia, deuteranopia and tritanopia.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#332288", "#ddcc77", "#aa3377", "#663333"),
)
INK, MUTED, FAINT = "#22272e", "#66707c", "#dde1e6"
MAIN, ACCENT = "#47607c", "#d55e00"
"""For marks that stand for no one community."""

SMALL_TEXT, AXIS_TEXT, TITLE_TEXT = "small", "medium", "large"
"""Sizes that matplotlib takes relative to `rcParams["font.size"]`."""
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
NOTE, LEGEND = "note", "key"
"""The `gid` of the line under a title, and of a legend that is not the caller's."""
CHART_INCHES, MAP_INCHES = (5.6, 3.8), (8.4, 5.8)


def colours(groups: Any) -> np.ndarray:
    """Return each group number's colour. They repeat after ten, and -1 is grey.

    Examples
    --------
    >>> colours([0, 1, 10]).tolist()
    ['#0072b2', '#e69f00', '#0072b2']
    """
    groups = np.asarray(groups, np.int64)
    return np.where(groups < 0, "#aab1ba", np.array(PALETTE)[groups % len(PALETTE)])


def canvas(ax: Axes, title: str, note: str, inches: tuple[float, float]) -> Axes:
    """Return the axes, or new ones, under a title and a line on how to read the picture."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=inches, layout="constrained").add_subplot()
    elif not hasattr(ax, "set_title"):
        raise InputError(f"ax is a {type(ax).__name__}; pass one matplotlib Axes, or leave it out")
    above = {"xycoords": "axes fraction", "xytext": (0, 0.6), "textcoords": "offset fontsize"}
    style = {"size": SMALL_TEXT, "color": MUTED, "va": "bottom", "in_layout": False, "gid": NOTE}
    set_heading(ax, title, ax.annotate(note, (0, 1), **above, **style))
    return ax


def set_heading(ax: Axes, title: str, note: Any) -> Any:
    """Put the title above all the lines of the note, and return it."""
    pad = note.get_size() * (1.2 + 1.25 * len(note.get_text().splitlines()))
    style = {"size": TITLE_TEXT, "weight": "bold", "color": INK, **LITERAL}
    return ax.set_title(title, loc="left", pad=pad if title else 0, **style)


def font_scale() -> float:
    """Return matplotlib's font size, as a multiple of its default."""
    from matplotlib import rcParams

    return rcParams["font.size"] / 10


def chart(ax: Axes, title: str, note: str, x: str, y: str) -> Axes:
    ax = canvas(ax, title, note, CHART_INCHES)
    ax.set_xlabel(x, size=AXIS_TEXT, color=INK)
    ax.set_ylabel(y, size=AXIS_TEXT, color=INK)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_color(MUTED)
    ax.tick_params(which="both", colors=MUTED, labelsize=SMALL_TEXT, pad=4 * font_scale())
    ax.grid(axis="y", color=FAINT, linewidth=0.6)
    ax.set_axisbelow(True)
    return ax


def legend(ax: Axes, handles: list[Any] | None = None, n_columns: int | None = None) -> Any:
    """Put the legend below the axes and their labels, where it hides nothing."""
    handles = handles or ax.get_legend_handles_labels()[0]
    lines_above = 2.4 + 1.6 * len(ax.get_xlabel().splitlines() or [""])
    key = ax.legend(
        handles=handles,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=lines_above if ax.axison else 0.2,
        ncols=n_columns or len(handles),
        frameon=False,
        fontsize=SMALL_TEXT,
        labelcolor=INK,
        handlelength=1.1,
        handletextpad=0.4,
        columnspacing=0.9,
    )
    key.set_gid(LEGEND)
    return key


def whole_ticks(axis: Any) -> None:
    axis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    axis.set_major_formatter("{x:,.0f}")
