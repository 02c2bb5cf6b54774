"""The networkx backend. Every `import networkx` loads this file, so it imports little itself."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any, TypeAlias

import gpucommunity

Communities: TypeAlias = list[set[Any]]

_FUNCTIONS = "louvain_communities", "louvain_partitions", "leiden_communities", "leiden_partitions"
_THRESHOLD = 1e-7  # networkx's default, which asks for every level


def info() -> dict[str, Any]:
    return {
        "backend_name": "gpucommunity",
        "project": "gpucommunity",
        "package": "gpucommunity",
        "short_summary": "Louvain and Leiden on a GPU or a CPU.",
        "functions": {name: {} for name in _FUNCTIONS},
    }


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    graph = args[0] if args else kwargs["G"]
    return "networkx optimises a directed modularity there" if graph.is_directed() else True


def convert_from_nx(graph: Any, *_: Any, **__: Any) -> Any:
    """Each call reads the graph itself: a copy in networkx's cache would miss edited weights."""
    return graph


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result


def louvain_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = _THRESHOLD,
    max_level: int | None = None,
    seed: Random | None = None,
) -> Communities:
    return _Run("louvain", G, weight, resolution, seed, threshold).last(max_level)


def louvain_partitions(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    threshold: float = _THRESHOLD,
    seed: Random | None = None,
) -> Iterator[Communities]:
    return iter(_Run("louvain", G, weight, resolution, seed, threshold))


def leiden_communities(
    G: Any,
    weight: Any = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Random | None = None,
) -> Communities:
    return _Run("leiden", G, weight, resolution, seed).last(max_level)


def leiden_partitions(
    G: Any, weight: Any = "weight", resolution: float = 1, seed: Random | None = None
) -> Iterator[Communities]:
    return iter(_Run("leiden", G, weight, resolution, seed))


class _Run:
    """One run of a method, whose levels come as networkx has them, finest first."""

    def __init__(
        self,
        method: str,
        graph: Any,
        weight: Any,
        resolution: float,
        seed: Random | None,
        threshold: float = _THRESHOLD,
    ) -> None:
        self._nodes, self._threshold = [*graph], threshold
        if not self._nodes:
            return
        try:
            self._graph = gpucommunity.read_graph(
                _edge_table(graph, weight), vertices=range(len(graph))
            )
        except gpucommunity.InputError as error:  # such as a negative weight, which networkx takes
            raise NotImplementedError(str(error)) from error
        self._found = getattr(gpucommunity, method)(
            self._graph,
            resolution=resolution,
            engine="native",
            random_state=(seed or Random()).randrange(2**31),
            progress=False,
        )

    def __iter__(self) -> Iterator[Communities]:
        if not self._nodes:
            yield []
            return
        before = [{row} for row in range(len(self._nodes))]
        for level in self._found.levels:
            yield self._sets(level)
            if self._threshold > _THRESHOLD and self._gain(before, level) <= self._threshold:
                return
            before = level

    def last(self, max_level: int | None) -> Communities:
        if max_level is not None and max_level <= 0:
            raise ValueError("max_level argument must be a positive integer or None")
        if self._nodes and max_level is None and self._threshold <= _THRESHOLD:
            return self._sets(self._found.vertices)  # the finer levels are never made
        return [*self][:max_level][-1]

    def _gain(self, before: Any, after: Any) -> float:
        score = partial(gpucommunity.score, self._graph, resolution=self._found.resolution)
        return score(after) - score(before)

    def _sets(self, level: Any) -> Communities:
        rows = level.groupby("partition").indices.values()
        return [{self._nodes[row] for row in members.tolist()} for members in rows]


def _edge_table(graph: Any, weight: Any) -> dict[str, Any]:
    """Numbers stand for the nodes, which may be objects that no ID could tell apart."""
    import numpy as np

    row = {node: at for at, node in enumerate(graph)}
    edges = ((row[u], row[v], w) for u, v, w in graph.edges(data=weight, default=1))
    table = np.fromiter(edges, "i4,i4,f8")
    return {"source": table["f0"], "destination": table["f1"], "weight": table["f2"]}
