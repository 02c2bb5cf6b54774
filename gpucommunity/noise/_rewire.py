"""`rewire`: move to a variant, draw a pool from it, and repeat while the entropy falls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .. import report
from ..backend import (
    Array,
    DeviceName,
    Frame,
    Picklable,
    pair_keys,
    public_call,
    stream_key,
    to_host,
)
from ..ensemble import modularities
from ..graph import Graph, takes_graph
from ..options import check_choice, check_count
from ..partition import agreement
from ._hierarchy import commonest_samples
from ._lookahead import entropies_ahead
from ._pool import Pool, draw_pool
from ._sample import sample_pool

Search: TypeAlias = Literal["modularity", "exhaustive"]


class _Round(NamedTuple):
    entropy: float
    saturated: bool
    predictability: float
    candidates: int
    k: int
    modularity: float
    nmi: float
    edges_lost: float
    edges_added: float


@dataclass(frozen=True, repr=False, eq=False)
class Rewiring(Picklable):
    """What `rewire` did. Round 0 is the pool of the observed graph.

    Attributes
    ----------
    rounds
        One row a `round`: its pool's `entropy` in nats and whether that is `saturated`; the mean
        uncorrelated `predictability` of its vertices; the number of `candidates`, the distinct
        variants with the commonest partition; that partition's `k` communities, its `modularity` on
        the observed graph and its `nmi` with round 0's; and the drift of the round's graph, as
        `edges_lost` and `edges_added` over the observed edges.
    best_round
        The first round with the least entropy.
    graph, vertices
        That round's graph, and its commonest partition as `vertex` and `partition`.
    pool
        The pool that `graph` was drawn from, whose consensus the paper takes.
    stopped
        "minimum" by the paper's rule, "certain" at no entropy, "saturated" or "max_rounds".
    """

    rounds: Frame
    best_round: int
    graph: Graph
    vertices: Frame
    pool: Pool
    stopped: str
    _rows: Sequence[_Round]

    @property
    def summary(self) -> dict[str, Any]:
        """The best round's row of `rounds`, with `first_entropy`, `n_rounds` and `stopped`."""
        return {
            "round": self.best_round,
            **self._rows[self.best_round]._asdict(),
            "first_entropy": self._rows[0].entropy,
            "n_rounds": len(self._rows) - 1,
            "stopped": self.stopped,
        }

    def plot(
        self,
        kind: str | None = None,
        *,
        ax: report.Axes = None,
        pos: Any = None,
        labels: Any = None,
        title: str | None = None,
    ) -> report.Axes:
        """Draw "rewiring" (the default), or the best round's "network" or "communities"."""
        pictures: dict[str, report.Picture] = {
            "rewiring": partial(report.plot_rewiring, self.rounds),
            **report.partition_pictures(
                self.vertices, self.graph.sketch_on(self.pool._data.device)
            ),
        }
        return report.draw(pictures, kind, ax, pos=pos, labels=labels, title=title)

    _repr_html_ = report.notebook_summary("rounds")

    def __repr__(self) -> str:
        best = self._rows[self.best_round]
        return (
            f"<Rewiring: entropy {self._rows[0].entropy:.3f} to {best.entropy:.3f} nats at round "
            f"{self.best_round}, with {best.edges_lost:.0%} of the edges lost, "
            f"{best.edges_added:.0%} added and NMI {best.nmi:.2f} to the start; "
            f"stopped: {self.stopped}>"
        )


@takes_graph
@public_call
def rewire(
    graph: Any,
    *,
    search: Search = "modularity",
    max_rounds: int = 20,
    random_state: int = 0,
    device: DeviceName = "auto",
    progress: bool | None = None,
    **pool_options: Any,
) -> Rewiring:
    """Seek a nearby graph whose pool has low entropy, by repeated rewiring.

    Each round moves to a variant that shows the pool's commonest partition. The entropy falls
    because the graph leaves the data, so read the drift beside it.

    Parameters
    ----------
    graph
        A `Graph`, or anything that `read_graph` understands unaided.
    search
        "modularity" takes the candidate of highest modularity. "exhaustive" draws a pool from
        every candidate and takes the least entropy: up to `n_samples` squared runs a round.
    max_rounds
        The most moves. A saturated entropy, which cannot rank candidates, also ends the search.
    pool_options
        As for `sample_pool`. Any `groups` and `roles` hold for round 0; after it, the chosen
        variant supplies its own.

    Examples
    --------
    >>> import networkx
    >>> found = rewire(networkx.karate_club_graph(), n_samples=100)
    >>> found.summary["entropy"] < found.summary["first_entropy"]
    True
    """
    check_choice("search", search, Search)
    max_rounds = check_count("max_rounds", max_rounds)
    pool = sample_pool(
        graph, random_state=random_state, device=device, progress=progress, **pool_options
    )
    return rewire_from(pool, search, max_rounds, progress)


