"""The summary of `gpucommunity noise`, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..report import counted

_WIDEST_CELL = 40
_STOPS = {
    "minimum": "the entropy had passed its minimum",
    "certain": "no entropy was left",
    "saturated": "the entropy is saturated, and cannot rank candidates",
    "max_rounds": "it reached its last round",
}


def describe(summary: Mapping[str, Any]) -> Iterator[str]:
    entropy, consensus = summary["entropy"], summary["consensus"]
    yield (
        f"{counted(entropy['n_samples'], 'variant', 'variants')}"
        f"{' that fit the observations' if summary['observed'] else ''}, "
        f"{summary['n_distinct_variants']:,} distinct ({summary['generator']} generator, "
        f"p_b {summary['p_b']:g}, unit {summary['unit']:g}, {summary['device'].upper()})."
    )
    yield f"Entropy: {_entropy(entropy)}"
    yield f"Without noise: {_entropy(summary['entropy_without_noise'])}"
    sizes = [f"{size:,}" for size in summary["largest_communities"]]
    yield (
        f"Consensus by {consensus['method']}: {counted(consensus['k'], 'community', 'communities')}"
        f", of size {', '.join(sizes + ['...'] * (consensus['k'] > len(sizes)))}"
    )
    if consensus["warning"]:
        yield f"  Warning: {consensus['warning']}."
    yield from _table("Least certain vertices", summary["least_certain"])
    yield from _table(
        "Likely leaders, with their shares of the variants and mean followers", summary["leaders"]
    )
    yield from _table("Whom to monitor, with the entropy cut and left", summary["monitor"])
    if not all(pick["reliable"] for pick in summary["monitor"]):
        yield "  Too few variants were left to choose the unreliable ones well; raise --samples."
    if rewiring := summary.get("rewiring"):
        yield from _rewiring(rewiring)
    if "validation" in summary:
        title = "On matched LFR graphs, with gains over one Louvain run and their standard errors"
        yield from _table(title, summary["validation"])


def _entropy(entropy: Mapping[str, Any]) -> str:
    seen = counted(entropy["n_distinct"], "distinct partition", "distinct partitions")
    bound = "saturated, at least " if entropy["saturated"] else ""
    return (
        f"{bound}{entropy['nats']:.2f} nats, {seen}; "
        f"mean pairwise agreement (AMI) {entropy['agreement']:.2f}"
    )


def _rewiring(found: Mapping[str, Any]) -> Iterator[str]:
    yield ""
    rounds = counted(found["n_rounds"], "round", "rounds")
    yield f"Rewiring stopped after {rounds}: {_STOPS[found['stopped']]}."
    if found["round"]:
        yield (
            f"  Entropy fell from {found['first_entropy']:.2f} to {found['entropy']:.2f} nats at "
            f"round {found['round']}, by drifting from the data:"
        )
        yield (
            f"  {found['edges_lost']:.0%} of the edges lost, {found['edges_added']:.0%} added, "
            f"NMI {found['nmi']:.2f} with the first partition."
        )


def _table(title: str, rows: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    yield ""
    yield f"{title}:" if rows else f"{title}: none."
    cells = [[*row] for row in rows[:1]] + [[*map(_cell, row.values())] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for name, *figures in cells:
        yield "  ".join(["", name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])


def _cell(value: Any) -> str:
    text = f"{value:.3f}" if isinstance(value, float) else str(value)
    return text if len(text) <= _WIDEST_CELL else f"{text[: _WIDEST_CELL - 3]}..."
