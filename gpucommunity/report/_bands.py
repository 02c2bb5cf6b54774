"""Several partitions of the same vertices, a band each: nested levels, and rival divisions."""

import numpy as np

from ..backend import PANDAS, Frame
from ._fitting import fit
from ._groups import column
from ._labels import Labels
from ._style import (
    AXIS_TEXT,
    CHART_INCHES,
    FAINT,
    INK,
    MAP_INCHES,
    MUTED,
    SMALL_TEXT,
    Axes,
    canvas,
    colours,
)

_NARROWEST = 0.003  # of the width; smaller communities are left grey
_NAMED = 0.025
_MOST_COLUMNS = 1000
_PALEST = 0.15


def plot_levels(hierarchy: Frame, chosen: int, *, ax: Axes = None) -> Axes:
    """Draw each level as a row of its communities, each under the one that holds it.

    `hierarchy` has each vertex's community as `level_0`, `level_1` and so on.
    """
    names = [name for name in hierarchy.columns if name.startswith("level_")]
    levels = PANDAS.adopt(hierarchy[names])
    paths = levels.groupby(names[::-1], sort=True).size().reset_index(name="size")
    for name in names:
        paths[f"size_{name}"] = -paths.groupby(name)["size"].transform("sum")
    paths = paths.sort_values([key for name in names[::-1] for key in (f"size_{name}", name)])
    note = "Brackets count communities, and widths vertices. Colours follow the level in bold."
    ax = canvas(ax, "How the levels nest", note, CHART_INCHES)
    labels = []
    for level, name in enumerate(names):
        boxes = paths.groupby(name, sort=False).agg(
            size=("size", "sum"), home=(names[chosen], "first")
        )
        labels.append(f"level {level} ({len(boxes):,})")
        boxes["left"] = boxes["size"].cumsum() - boxes["size"]
        boxes = boxes[boxes["size"] >= _NARROWEST * len(levels)]
        fill = colours(boxes["home"] if level <= chosen else np.full(len(boxes), -1))
        ax.barh(level, len(levels), 0.8, color=FAINT)
        ax.barh(
            level, boxes["size"], 0.8, boxes["left"], color=fill, edgecolor="white", linewidth=0.6
        )
        if level == chosen:
            middles = (boxes["left"] + boxes["size"] / 2)[boxes["size"] >= _NAMED * len(levels)]
    ax.set(xlim=(0, len(levels)), xticks=[])
    ax.set_yticks(range(len(names)), labels, size=SMALL_TEXT, color=MUTED)
    ax.get_yticklabels()[chosen].set(weight="bold", color=INK)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    numbers = Labels(ax)
    for number, middle in middles.items():
        numbers.write(number, complex(middle, chosen))
    return ax


def plot_modes(
    shares: Frame, labels: np.ndarray, confidence: np.ndarray, *, ax: Axes = None
) -> Axes:
    """Draw a band for each mode, with its `share`.

    `labels` and `confidence` are modes by vertices. Communities that match have the same label.
    """
    from matplotlib.colors import to_rgba_array

    n_modes, n_vertices = labels.shape
    note = "A column is a vertex and a colour a community. Pale where the mode's samples disagree."
    ax = canvas(ax, "Rival divisions", note, (MAP_INCHES[0], 1.6 + 0.45 * n_modes))
    order = np.lexsort([-confidence[0], *labels[::-1]])
    shown = order[np.linspace(0, n_vertices - 1, min(n_vertices, _MOST_COLUMNS)).astype(int)]
    numbers = np.unique(labels[:, shown], return_inverse=True)[1].reshape(n_modes, -1)
    for mode in range(n_modes):
        band = to_rgba_array(colours(numbers[mode]))
        band[:, 3] = _PALEST + (1 - _PALEST) * confidence[mode, shown]
        extent = 0, n_vertices, mode + 0.4, mode - 0.4
        ax.imshow(band[None], extent=extent, aspect="auto", interpolation="nearest")
    names = [f"Mode {mode}: {share:.0%}" for mode, share in enumerate(column(shares, "share"))]
    ax.set_yticks(range(n_modes), names, color=INK)
    ax.set(xlim=(0, n_vertices), ylim=(n_modes - 0.5, -0.5))
    ax.set_xlabel("Vertices, by community", size=AXIS_TEXT, color=INK)
    ax.tick_params(length=0, labelsize=SMALL_TEXT)
    ax.tick_params("x", colors=MUTED)
    ax.spines[:].set_visible(False)
    return fit(ax)
