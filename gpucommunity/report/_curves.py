"""Charts of the searches and samplers."""

import numpy as np

from ..backend import Frame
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
    chart,
    font_scale,
    legend,
    whole_ticks,
)
from ._words import counted

_MOST_POINTS = 1000
_MOST_CHAINS = 6
_MOST_PICKS = 15


def plot_information(curve: Frame, *, chosen: int | None = None, ax: Axes = None) -> Axes:
    """Draw `information` against `n_blocks`, with the peak and any other `chosen` cut marked."""
    n_blocks, information = column(curve, "n_blocks"), column(curve, "information")
    peak = int(np.nanargmax(information))
    note = f"The peak is at {counted(n_blocks[peak], 'block', 'blocks')}."
    ax = chart(ax, "Reduced mutual information", note, "Number of blocks", "Nats a vertex")
    rows = np.union1d(np.geomspace(1, len(curve), _MOST_POINTS).round().astype(int) - 1, [peak])
    ax.plot(n_blocks[rows], information[rows], color=MAIN, linewidth=1.8)
    for row in {peak, *np.flatnonzero(n_blocks == chosen)}:
        place = n_blocks[row], information[row]
        ax.plot(*place, "o", color=ACCENT, markerfacecolor=ACCENT if row == peak else "white")
        ax.axvline(place[0], color=ACCENT, linewidth=0.8, linestyle=":")
    if len(curve) > 100:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        whole_ticks(ax.xaxis)
    return fit(ax)


def plot_traces(samples: Frame, *, of: str = "score", ax: Axes = None) -> Axes:
    """Draw the column `of` against `draw`: a line for each of a few chains, a band for all."""
    chain, draw = column(samples, "chain"), column(samples, "draw")
    chains, chain = np.unique(chain, return_inverse=True)
    traces = np.full((len(chains), draw.max() + 1), np.nan)
    traces[chain, draw] = column(samples, of)
    quantity = "Log posterior" if of == "score" else of
    if not draw.any():
        ax = chart(ax, "The chains", "Each gave one sample.", "Chain", quantity)
        ax.plot(chains, traces[:, 0], "o", color=MAIN, markersize=2)
        whole_ticks(ax.xaxis)
        return fit(ax)
    draws = np.unique(draw)[:: draw.max() // _MOST_POINTS + 1]
    note = "Chains that agree wander over the same range."
    if len(chains) > _MOST_CHAINS:
        note += f" {_MOST_CHAINS} of {len(chains):,}; grey spans all."
    ax = chart(ax, "The chains", note, "Draw", quantity)
    traces = traces[:, draws]
    ax.fill_between(draws, np.nanmin(traces, axis=0), np.nanmax(traces, axis=0), color=FAINT)
    for trace, colour in zip(traces[:_MOST_CHAINS], PALETTE, strict=False):
        ax.plot(draws, trace, color=colour, linewidth=0.8)
    whole_ticks(ax.xaxis)
    return fit(ax)


def plot_k(samples: Frame, *, ax: Axes = None) -> Axes:
    """Draw the share of the samples with each number of communities `k`."""
    k, counts = np.unique(column(samples, "k"), return_counts=True)
    shares, mode = counts / counts.sum(), counts.argmax()
    note = f"The commonest is {k[mode]:,}, in {shares[mode]:.0%} of the samples."
    ax = chart(ax, "How many communities", note, "Communities", "Share of the samples")
    colour = np.where(k == k[mode], ACCENT, MAIN)
    ax.bar(k, shares, color=colour, edgecolor=colour, linewidth=0.5)
    ax.set_xlim(k[0] - 1.5, k[-1] + 1.5)
    whole_ticks(ax.xaxis)
    return fit(ax)


def plot_rewiring(rounds: Frame, *, ax: Axes = None) -> Axes:
    """Draw each `round`'s `entropy` and, on a second scale, predictability and `edges_lost`."""
    number, entropy = column(rounds, "round"), column(rounds, "entropy")
    best = entropy.argmin()
    note = f"The entropy is least at round {number[best]}. Read it beside the edges lost."
    ax = chart(ax, "Repeated rewiring", note, "Round", "Entropy, nats")
    handles = ax.plot(number, entropy, "o-", color=INK, markersize=4, label="Entropy")
    ax.axvline(number[best], color=MUTED, linewidth=0.8, linestyle=":")
    ax.set_ylim(0, 1.05 * max(entropy.max(), 0.1))
    whole_ticks(ax.xaxis)
    shares = ax.twinx()
    for name, colour, marker in ("predictability", PALETTE[0], "s"), ("edges_lost", ACCENT, "^"):
        if name in rounds.columns:
            style = {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.2}
            label = name.replace("_", " ").capitalize()
            handles += shares.plot(number, column(rounds, name), label=label, **style)
    shares.set_ylim(0, 1.05)
    shares.set_ylabel("Predictability, and share lost", size=AXIS_TEXT, color=INK)
    shares.tick_params(colors=MUTED, labelsize=SMALL_TEXT)
    shares.spines[["top", "left", "bottom"]].set_visible(False)
    shares.spines["right"].set_color(MUTED)
    legend(ax, handles)
    return fit(ax)


def plot_monitor(picks: Frame, *, ax: Axes = None) -> Axes:
    """Draw the `gain` from watching each `vertex` in turn, and the `entropy` that it leaves."""
    picks = picks.head(_MOST_PICKS)
    gain, left, reliable = (column(picks, name) for name in ("gain", "entropy", "reliable"))
    note = "Each vertex's cut, after those above it." if len(gain) else "No vertex would tell more."
    ax = chart(ax, "Whom to monitor", note, "Entropy, nats", "")
    rows = np.arange(len(gain))
    for shown, start, length, colour, label in (
        (rows, 0 * left, left, FAINT, "Left"),
        (rows[reliable], left, gain, MAIN, "Cut"),
        (rows[~reliable], left, gain, "#a9b8c9", "Cut, from too few samples"),
    ):
        if len(shown):
            ax.barh(shown, length[shown], 0.7, start[shown], color=colour, label=label)
    ax.set_yticks(rows, [*map(drawable, column(picks, "vertex"))], color=INK, **LITERAL)
    ax.set(
        xlim=(0, (1 + 0.15 * font_scale()) * (left + gain).max(initial=0.1)),
        ylim=(max(len(rows), 3) - 0.4, -0.6),
    )
    ax.grid(False)
    if len(rows):
        legend(ax)
    numbers = Labels(ax)
    for row, cut, end in zip(rows, gain, left + gain, strict=True):
        numbers.write(f" {cut:.2f}", complex(end, row), ha="left")
    return ax
