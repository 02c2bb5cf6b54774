"""Rival divisions, one above the other."""

import numpy as np

from ..backend import Frame
from ._fitting import fit
from ._groups import column
from ._style import (
    AXIS_TEXT,
    INK,
    MAP_INCHES,
    MUTED,
    SMALL_TEXT,
    Axes,
    canvas,
    colours,
)

_MOST_COLUMNS = 1000
_PALEST = 0.15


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
