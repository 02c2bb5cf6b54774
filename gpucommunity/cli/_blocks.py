"""`gpucommunity blocks`."""

import re
from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from typer import Option

from ..graph import input_lines
from ..report import counted
from ..sbm import sample_sbm
from ._options import Input, Output, Spread, optional
from ._report import Report, blocks_contents

_TABLES = ("vertices", "curve", "merges", "samples", "k_posterior", "acceptance")
_DIAGNOSTICS = (
    *("converged", "r_hat", "ess", "advice", "k_interval"),
    *("chains", "warmup", "thin", "weights_ignored"),
)


@dataclass(frozen=True)
class Sampler:
    """The keywords of `sample_sbm`."""

    n_samples: Annotated[int, Option(metavar="N", help="Partitions to keep, in all.")] = 1000
    chains: Annotated[int | None, optional("N", "Markov chains that share the samples.")] = None
    warmup: Annotated[int | None, optional("N", "Sweeps before a chain's first sample.")] = None
    thin: Annotated[int | None, optional("N", "Sweeps from one sample to the next.")] = None
    moves: Annotated[
        Literal["full", "paper"], Option(help="paper is Riolo and Newman's step alone.")
    ] = "full"
    weights: Annotated[
        Literal["ignore", "counts"], Option(help="counts reads whole weights as numbers of edges.")
    ] = "ignore"


def blocks(
    sampler: Sampler,
    data: Input,
    compute: Spread,
    output: Output,
    report: Report,
    n_blocks: Annotated[int | None, optional("N", "This many blocks, not the best number.")] = None,
) -> None:
    """Samples the posterior of the degree-corrected block model, then finds the sets of vertices
    that the samples' groups are assembled from. Chains, warm-up and thinning suit the graph
    unless given.
    """
    output.check(_TABLES, data.paths, report.wanted, kind="blocks")
    with compute.open(data) as (graph, client):
        ensemble = sample_sbm(graph, **asdict(sampler), **compute.keywords, client=client)
    found = ensemble.blocks(
        n_blocks=n_blocks, random_state=compute.random_state, progress=compute.progress
    )
    chains = ensemble.diagnostics
    summary = {
        **found.summary,
        "diagnostics": {name: getattr(chains, name) for name in _DIAGNOSTICS},
        **ensemble.options,
        "device": ensemble.computed_on,
    }
    tables = *found.tables.values(), ensemble.samples, chains.k_posterior, chains.acceptance
    lines = [
        f"{counted(found.n_blocks, 'building block', 'building blocks')}, with "
        f"{found.information:.3f} nats of information a vertex.",
        f"Drew {counted(ensemble.n_samples, 'sample', 'samples')} of the block model on the "
        f"{ensemble.computed_on.upper()}.",
        *(f"  {_as_options(line)}" for line in str(chains).splitlines()),
    ]
    page = report.page(blocks_contents, graph, found, ensemble, lines)
    output.save("blocks", dict(zip(_TABLES, tables, strict=True)), summary, page)
    output.show(summary, lines + input_lines(summary, graph.directed))


def _as_options(advice: str) -> str:
    """Respell Python's `thin=5` as `--thin 5`."""
    respelt = re.sub(r"(\w+)='?(\w+)'?", r"--\1 \2", advice)
    return re.sub(r"(--)?n_samples", "--n-samples", respelt)
