"""`sample_sbm`: from a graph to an ensemble of posterior samples."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ..backend import (
    Advance,
    Array,
    Client,
    Device,
    DeviceName,
    Frame,
    progress_bar,
    public_call,
    stream_key,
)
from ..ensemble import Ensemble, Samples, saved_samples
from ..graph import Graph, takes_graph
from ..modularity import graph_and_device
from ..options import check_choice, check_count
from ..partition import agreement, number_by_size, read_partition
from ..storage import Saved
from ._chains import Leg, advance
from ._counts import score_of
from ._diagnostics import Diagnostics, diagnostics_to_save, saved_diagnostics
from ._grid import compile_ahead
from ._model import Model, Weights, build_model, has_weights, paper_scores
from ._schedule import PAPER_WARMUP, Moves, plan_chains, refuse_endless
from ._starts import random_starts, rival_starts, run_trials
from ._warmup import WarmUp

_log = logging.getLogger(__name__)

_CHAINS_COMPARED = 16
_LOUVAIN_RUNS_A_SAMPLE = 0.1  # about, for the choice of a device


class SBMEnsemble(Ensemble):
    """Samples from the block model's posterior, with the `diagnostics` of their chains."""

    def __init__(self, data: Samples, diagnostics: Diagnostics, options: dict[str, Any]) -> None:
        directed, are_related = options["directed"], diagnostics._are_related
        super().__init__(
            replace(data, directed=directed, are_related=are_related, are_assortative=False)
        )
        self.diagnostics = diagnostics
        """How well the chains mixed."""
        self.options = options
        """The `moves`, `weights` and `random_state`, and whether the model was `directed`."""

    @staticmethod
    def _from_saved(saved: Saved, device: Device) -> "SBMEnsemble":
        chains = saved_diagnostics(saved), {"directed": False} | saved.summary["options"]
        return SBMEnsemble(saved_samples(saved, device), *chains)

    def _own_parts(self) -> tuple[str, dict[str, Frame], dict[str, Any]]:
        tables, facts = diagnostics_to_save(self.diagnostics)
        return "sbm", tables, {"options": self.options, "diagnostics": facts}

    def _own_lines(self) -> list[str]:
        return str(self.diagnostics).splitlines()


