"""Independent runs, each blind to a tenth of the links: the evidence that answers are held to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..backend import Advance, Array, Columns, Device, Task, sample_keys, stream_key, to_host
from ..graph import Graph
from ..modularity import Engine, bytes_per_run, cluster, cluster_with, improve, select_engine
from ..partition import number_by_size
from ..planted import Fit, Links, draws_from
from ._hidden import FOLDS, Folds
from ._stability import stability

_DRAWS_PER_RUN = 3
_FITS_BY_AGREEMENT = (0.7, 0.95), (6, 2)
"""Runs that already agree with the level have little left to mend."""


def _unheard() -> None:
    pass


@dataclass(frozen=True)
class Job:
    """What every step of one `detect` call works with."""

    graph: Graph
    """With the weights as they are to count."""
    device: Device
    engine: Engine
    key: int
    tick: Callable[[], None]

    @property
    def folds(self) -> Folds:
        return Folds(self.key_for("folds"))

    @property
    def later(self) -> "Job":
        """The same, for work that is put off until after the call."""
        return replace(self, device=self.device.local, tick=_unheard)

    def key_for(self, purpose: str) -> int:
        return stream_key(self.key, purpose)

    def map(self, run: Callable[..., Columns], n_runs: int, *rows: Array) -> Columns:
        """Do so many runs, in batches that fit and on any cluster."""
        task = Task(run, bytes_per_run(self.graph), "one run", 16 * self.graph.n_vertices)
        return task.map(self.graph, range(n_runs), self.device, lambda _: self.tick(), *rows)


class Evidence(NamedTuple):
    runs: Array
    """The partition of each run."""
    samples: Array
    """Plausible partitions, numbered by size: the runs, or draws from the model round each."""
    stability: float
    statistics: Mapping[str, Array]
    """Of the samples. Those of one `chain` are not independent."""

    @staticmethod
    def of(
        job: Job, runs: Array, samples: Array = None, statistics: Mapping[str, Array] | None = None
    ) -> "Evidence":
        return Evidence(
            runs,
            runs if samples is None else samples,
            stability(job.graph, runs, job.device),
            statistics or {},
        )

    def itself(self) -> "Evidence":
        return self


@dataclass(frozen=True, eq=False)
class Ladder:
    """Louvain runs that go on merging at ever lower resolutions, a rung for each."""

    resolutions: list[float]
    first: Array
    """Runs by vertices: the communities on the first rung."""
    merged: Array
    """Runs by rungs by those communities: what each has become."""
    terms: np.ndarray
    """By rung, the runs' mean share of the weight inside, and that by chance."""
    device: Device

    def partitions(self, rung: int) -> Array:
        labels = self.device.xp.take_along_axis(self.merged[:, rung], self.first, axis=1)
        return number_by_size(labels, self.device, self.merged.shape[2])


def climb_ladder(job: Job, resolutions: list[float], n_runs: int) -> Ladder:
    climbed = job.map(
        partial(_climb, job.folds, job.key_for("runs"), job.engine, resolutions), n_runs
    )
    terms = to_host(climbed["terms"]).mean(axis=0)
    return Ladder(resolutions, climbed["first"], climbed["merged"], terms, job.device.local)


def louvain_evidence(job: Job, starts: Array, resolution: float) -> Evidence:
    """Restart the first runs, which frees the vertices that merging carried along."""
    restart = partial(_restart, job.folds, job.key_for("restarts"), resolution)
    return Evidence.of(job, job.map(restart, len(starts), starts)["runs"])


def model_evidence(job: Job, starts: Array, level: Array, *, merge: bool) -> Evidence:
    """Improve the first runs under the model, still without their hidden links."""
    starts = starts[:FOLDS]
    agreement = stability(job.graph, job.device.xp.stack([starts[0], level]), job.device)
    n_fits = round(np.interp(agreement, *_FITS_BY_AGREEMENT))
    drawn = job.map(partial(_draw, job.folds, job.key_for("draws"), n_fits, merge), FOLDS, starts)
    samples = drawn["samples"].reshape(-1, job.graph.n_vertices)
    chain = job.device.xp.arange(len(samples)) // _DRAWS_PER_RUN
    # In a small graph the model's merges hang on single links, and Louvain's runs are the steadier.
    both = (Evidence.of(job, runs, samples, {"chain": chain}) for runs in (drawn["runs"], starts))
    return max(both, key=lambda evidence: evidence.stability)


def _climb(
    folds: Folds,
    key: int,
    engine: Engine,
    resolutions: list[float],
    graph: Graph,
    runs: range,
    device: Device,
    advance: Advance,
) -> Columns:
    xp, keys, engine = device.xp, sample_keys(key, runs), select_engine(engine, device)
    found = cluster_with(engine, folds.visible(graph, runs, device), keys, resolutions[0])
    first, starts = found.labels(), found.coarsest.vertex_start
    width = found.coarsest.most_vertices
    groups = xp.minimum(starts[:-1, None] + xp.arange(width), starts[1:, None] - 1)
    merged = xp.empty((len(runs), len(resolutions), width), xp.int32)
    terms = xp.empty((len(runs), len(resolutions), 2))
    for rung, resolution in enumerate(resolutions):
        if rung:
            found = cluster(found.coarsest, keys + np.uint64(rung), resolution)
            for merge in found.merges:
                groups = merge.take(groups)
        starts = found.coarsest.vertex_start
        merged[:, rung] = groups - starts[:-1, None]
        terms[:, rung, 0], terms[:, rung, 1] = found.terms
    advance(len(runs))
    return {"first": first, "merged": merged, "terms": terms}


def _restart(
    folds: Folds,
    key: int,
    resolution: float,
    graph: Graph,
    runs: range,
    device: Device,
    advance: Advance,
    starts: Array,
) -> Columns:
    found = improve(folds.visible(graph, runs, device), sample_keys(key, runs), resolution, starts)
    advance(len(runs))
    return {"runs": number_by_size(found.labels(), device, found.coarsest.most_vertices)}


def _draw(
    folds: Folds,
    key: int,
    n_fits: int,
    merge: bool,
    graph: Graph,
    runs: range,
    device: Device,
    advance: Advance,
    starts: Array,
) -> Columns:
    links = Links.of(graph, device).hiding(folds.of(graph, device)[0])
    starts = number_by_size(starts, device)
    fit = Fit(links, starts, int(starts.max()) + 1, first_fold=runs.start)
    ends, samples = draws_from(fit, key, runs, n_fits, _DRAWS_PER_RUN, merge=merge)
    advance(len(runs))
    return {"runs": ends, "samples": samples}
