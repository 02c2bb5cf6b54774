"""Communities through many windows. The tables are those of a `History`."""

import numpy as np
import pandas as pd

from ..backend import PANDAS, Frame
from ._fitting import fit
from ._flows import ribbon
from ._style import (
    AXIS_TEXT,
    FAINT,
    INK,
    MAP_INCHES,
    MUTED,
    SMALL_TEXT,
    Axes,
    canvas,
    colours,
    font_scale,
    legend,
)
from ._words import time_labels

_MOST_WINDOWS, _MOST_STREAMS, _MOST_ROWS, _MOST_MARKED = 12, 14, 30, 60
_OTHERS = -1
_BAR, _GAP = 0.14, 0.025
_MARKS = {"born": "o", "split": "<", "returned": "D", "merged": ">", "ended": "X"}


def plot_streams(windows: Frame, communities: Frame, flows: Frame, *, ax: Axes = None) -> Axes:
    """Draw a lane for each large community of the last windows, with ribbons for who moved."""
    windows, communities, flows = map(PANDAS.adopt, (windows, communities, flows))
    active = windows["window"][windows["rows"] > 0].sort_values()
    shown = pd.Index(active.tail(_MOST_WINDOWS))
    sizes = communities[communities["window"].isin(shown)]
    numbers = _largest(sizes, _MOST_STREAMS)

    def lanes_of(table: pd.DataFrame, amount: str, *sides: str) -> pd.DataFrame:
        lanes = [table[side].where(table[side].isin(numbers), _OTHERS) for side in sides]
        x = pd.Series(shown.get_indexer(table["window"]), table.index, name="x")
        return table[amount].groupby([x, *lanes]).sum().reset_index()

    bars = lanes_of(sizes, "size", "partition")
    moves = lanes_of(flows[flows["window"].isin(shown[1:])], "shared", "previous", "partition")
    # In a large graph the rest would leave the lanes no room.
    widths = bars.groupby("partition")["size"].max()
    lanes = _related_together(numbers, moves)
    if 0 < widths.get(_OTHERS, 0) <= widths[numbers].sum() / 2:
        lanes.append(_OTHERS)
    room = widths[lanes] + _GAP * widths[lanes].sum()
    middle = room.cumsum() - room / 2
    bars = bars[bars["partition"].isin(lanes)]
    bars = bars.assign(top=bars["partition"].map(middle) - bars["size"] / 2)
    moves = moves[moves["previous"].isin(lanes) & moves["partition"].isin(lanes)]

    note = "Heights count vertices. Dark ribbons changed community."
    if len(shown) < len(active):
        note += f" These are the last {len(shown)} windows with rows."
    ax = canvas(ax, "The largest communities, from window to window", note, MAP_INCHES)
    left = _ribbon_tops(moves.assign(x=moves["x"] - 1), "previous", "partition", middle)
    right = _ribbon_tops(moves, "partition", "previous", middle)
    for row, *tops in zip(moves.itertuples(), left, right, strict=True):
        span = row.x - 1 + _BAR / 2, row.x - _BAR / 2
        ribbon(ax, span, tops, row.shared, row.previous, stays=row.previous == row.partition)
    ax.bar(bars["x"], bars["size"], _BAR, bars["top"], color=colours(bars["partition"]), zorder=3)
    ax.set(xlim=(-0.3, len(shown) - 0.7), ylim=(room.sum(), 0))
    ax.set_yticks(middle, ["others" if lane == _OTHERS else lane for lane in lanes])
    _frame(ax, np.arange(len(shown)), shown)
    return fit(ax)