@takes_graph
@public_call
def sample_sbm(
    graph: Any,
    *,
    n_samples: int = 1000,
    chains: int | None = None,
    warmup: int | None = None,
    thin: int | None = None,
    start: Any = None,
    moves: Moves = "full",
    weights: Weights = "ignore",
    random_state: int = 0,
    device: DeviceName | Device = "auto",
    client: Client = None,
    progress: bool | None = None,
) -> SBMEnsemble:
    """Sample partitions from the degree-corrected block model, with the number of groups free.

    The model is that of Riolo and Newman, "Consistency of community structure in complex
    networks". Its groups are vertices that link alike, whether to each other or to other groups.

    Parameters
    ----------
    graph
        A `Graph`, or anything that `read_graph` understands unaided. A `Graph` that was read with
        `directed=True` gets the directed model.
    n_samples
        How many partitions to keep, over all chains.
    chains
        How many Markov chains share the samples. They are independent of each other. By default
        the square root of `n_samples` on a CPU, and on a GPU up to 2,048, fewer for large graphs.
    warmup
        Sweeps that each chain takes before it is sampled. A sweep offers about one move to each
        vertex. By default, warm-up goes on until the score levels off.
    thin
        Sweeps from one sample to the next. By default 2 to 1,024, fewer for larger jobs.
    start
        A partition for every chain to start from, in any form that `score` takes. A vertex that it
        leaves out starts alone.
    moves
        "full" adds neighbour-guided steps, merges and splits to the paper's step, and starts from
        Louvain runs as well as at random. "paper" is that step alone, from 25 random groups.
    weights
        "ignore" counts each linked pair once. "counts" reads whole weights as numbers of edges.
    client
        A `dask.distributed.Client`, whose workers share the chains. The result is the same.

    Returns
    -------
    SBMEnsemble
        An `Ensemble` with `diagnostics`. Its `samples` has `k`, `score` (the log posterior weight
        of the partition), `paper_score` (the same by the paper's Eq. 7), `chain` and `draw`.

    Examples
    --------
    >>> from gpucommunity.graph.datasets import example
    >>> ensemble = sample_sbm(example("lesmis"))
    >>> int(ensemble.samples.k.median()), ensemble.diagnostics.converged
    (6, True)
    """
    check_choice("moves", moves, Moves)
    check_choice("weights", weights, Weights)
    n_samples = check_count("n_samples", n_samples)
    chains = None if chains is None else check_count("chains", chains)
    warmup = None if warmup is None else check_count("warmup", warmup, least=0)
    thin = None if thin is None else check_count("thin", thin)
    key = stream_key(random_state, "sbm", "samples")
    runs = max(_LOUVAIN_RUNS_A_SAMPLE * n_samples, min(chains or 0, n_samples))
    graph, target = graph_and_device(graph, device, client, runs=runs)
    given = None if start is None else read_partition(start, graph.index, target, "start").labels
    model = build_model(graph, weights, target)
    chains, n_draws, thin, checks = schedule = plan_chains(model, n_samples, chains, thin)
    target.require_memory(
        chains * ((n_draws + 3) * 4 * graph.n_vertices + 100 * n_draws),
        f"keeping {n_samples:,} samples of {graph.n_vertices:,} vertices",
        "lower n_samples",
    )
    warmup = PAPER_WARMUP if warmup is None and moves == "paper" else warmup
    refuse_endless(model, schedule, WarmUp.longest(model) if warmup is None else warmup)
    compile_ahead(model, chains)

    with progress_bar("Warming up chains", None, progress) as tick:
        warm = _at_their_starts(graph, model, moves, given, chains, random_state, tick)
        warm.run(warmup)
    _log.info("%d chains warmed up in %d sweeps; drawing %d each", chains, warm.sweeps, n_draws)
    leg = Leg(key, warm.sweep(), n_draws, thin, keeps_labels=True, checks=checks)
    with progress_bar("Sampling", chains * leg.n_sweeps, progress) as tick:
        trace = advance(warm.model, leg, warm.labels, tick=tick)

    # Where the chains do not divide the samples, the last of them give up their last draw.
    chain, draw = np.nonzero(np.arange(n_draws) * chains + np.arange(chains)[:, None] < n_samples)
    k, score = (noted[chain, (draw + 1) * checks - 1] for noted in (trace.k, trace.score))
    statistics = {
        "score": score,
        "paper_score": paper_scores(score, k, graph.n_vertices),
        "chain": chain,
        "draw": draw,
    }
    diagnostics = Diagnostics(
        chains,
        warm.sweeps,
        thin,
        agreement=_agreement(trace.end, target),
        shared_start=given is not None,
        weights_ignored=weights == "ignore" and has_weights(graph, target),
        _traces={"score": trace.score, "k": trace.k},
        _k=k,
        _proposed=trace.proposed.sum(axis=0),
        _accepted=trace.accepted.sum(axis=0),
        _frames=graph.index.frames,
    )
    labels = _renumber_rows(trace.labels, chain * n_draws + draw, target)
    columns = {name: target.asarray(column) for name, column in statistics.items()}
    options = {
        "moves": moves,
        "weights": weights,
        "directed": graph.directed,
        "random_state": int(random_state),
    }
    return SBMEnsemble(Samples(labels, graph.index, graph, target, columns), diagnostics, options)


def log_posterior(graph: Graph, labels: Array, device: Device) -> float:
    """Return the `score` that a sample with these labels, numbered from 0, would have."""
    return score_of(build_model(graph, "ignore", device), labels)


def _at_their_starts(
    graph: Graph,
    model: Model,
    moves: Moves,
    given: Array | None,
    chains: int,
    random_state: int,
    tick: Advance,
) -> WarmUp:
    starts = None if given is None else [model.device.xp.tile(given, (chains, 1))]
    if moves == "full":
        trials = run_trials(model, partial(tick, 0))
        model = replace(model, bundles=trials.bundles)
        starts = starts or rival_starts(graph, model, trials, chains, random_state, tick)
    starts = starts or [random_starts(model, chains, random_state)]
    return WarmUp(model, moves, starts, random_state, tick)


def _agreement(ends: Array, device: Device) -> float | None:
    few = ends[:_CHAINS_COMPARED]
    return float(agreement(few[1:], few[:-1], device).ami.mean()) if len(few) > 1 else None


def _renumber_rows(labels: Array, rows: np.ndarray, device: Device) -> Array:
    """Move the given partitions to the front and number them, without a second copy of all."""
    labels = labels.reshape(-1, labels.shape[-1])

    def renumber(batch: range) -> Array:
        return number_by_size(labels[device.asarray(rows[batch.start : batch.stop])], device)

    for batch, numbered in device.in_batches(len(rows), 6 * labels[0].nbytes, renumber, "a sample"):
        labels[batch.start : batch.stop] = numbered
    return labels[: len(rows)]
