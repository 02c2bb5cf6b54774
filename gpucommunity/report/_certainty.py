"""How firmly vertices, pairs and groups hold."""

import numpy as np

from ..backend import Array, Frame, to_host
from ._fitting import fit
from ._groups import column
from ._labels import Labels, drawable
from ._style import (
    ACCENT,
    AXIS_TEXT,
    FAINT,
    INK,
    LITERAL,
    MAIN,
    MUTED,
    PALETTE,
    SMALL_TEXT,
    Axes,
    canvas,
    chart,
    colours,
    legend,
    whole_ticks,
)
from ._words import SURE

_BINS = np.arange(21) / 20
_MOST_MARKS = 300
_LABELS = 3
_MOST_NAMES = 36


def plot_confidence(vertices: Frame, *, ax: Axes = None) -> Axes:
    """Draw the histogram of the vertices' `confidence`."""
    confidence = column(vertices, "confidence")
    note = f"{(confidence >= SURE).mean():.0%} of {len(confidence):,} have {SURE} or more."
    ax = chart(ax, "Confidence of the vertices", note, "Confidence", "Vertices")
    counts, _ = np.histogram(confidence.astype(float).round(6), _BINS)
    _bars(ax, counts, color=np.where(_BINS[:-1] >= SURE, MAIN, "#a9b8c9"))
    whole_ticks(ax.yaxis)
    return fit(ax)


def plot_stability(communities: Frame, cores: Frame | None = None, *, ax: Axes = None) -> Axes:
    """Draw `cohesion` against `separation` for the 300 largest communities and cores.

    Both tables also need `partition` and `size`.
    """
    cut = max(len(communities), 0 if cores is None else len(cores)) > _MOST_MARKS
    note = f"{f'The {_MOST_MARKS} largest. ' * cut}Area is size. The firmest are at the top right."
    ax = chart(
        ax, "Cohesion and separation", note, "Separation: stands apart", "Cohesion: stays together"
    )
    ax.grid(axis="x", color=FAINT, linewidth=0.6)
    sizes = np.sort(column(communities, "size"))[-_MOST_MARKS:]
    scale = min(130 / sizes[-1], 3000 / sizes.sum())
    few = len(communities) <= len(PALETTE)

    def marks(table: Frame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rows = np.argsort(-column(table, "size"), kind="stable")[:_MOST_MARKS]
        places = (column(table, "separation") + 1j * column(table, "cohesion"))[rows]
        areas = (30 if few else 10) + scale * column(table, "size")[rows]
        return places, areas, column(table, "partition")[rows]

    places, areas, numbers = marks(communities)
    style = {"alpha": 0.85 if few else 0.7, "edgecolors": "white", "linewidths": 0.5}
    ax.scatter(places.real, places.imag, areas, colours(numbers) if few else MAIN, **style)
    if cores is not None and len(cores):
        at, core_areas, hosts = marks(cores)
        outline = {"facecolors": "none", "linewidths": 0.8, "marker": "D", "zorder": 0.9}
        colour = colours(hosts) if few else ACCENT
        ax.scatter(at.real, at.imag, 0.6 * core_areas, edgecolors=colour, **outline)
        ax.scatter([], [], 30, MAIN, label="Community", **style)
        ax.scatter([], [], 20, edgecolors=MAIN if few else ACCENT, label="Core", **outline)
        legend(ax)
    low = np.minimum(ax.dataLim.min, 0.8)
    margin = 0.08 * (1 - low)
    ax.set(xlim=(low[0] - margin[0], 1 + margin[0]), ylim=(low[1] - margin[1], 1 + margin[1]))
    named = range(len(numbers)) if few else [*np.argsort(places.imag)[:_LABELS], *range(_LABELS)]
    Labels(ax).beside({row: numbers[row] for row in named}, places, np.sqrt(areas) / 2)
    return ax


def plot_coassignment(matrix: Array, vertices: Frame, *, note: str = "", ax: Axes = None) -> Axes:
    """Draw how often each two vertices share a community, block by block.

    `vertices` has the `vertex` and the `block` of each row of the square `matrix`.
    """
    matrix, block = to_host(matrix), column(vertices, "block")
    order = _by_block(matrix, block)
    block, n = block[order], len(order)
    ax = canvas(ax, "How often two vertices are together", note or "Ordered by block.", (6, 5.2))
    image = ax.imshow(
        matrix[np.ix_(order, order)], cmap="Blues", vmin=0, vmax=1, extent=(0, n, n, 0)
    )
    starts = np.flatnonzero(np.diff(block, prepend=-1))
    sizes, strip = np.diff(starts, append=n), 0.025 * n
    style = {"color": colours(block[starts]), "align": "edge"}
    ax.barh(starts, strip, sizes, left=-1.4 * strip, **style)
    ax.bar(starts, strip, sizes, bottom=n + 0.4 * strip, **style)
    ax.set(xlim=(-1.4 * strip, n), ylim=(n + 1.4 * strip, 0))
    wide = sizes > n / 25
    middles, numbers = (starts + sizes / 2)[wide], block[starts][wide]
    ax.set_xticks(middles, numbers)
    ax.set_xlabel("Block", size=AXIS_TEXT, color=INK)
    if n <= _MOST_NAMES:
        names = map(drawable, column(vertices, "vertex")[order])
        ax.set_yticks(np.arange(n) + 0.5, list(names), **LITERAL)
    else:
        ax.set_yticks(middles, numbers)
    ax.tick_params(length=0, colors=MUTED, labelsize=SMALL_TEXT)
    ax.spines[:].set_visible(False)
    scale = ax.figure.colorbar(image, cax=ax.inset_axes((1.03, 0.25, 0.03, 0.5)))
    scale.set_label("Share of the samples", size=SMALL_TEXT, color=INK)
    scale.ax.tick_params(length=0, colors=MUTED, labelsize=SMALL_TEXT)
    scale.outline.set_visible(False)
    return fit(ax)


def plot_pairs(matrix: Array, vertices: Frame, *, note: str = "", ax: Axes = None) -> Axes:
    """Draw the histogram of `plot_coassignment`'s matrix, within and between blocks."""
    block = column(vertices, "block")
    first, second = np.triu_indices(len(block), 1)
    shares, same = to_host(matrix)[first, second], block[first] == block[second]
    note = note or "Good blocks keep their own pairs at the right."
    ax = chart(
        ax, "How often pairs are together", note, "Share of the samples", "Share of their pairs"
    )
    for pairs, colour, label in (~same, MAIN, "In two blocks"), (same, ACCENT, "In one block"):
        counts, _ = np.histogram(shares[pairs], _BINS)
        _bars(ax, counts / max(pairs.sum(), 1), color=colour, alpha=0.75, label=label)
    legend(ax)
    return fit(ax)


def _bars(ax: Axes, heights: np.ndarray, **style: object) -> None:
    ax.bar((_BINS[:-1] + _BINS[1:]) / 2, heights, 0.9 * _BINS[1], **style)
    ax.set_xlim(-0.01, 1.01)


def _by_block(matrix: np.ndarray, block: np.ndarray) -> np.ndarray:
    """Order the rows by block, with blocks that often meet side by side."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    _, code, sizes = np.unique(block, return_inverse=True, return_counts=True)
    if len(sizes) < 3:
        return np.argsort(code, kind="stable")
    members = np.eye(len(sizes))[code] / sizes
    apart = np.maximum(1 - members.T @ matrix @ members, 0)[np.triu_indices(len(sizes), 1)]
    place = np.argsort(leaves_list(linkage(apart, "average", optimal_ordering=True)))
    return np.argsort(place[code], kind="stable")
