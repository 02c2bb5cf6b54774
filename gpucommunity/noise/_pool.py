"""The `Pool`: an ensemble whose every sample comes from its own noisy variant of the graph."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, Frame, progress_bar, public_call, sample_keys, to_host
from ..ensemble import (
    Ensemble,
    Samples,
    distinct_rows,
    louvain_ensemble,
    modularities,
    saved_samples,
)
from ..errors import InputError
from ..graph import Graph
from ..modularity import GraphBatch, bytes_per_run, connected_groups
from ..storage import Saved
from ._generator import Generator, PoolSettings
from ._hierarchy import Hierarchy, hierarchy_of, read_groups
from ._roles import ROLES, WHOLE, Posts, cheapest_hierarchy, cheapest_roles, count_posts, read_loss
from ._variants import Variants

T = TypeVar("T")

_PURPOSE = "pool"


class Pool(Ensemble):
    """What `sample_pool` drew. The variants are not kept, but drawn again on request.

    Attributes
    ----------
    samples
        `k`, the number of communities; `score`, the partition's modularity on the observed graph;
        `variant_score`, that on its own variant; and `variant`, its place in the pool as drawn.
    settings
        `generator`, `p_b`, `unit`, `resolution`, `engine` and `random_state`.
    """

    graph: Graph

    def __init__(self, data: Samples, settings: PoolSettings, hierarchy: Hierarchy | None) -> None:
        directed = data.require_graph("a pool").directed
        super().__init__(replace(data, resolution=settings.resolution, directed=directed))
        self.settings = settings
        self._hierarchy = hierarchy  # the groups and roles that the block generator kept

    @staticmethod
    def _from_saved(saved: Saved, device: Device) -> "Pool":
        settings, hierarchy = PoolSettings(**saved.summary["options"]), None
        if (table := saved.tables.get("hierarchy")) is not None:
            hierarchy = Hierarchy(table["groups"].to_numpy(), table["roles"].to_numpy())
        return Pool(saved_samples(saved, device), settings, hierarchy)

    def _own_parts(self) -> tuple[str, dict[str, Frame], dict[str, Any]]:
        kept = self._hierarchy
        tables = {} if kept is None else {"hierarchy": PANDAS.table(kept._asdict())}
        return "pool", tables, {"options": asdict(self.settings)}

    def variant(self, i: int) -> Graph:
        """Return the graph that row `i` of `labels` partitions, with all the original's vertices.

        Examples
        --------
        >>> from gpucommunity.noise import sample_pool
        >>> sample_pool([("ann", "bo", 100), ("bo", "cy", 50)], n_samples=5).variant(3).edges
          source destination  weight
        0    ann          bo    97.0
        1     bo          cy    52.0
        """
        return self.variants([i])[0]

    @public_call
    def variants(self, samples: Iterable[int]) -> list[Graph]:
        """Return the `variant` of each of several rows, faster than one by one."""
        rows = list(samples)
        for i in rows:
            if not isinstance(i, Integral) or not -self.n_samples <= i < self.n_samples:
                raise InputError(f"there is no variant {i!r}; choose 0 to {self.n_samples - 1}")
        batches = self._redraw(lambda drawn, _: drawn.graphs(), np.array(rows, np.int64))
        return [graph for graphs in batches for graph in graphs] if rows else []

    @public_call
    def distinct_variants(self, *, progress: bool | None = None) -> Frame:
        """Return the distinct variants, commonest first. They are told apart by a 64-bit hash.

        Returns
        -------
        table
            `sample`, the first row of `labels` drawn from the variant, and `count` and `share`,
            how many were. Louvain may partition equal variants differently.

        Examples
        --------
        >>> from gpucommunity.noise import sample_pool
        >>> pool = sample_pool([("ann", "bo")], n_samples=10_000)
        >>> pool.distinct_variants().share.round(1).tolist()
        [0.8, 0.1, 0.1]
        """
        words = self._fingerprints(progress=progress).view(np.int32).reshape(-1, 2)
        first, counts, _ = distinct_rows(words, self._data.device)
        order = self._data.device.xp.argsort(-counts, kind="stable")
        return self._data.index.frames.table(
            {"sample": first[order], "count": counts[order], "share": counts[order] / len(words)}
        )

    @public_call
    def roles(self, *, loss: Any = None, within: Any = None, progress: bool | None = None) -> Frame:
        """Return how often each vertex holds each role, and the role of least expected loss.

        In each variant the strongest vertex is the boss, and each community's strongest other
        vertex is its manager. The rest, and any vertex left without an edge, are members.
        Vertices that tie for a post share it evenly.

        Parameters
        ----------
        loss
            3 by 3: the cost of treating a true boss, manager or member (rows) as a boss, manager
            or member (columns). By default every mistake costs 1.
        within
            Communities, in any form that `score` takes. If given, exactly one boss is assigned,
            and one manager in each community that has anyone else.

        Returns
        -------
        table
            `vertex`; its shares of the pool as `boss`, `manager` and `member`; their `entropy`,
            from 0 to 1.58 bits; the assigned `role`; that role's `expected_loss`; and `followers`,
            the mean number of others that it leads, by which to rank leaders. A manager leads its
            community, and the boss all whom it is connected to.

        Examples
        --------
        >>> from gpucommunity.noise import sample_pool
        >>> pool = sample_pool([("ann", "bo", 20), ("ann", "cy", 19)])
        >>> pool.roles()[["vertex", "boss", "manager", "role", "followers"]].round(2)
          vertex  boss  manager     role  followers
        0    ann   1.0     0.00     boss       2.00
        1     bo   0.0     0.64  manager       1.28
        2     cy   0.0     0.36   member       0.72
        """
        matrix = read_loss(loss)
        groups = (
            None if within is None else read_groups(within, self.graph, self._data.device, "within")
        )
        held, whole = self._posts(progress), WHOLE * self.n_samples
        shares = (
            np.column_stack([held.boss, held.manager, whole - held.boss - held.manager]) / whole
        )
        expected = (shares[:, :, None] * matrix).sum(axis=1)
        role = cheapest_roles(expected) if groups is None else cheapest_hierarchy(expected, groups)
        return self._data.index.table(
            {
                **dict(zip(ROLES, shares.T.copy(), strict=True)),
                "entropy": (shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(axis=1),
                "role": pd.Series(ROLES).take(role),
                "expected_loss": expected[np.arange(len(role)), role],
                "followers": shares[:, 0] * self._others_in_reach() + held.managed / whole,
            }
        )

    @public_call
    def without_noise(self, *, progress: bool | None = None) -> Ensemble:
        """Return as many runs on the observed graph, which vary only by Louvain's own order."""
        runs = self.settings.runs("without noise")
        return louvain_ensemble(self.graph, runs, self.n_samples, self._data.device, progress)

    def _fingerprints(self, samples: Array | None = None, progress: bool | None = False) -> Array:
        """Return the uint64 hash of these samples' variants; by default, of all."""
        batches = self._redraw(lambda drawn, _: drawn.fingerprints(), samples, progress)
        return self._data.device.xp.concatenate(list(batches))

    def _hierarchy_on(self, variant: Graph, sample: int) -> Hierarchy | None:
        """Return what this pool's generator needs in order to draw from a sample's variant."""
        if self._hierarchy is None:
            return None
        return hierarchy_of(variant, self._data.partitions[sample].copy(), self._data.device)

    def _posts(self, progress: bool | None) -> Posts:
        def count(drawn: Variants, samples: Array) -> Array:
            return count_posts(drawn.batch().strength, self._data.partitions[samples], drawn.device)

        return Posts(*to_host(sum(self._redraw(count, progress=progress))))

    def _others_in_reach(self) -> np.ndarray:
        device = self._data.device
        everyone = device.xp.zeros(self.n_vertices, np.int32)
        component = connected_groups(GraphBatch.of(self.graph, device), everyone).group
        return to_host(device.bincount(component)[component]) - 1

    def _redraw(
        self,
        work: Callable[[Variants, Array], T],
        samples: Array | None = None,
        progress: bool | None = False,
    ) -> Iterator[T]:
        """Yield the `work` of each batch of these samples' variants; by default, of all."""
        graph, device = self.graph, self._data.device
        rows = device.xp.arange(self.n_samples) if samples is None else device.asarray(samples)
        generator = Generator.of(graph, self.settings, self._hierarchy, device)
        places = to_host(self._data.statistics["variant"][rows])
        span = range(int(places.min()), int(places.max()) + 1)
        keys = device.asarray(sample_keys(self.settings.runs(_PURPOSE).key, span)[places - span[0]])

        def run(batch: range) -> T:
            part = slice(batch.start, batch.stop)
            return work(generator.variants(graph, keys[part], device), rows[part])

        batches = device.in_batches(len(rows), bytes_per_run(graph), run, "drawing one variant")
        with progress_bar("Variants", len(rows), progress) as advance:
            for batch, result in batches:
                advance(len(batch))
                yield result


def draw_pool(
    graph: Graph,
    settings: PoolSettings,
    hierarchy: Hierarchy | None,
    n_samples: int,
    device: Device,
    progress: bool | None = False,
) -> Pool:
    runs = settings.runs(_PURPOSE, Generator.of(graph, settings, hierarchy, device))
    kept = runs.run(graph, n_samples, device, progress)
    statistics = {
        "score": modularities(graph, kept["partition"], device),
        "variant_score": kept["score"],
        "variant": device.xp.arange(n_samples),
    }
    return Pool(
        Samples(kept["partition"], graph.index, graph, device, statistics), settings, hierarchy
    )