def plot_timeline(windows: Frame, communities: Frame, events: Frame, *, ax: Axes = None) -> Axes:
    """Draw a row for each large or changing community, as thick as it is large, with its events."""
    windows, communities, events = map(PANDAS.adopt, (windows, communities, events))
    has_rows = (windows := windows.sort_values("window"))["rows"] > 0
    windows = windows[has_rows | has_rows.shift(fill_value=True)]
    starts = pd.Index(windows["window"])
    events = events[events["event"] != "continued"]
    has_changed = communities["partition"].isin(
        events[["previous", "partition"]].to_numpy().ravel()
    )
    numbers = [
        *_largest(communities, _MOST_ROWS // 2),
        *_largest(communities[has_changed], _MOST_ROWS),
        *_largest(communities, _MOST_ROWS),
    ]
    chosen = communities[communities["partition"].isin([*dict.fromkeys(numbers)][:_MOST_ROWS])]
    sizes = chosen.pivot(index="partition", columns="window", values="size")
    sizes = sizes.reindex(columns=starts).fillna(0)
    note = "Thicker is larger. Grey is a silence of any length, or no structure beyond chance."
    ax = canvas(ax, "Large and changing communities over time", note, MAP_INCHES)

    edges = np.arange(len(starts) + 1) - 0.5
    is_void = windows["verdict"].isin(["empty", "none"]).to_numpy(float)
    ax.stairs(is_void * len(sizes) - 0.5, edges, baseline=-0.5, fill=True, color=FAINT, alpha=0.6)
    halves = 0.45 * np.sqrt(sizes.to_numpy(float) / sizes.max(axis=None))
    for row, (half, colour) in enumerate(zip(halves, colours(sizes.index), strict=True)):
        ax.stairs(row + half, edges, baseline=row - half, fill=True, color=colour)
    style = {"markersize": 4.5, "markeredgewidth": 0.8, "color": INK, "markerfacecolor": "white"}
    handles = []
    for event, marker in _MARKS.items() if len(starts) <= _MOST_MARKED else ():
        rows = events[events["event"] == event]
        y = sizes.index.get_indexer(
            rows["previous" if event in ("merged", "ended") else "partition"]
        )
        if (y >= 0).any():
            x = starts.get_indexer(rows["window"]) - 0.5
            handles += ax.plot(x[y >= 0], y[y >= 0], marker, label=event, clip_on=False, **style)
    ax.set(xlim=edges[[0, -1]], ylim=(len(sizes) - 0.5, -0.5))
    ax.set_yticks(range(len(sizes)), sizes.index)
    _frame(ax, edges[:-1], starts)
    if handles:
        legend(ax, handles)
    return fit(ax)


def _largest(communities: pd.DataFrame, most: int) -> list[int]:
    return communities.groupby("partition")["size"].sum().nlargest(most).index.tolist()


def _related_together(numbers: list[int], moves: pd.DataFrame) -> list[int]:
    """Order the lanes so that those which trade most vertices lie side by side."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(numbers) < 3 or len(moves) == 0:
        return [*numbers]
    trade = moves.pivot_table("shared", "previous", "partition", "sum")
    trade = trade.reindex(index=numbers, columns=numbers).fillna(0).to_numpy()
    distances = 1 / (1 + trade + trade.T)[np.triu_indices(len(numbers), 1)]
    return [numbers[at] for at in leaves_list(linkage(distances, optimal_ordering=True))]


def _ribbon_tops(moves: pd.DataFrame, side: str, other: str, middle: pd.Series) -> pd.Series:
    """Stack the ribbons at each bar in the order of their other ends."""
    moves = moves.assign(towards=moves[other].map(middle)).sort_values("towards")
    at_bar = moves.groupby(["x", side])["shared"]
    tops = moves[side].map(middle) - at_bar.transform("sum") / 2 + at_bar.cumsum() - moves["shared"]
    return tops.sort_index()


def _frame(ax: Axes, places: np.ndarray, starts: pd.Index) -> None:
    n_fitting = max(int(ax.bbox.width / ax.figure.dpi * 1.25 / font_scale()), 1)
    every = -(-len(starts) // n_fitting)
    ax.set_xticks(
        places[::every], [label.replace(" ", "\n") for label in time_labels(starts)[::every]]
    )
    ax.set_ylabel("community", size=AXIS_TEXT, color=INK)
    ax.tick_params(colors=MUTED, labelsize=SMALL_TEXT, left=False)
    ax.spines[:].set_visible(False)
