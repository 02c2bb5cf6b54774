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
from ..partition import read_partition
from ._roles import BOSS, MANAGER, MEMBER, ROLES, Posts, count_posts

RUNS_FOR_GROUPS = 100


class Hierarchy(NamedTuple):
    """Host arrays by vertex."""

    groups: np.ndarray  # int32, from 0
    roles: np.ndarray  # uint8, positions in ROLES

    def classes(self) -> np.ndarray:
        """Return a number for each leader alone and for each group's members, by first vertex."""
        alone = -1 - np.arange(len(self.groups))
        return pd.factorize(np.where(self.roles == MEMBER, self.groups, alone))[0]


def hierarchy_of(
    graph: Graph, groups: Array, device: Device, roles: np.ndarray | None = None
) -> Hierarchy:
    """Give these groups the roles given, or else those that the graph's own strengths imply."""
    kinds = to_host(groups)
    if roles is None:
        strength = GraphBatch.of(graph, device).strength
        held = Posts(*to_host(count_posts(strength, device.asarray(groups)[None], device)))
        post = np.select([held.boss > 0, held.manager > 0], [BOSS, MANAGER], MEMBER)
        # Those who tie for a post make one class, as the members of a group of their own.
        kinds, roles = len(ROLES) * kinds + post, np.full(len(kinds), MEMBER, np.uint8)
    if graph.index.sides:  # so that no link moves to within a side
        kinds = 2 * kinds + to_host(graph.index.side_of)
    return Hierarchy(kinds.astype(np.int32), roles)


def commonest_samples(ensemble: Ensemble) -> Array:
    """Return the samples of the commonest partition. Among equals, the best score decides."""
    _, counts, kind = distinct_rows(ensemble._data.partitions, ensemble._data.device)
    xp = ensemble._data.device.xp
    scores = xp.where(counts[kind] == counts.max(), ensemble._data.statistics["score"], -np.inf)
    return xp.flatnonzero(kind == kind[scores.argmax()])


def usual_groups(graph: Graph, runs: LouvainRuns, device: Device) -> np.ndarray:
    """Return the commonest partition of the graph itself."""
    ensemble = louvain_ensemble(graph, runs, RUNS_FOR_GROUPS, device)
    return to_host(ensemble._data.partitions[int(commonest_samples(ensemble)[0])]).copy()


def read_groups(given: Any, graph: Graph, device: Device, name: str = "groups") -> np.ndarray:
    """Return the caller's group of each vertex, numbered by first vertex."""
    labels = read_partition(given, graph.index, device, name).labels
    return pd.factorize(to_host(labels))[0].astype(np.int32)


def read_roles(given: Any, graph: Graph) -> np.ndarray:
    """Return the caller's role of each vertex. Those not listed are members."""
    ids, codes, names = _listed_roles(given, graph)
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


def _listed_roles(given: Any, graph: Graph) -> tuple[pd.Series, np.ndarray, pd.Series]:
    """Return the IDs, their codes and their roles from a table or a mapping."""
    if isinstance(given, Mapping | pd.Series):
        ids, names = (pd.Series([item[i] for item in given.items()], dtype=object) for i in (0, 1))
        codes = to_host(graph.index.codes_of(ids))
    elif {"vertex", "role"} <= set(getattr(given, "columns", ())):
        ids, names = (PANDAS.series(given[column]) for column in ("vertex", "role"))
        codes = to_host(graph.index.codes_in(given))
    else:
        raise InputError(
            f"roles is a {type(given).__name__} without the columns 'vertex' and 'role'; "
            "pass such a table, or a dict by vertex"
        )
    if len(np.unique(codes[codes >= 0])) < np.count_nonzero(codes >= 0):
        raise InputError("roles lists a vertex twice; list each one once")
    return ids, codes, names