def rewire_from(
    first: Pool, search: Search, max_rounds: int = 20, progress: bool | None = False
) -> Rewiring:
    start = first._data.partitions[int(commonest_samples(first)[0])]
    rounds: list[_Round] = []
    previous = pool = first
    while True:
        candidates = _candidates(pool)
        partition = pool._data.partitions[int(candidates[0])].copy()
        rounds.append(_describe(pool, partition, len(candidates), first, start))
        entropies = [each.entropy for each in rounds]
        if np.argmin(entropies) == len(rounds) - 1:
            best = (
                len(rounds) - 1,
                pool.graph,
                pool._data.index.table({"partition": partition}),
                previous,
            )
        stopped = {
            "saturated": rounds[-1].saturated,
            "certain": entropies[-1] == 0,
            "minimum": passed_minimum(entropies),
            "max_rounds": len(rounds) > max_rounds,
        }
        if any(stopped.values()):
            columns = dict(
                zip(_Round._fields, map(np.array, zip(*rounds, strict=True)), strict=True)
            )
            table = first._data.index.frames.table({"round": np.arange(len(rounds)), **columns})
            return Rewiring(table, *best, max(stopped, key=stopped.__getitem__), rounds)
        previous, pool = pool, _next_pool(pool, candidates, search, progress)


def passed_minimum(entropies: Sequence[float]) -> bool:
    """The paper's rule: once the entropy stops falling, try one more round. Stop if that is above
    the best so far, and otherwise at the next minimum."""
    stalls = [i for i in range(1, len(entropies)) if entropies[i] >= entropies[i - 1]]
    if not stalls or (retry := stalls[0] + 1) == len(entropies):
        return False
    return entropies[retry] > min(entropies[:retry]) or stalls[-1] > retry


def _candidates(pool: Pool) -> np.ndarray:
    """Return a sample for each distinct variant that shows the commonest partition."""
    samples = commonest_samples(pool)
    _, distinct = np.unique(to_host(pool._fingerprints(samples)), return_index=True)
    return to_host(samples)[np.sort(distinct)]


def _next_pool(pool: Pool, candidates: np.ndarray, search: Search, progress: bool | None) -> Pool:
    if search == "exhaustive":
        chosen = candidates[np.argmin(entropies_ahead(pool, candidates, progress))]
    else:
        chosen = candidates[to_host(pool._data.statistics["variant_score"])[candidates].argmax()]
    # A fresh draw, since the entropy that won the search owes something to luck.
    seed = stream_key(pool.settings.random_state, "next round")
    settings, graph = replace(pool.settings, random_state=seed), pool.variant(chosen)
    hierarchy = pool._hierarchy_on(graph, int(chosen))
    return draw_pool(graph, settings, hierarchy, pool.n_samples, pool._data.device, progress)


def _describe(pool: Pool, partition: Array, n_candidates: int, first: Pool, start: Array) -> _Round:
    device, entropy = pool._data.device, pool.entropy()
    observed, now = (
        pair_keys(*map(to_host, each.graph.edges_on(device)[:2])) for each in (first, pool)
    )
    n_kept = len(np.intersect1d(observed, now, assume_unique=True))
    limits = pool.predictability(max_visits=2, progress=False)  # visits set only the real limit
    return _Round(
        entropy=entropy.nats,
        saturated=entropy.saturated,
        predictability=float(limits["predictability_uncorrelated"].mean()),
        candidates=n_candidates,
        k=int(partition.max()) + 1,
        modularity=float(modularities(first.graph, partition[None], device)[0]),
        nmi=float(agreement(partition[None], start, device).nmi[0]),
        edges_lost=(len(observed) - n_kept) / max(len(observed), 1),
        edges_added=(len(now) - n_kept) / max(len(observed), 1),
    )
