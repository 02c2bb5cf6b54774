"""`sample_sbm`: from a graph to an ensemble of posterior samples."""

import logging
import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend import (
    Array,
    Client,
    Device,
    DeviceName,
    Frame,
    progress_bar,
    public_call,
    select_device,
    stream_key,
)
from ..ensemble import Ensemble, Samples, saved_samples
from ..graph import Graph, as_graph
from ..options import check_choice, check_count
from ..partition import agreement, number_by_size
from ..storage import Saved
from ._chains import Leg, advance, scores_of
from ._diagnostics import Diagnostics
from ._ladder import climb_ladder
from ._model import Weights, build_model, has_weights, paper_scores
from ._saving import diagnostics_to_save, saved_diagnostics
from ._schedule import PAPER_WARMUP, Moves, default_chains, default_thin, plan_sweep
from ._starts import mixed_starts, paper_starts
from ._warmup import WarmUp

_log = logging.getLogger(__name__)

_CHAINS_COMPARED = 16


class SBMEnsemble(Ensemble):
    """Samples from the block model's posterior, with the `diagnostics` of their chains."""

    def __init__(self, data: Samples, diagnostics: Diagnostics, options: dict[str, Any]) -> None:
        super().__init__(data)
        self.diagnostics = diagnostics
        """How well the chains mixed."""
        self.options = options
        """The `moves`, `weights` and `random_state` that it was drawn with."""

    @staticmethod
    def _from_saved(saved: Saved, device: Device) -> "SBMEnsemble":
        chains = saved_diagnostics(saved), saved.summary["options"]
        return SBMEnsemble(saved_samples(saved, device), *chains)

    def _own_parts(self) -> tuple[str, dict[str, Frame], dict[str, Any]]:
        tables, facts = diagnostics_to_save(self.diagnostics)
        return "sbm", tables, {"options": self.options, "diagnostics": facts}

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n{self.diagnostics}"


@public_call
def sample_sbm(
    graph: Any,
    *,
    n_samples: int = 1000,
    chains: int | None = None,
    warmup: int | None = None,
    thin: int | None = None,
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
        A `Graph`, or anything that `read_graph` understands unaided.
    n_samples
        How many partitions to keep, over all chains.
    chains
        How many Markov chains share the samples. By default one for every 100, from 4 to 4,096.
    warmup
        Sweeps that each chain takes before it is sampled. A sweep offers about one move to each
        vertex. By default, warm-up goes on until the score levels off.
    thin
        Sweeps from one sample to the next. By default 2 to 50, fewer for larger jobs.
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
    chains = default_chains(n_samples) if chains is None else check_count("chains", chains)
    chains = min(chains, n_samples)
    warmup = None if warmup is None else check_count("warmup", warmup, least=0)
    thin = None if thin is None else check_count("thin", thin)
    key = stream_key(random_state, "sbm", "samples")
    target = select_device(device, client)
    graph = as_graph(graph, target)
    n_draws = math.ceil(n_samples / chains)
    target.require_memory(
        chains * ((n_draws + 3) * 4 * graph.n_vertices + 100 * n_draws),
        f"keeping {n_samples:,} samples of {graph.n_vertices:,} vertices",
        "lower n_samples",
    )
    model = build_model(graph, weights, target)
    thin = thin or default_thin(model, n_samples)

    with progress_bar("Warming up chains", None, progress) as tick:
        if moves == "paper":
            starts = paper_starts(model, chains, random_state)
            warmup = PAPER_WARMUP if warmup is None else warmup
        else:
            ladder = climb_ladder(graph, model, random_state, lambda: tick(0))
            starts = mixed_starts(graph, model, ladder, chains, random_state)
            model = replace(model, bundles=ladder.bundles)
        warm = WarmUp(model, moves, starts, random_state, tick)
        warm.run(warmup)
    _log.info("%d chains warmed up in %d sweeps; drawing %d each", chains, warm.sweeps, n_draws)
    leg = Leg(key, plan_sweep(model, moves, warm.labels), n_draws, thin, keeps_labels=True)
    with progress_bar("Sampling", chains * leg.n_sweeps, progress) as tick:
        trace = advance(model, leg, warm.labels, tick=tick)

    # Where the chains do not divide the samples, the last of them give up their last draw.
    chain, draw = np.nonzero(np.arange(n_draws) * chains + np.arange(chains)[:, None] < n_samples)
    k, score = trace.k[chain, draw], trace.score[chain, draw]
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
        warm.restarts,
        _agreement(trace.end, target),
        weights_ignored=weights == "ignore" and has_weights(graph, target),
        _traces={"score": trace.score, "k": trace.k},
        _k=k,
        _proposed=trace.proposed.sum(axis=0),
        _accepted=trace.accepted.sum(axis=0),
        _frames=graph._index.frames,
    )
    labels = _renumber_rows(trace.labels, chain * n_draws + draw, target)
    columns = {name: target.asarray(column) for name, column in statistics.items()}
    options = {"moves": moves, "weights": weights, "random_state": int(random_state)}
    return SBMEnsemble(Samples(labels, graph._index, graph, target, columns), diagnostics, options)


def log_posterior(graph: Graph, labels: Array, device: Device) -> float:
    """Return the `score` that a sample with these labels, numbered from 0, would have."""
    return float(scores_of(build_model(graph, "ignore", device), labels[None])[0])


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
