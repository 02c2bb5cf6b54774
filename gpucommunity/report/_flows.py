"""Where the members of yesterday's communities are today."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..backend import PANDAS, Frame
from ..errors import InputError
from ._labels import Labels
from ._style import MAP_INCHES, MUTED, Axes, canvas, colours

_MOST_COMMUNITIES = 14
_NOTABLE = 0.1
_OTHERS = -1
_SIDES = ("previous", "partition")
_BAR, _GAPS = 0.025, 0.8


def plot_flows(flows: Frame, *, ax: Axes = None) -> Axes:
    """Draw the communities that exchanged most vertices, joined by ribbons.

    `flows` has the vertices `shared` by each `previous` community and today's `partition`.
    """
    if len(flows) == 0:
        raise InputError("there are no flows; pass previous= to detect, to compare two days")
    flows = PANDAS.adopt(flows)
    kept = flows.shared[flows.previous == flows.partition].sum() / flows.shared.sum()
    shown = _busiest(flows)
    note = f"{kept:.0%} of the vertices present on both days kept their number."
    if shown.shared.sum() < flows.shared.sum():
        note += " Shown are the largest." if kept == 1 else " Shown are the main changes."
    ax = canvas(ax, "From the previous communities to today's", note, MAP_INCHES)

    ends, bars = zip(*(_stack(shown, side) for side in _SIDES), strict=True)
    for row, *tops in zip(shown.itertuples(), *ends, strict=True):
        ribbon(ax, (0, 1), tops, row.shared, row.previous, stays=row.previous == row.partition)
    for bar, left in zip(bars, (-_BAR, 1), strict=True):
        ax.bar(left, bar.shared, _BAR, bar.top, align="edge", color=colours(bar.index))
    height = (1 + _GAPS) * shown.shared.sum()
    ax.set(xlim=(-0.17, 1.17), ylim=(1.02 * height, -0.06 * height))
    ax.set_axis_off()

    labels = Labels(ax)
    for bar, edge, align, heading in (
        (bars[0], -1.5 * _BAR, "right", "Previous"),
        (bars[1], 1 + 1.5 * _BAR, "left", "Today"),
    ):
        labels.write(heading, complex(edge, -0.035 * height), ha=align, color=MUTED)
        for number, size, top in bar.sort_values("shared", ascending=False).itertuples():
            name = "others" if number == _OTHERS else number
            labels.write(f"{name} ({size:,})", complex(edge, top + size / 2), ha=align)
    return ax


def ribbon(
    ax: Axes, span: Sequence[float], tops: Sequence[float], size: float, number: int, *, stays: bool
) -> None:
    """Draw a band from one top on the left to another on the right, in a community's colour."""
    along = np.linspace(0, 1, 60)
    top = np.interp(along * along * (3 - 2 * along), (0, 1), tops)
    style = {"color": colours(number).item(), "alpha": 0.25 if stays else 0.7, "linewidth": 0}
    ax.fill_between(np.interp(along, (0, 1), span), top, top + size, **style)


def _busiest(flows: pd.DataFrame) -> pd.DataFrame:
    """Keep the ends of the largest notable moves, or else flows, with other partners as one."""
    smaller_end = np.minimum(*(flows.shared.groupby(flows[s]).transform("sum") for s in _SIDES))
    moves = flows[(flows.previous != flows.partition) & (flows.shared >= _NOTABLE * smaller_end)]
    moves = moves[moves.shared >= _NOTABLE * moves.shared.max()]
    largest = (moves if len(moves) else flows).nlargest(_MOST_COMMUNITIES, "shared")
    numbers = pd.unique(largest[list(_SIDES)].to_numpy().ravel())[:_MOST_COMMUNITIES]
    shown = flows[flows[list(_SIDES)].isin(numbers).any(axis=1)]
    place = {number: i for i, number in enumerate([*numbers, _OTHERS])}
    ends = [shown[side].where(shown[side].isin(list(place)), _OTHERS) for side in _SIDES]
    shown = shown.shared.groupby(ends).sum().reset_index()
    return shown.assign(**{f"{side}_place": shown[side].map(place) for side in _SIDES})


def _stack(flows: pd.DataFrame, side: str) -> tuple[pd.Series, pd.DataFrame]:
    """Return the top of each flow on one side, and the `size` and `top` of each bar there."""
    (other,) = set(_SIDES) - {side}
    ordered = flows.sort_values([f"{side}_place", f"{other}_place"])
    bar = ordered.groupby(side, sort=False).ngroup()
    gaps = (bar + 0.5) / (bar.max() + 1) * _GAPS * flows.shared.sum()
    ordered["top"] = ordered.shared.cumsum() - ordered.shared + gaps
    return ordered.top.sort_index(), ordered.groupby(side).agg({"shared": "sum", "top": "min"})
