"""The groups and roles that the block generator keeps: the caller's, or else the graph's own."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, to_host
from ..ensemble import Ensemble, LouvainRuns, distinct_rows, louvain_ensemble
from ..errors import InputError
from ..graph import Graph
from ..modularity import GraphBatch
from ._roles import MEMBER, ROLES, assign_roles

RUNS_FOR_GROUPS = 100


class Hierarchy(NamedTuple):
    """Host arrays by vertex."""

    groups: np.ndarray  # int32, from 0
    roles: np.ndarray  # uint8, positions in ROLES

    def classes(self) -> np.ndarray:
        """Return a number for each leader alone and for each group's members, by first vertex."""
        alone = -1 - np.arange(len(self.groups))
        return pd.factorize(np.where(self.roles == MEMBER, self.groups, alone))[0]


def hierarchy_of(graph: Graph, groups: Array, device: Device) -> Hierarchy:
    """Give these groups the roles that the graph's own strengths imply."""
    strength = GraphBatch.of(graph, device).strength
    roles = assign_roles(strength, device.asarray(groups)[None], device)
    return Hierarchy(to_host(groups), to_host(roles[0]))


def commonest_samples(ensemble: Ensemble) -> Array:
    """Return the samples of the commonest partition. Among equals, the best score decides."""
    _, counts, kind = distinct_rows(ensemble.partitions, ensemble.device)
    xp = ensemble.device.xp
    scores = xp.where(counts[kind] == counts.max(), ensemble.statistics["score"], -np.inf)
    return xp.flatnonzero(kind == kind[scores.argmax()])


def usual_groups(graph: Graph, runs: LouvainRuns, device: Device) -> np.ndarray:
    """Return the commonest partition of the graph itself."""
    ensemble = louvain_ensemble(graph, runs, RUNS_FOR_GROUPS, device)
    return to_host(ensemble.partitions[int(commonest_samples(ensemble)[0])]).copy()


def read_groups(given: Any, graph: Graph, name: str = "groups") -> np.ndarray:
    """Return the caller's group of each vertex, numbered by first vertex."""
    _, codes, labels = _by_vertex(given, graph, name, ("partition", "group"))
    groups = np.full(graph.n_vertices, -1)
    groups[codes[codes >= 0]] = labels.factorize()[0][codes >= 0]
    if (lacking := np.flatnonzero(groups < 0)).size:
        (first,) = PANDAS.adopt(graph._index.ids_of(lacking[:1])).tolist()
        raise InputError(
            f"{name} leaves out {len(lacking):,} of the vertices, first {first!r}; "
            "give every vertex a group"
        )
    return pd.factorize(groups)[0].astype(np.int32)


def read_roles(given: Any, graph: Graph) -> np.ndarray:
    """Return the caller's role of each vertex. Those not listed are members."""
    ids, codes, names = _by_vertex(given, graph, "roles", ("role",))
    if (codes < 0).any():
        stranger = ids[codes < 0].tolist()[0]
        raise InputError(f"roles names {stranger!r}, which is not in the graph; check the IDs")
    listed = pd.Index(ROLES).get_indexer(names)
    if (listed < 0).any():
        unknown = names[listed < 0].tolist()[0]
        raise InputError(f"roles holds {unknown!r}; choose 'boss', 'manager' or 'member'")
    roles = np.full(graph.n_vertices, MEMBER, np.uint8)
    roles[codes] = listed
    return roles


def _by_vertex(
    given: Any, graph: Graph, name: str, columns: tuple[str, ...]
) -> tuple[pd.Series, np.ndarray, pd.Series]:
    """Return the IDs, their codes and their values from a result, a table or a mapping."""
    table = given if hasattr(given, "columns") else getattr(given, "vertices", given)
    held = list(getattr(table, "columns", ()))
    column = next((column for column in columns if column in held), None)
    if isinstance(given, Mapping | pd.Series):
        ids, values = (pd.Series([item[i] for item in given.items()], dtype=object) for i in (0, 1))
    elif "vertex" in held and column:
        ids, values = (PANDAS.series(table[each]) for each in ("vertex", column))
    else:
        raise InputError(
            f"{name} is a {type(given).__name__} without the columns 'vertex' and {columns[0]!r}; "
            "pass such a table, or a dict by vertex"
        )
    codes = to_host(graph._index.codes_of(ids))
    if len(np.unique(codes[codes >= 0])) < np.count_nonzero(codes >= 0):
        raise InputError(f"{name} lists a vertex twice; list each one once")
    return ids, codes, values
