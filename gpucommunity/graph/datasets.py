"""Example graphs, and generators of edge tables to test and time on.

A generator's `truth` has one row a vertex: its ID in `vertex` and its planted `group`.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import stream_key
from ..errors import InputError
from ..options import check_count
from ..tables import from_arrow
from ._graph import Graph
from ._read import read_graph
from ._rows import check_size
from .records import customers

__all__ = [
    "EXAMPLES",
    "Generated",
    "customers",
    "example",
    "messages",
    "planted",
    "ring_of_cliques",
    "rmat",
]

_NETWORKX_EXAMPLES = {
    "davis": "davis_southern_women_graph",
    "florentine": "florentine_families_graph",
    "karate": "karate_club_graph",
    "lesmis": "les_miserables_graph",
}
EXAMPLES = tuple(_NETWORKX_EXAMPLES)


class Generated(NamedTuple):
    """An edge table, and the groups that were planted in it."""

    edges: pd.DataFrame
    truth: pd.DataFrame


def example(name: str, *, weighted: bool = True) -> Graph:
    """Return a small classic graph, as networkx ships it.

    Parameters
    ----------
    name
        "lesmis" (Knuth's characters of Les Miserables), "karate" (Zachary's club), "florentine"
        (Padgett's marriages) or "davis" (the Southern Women and their events).
    weighted
        Whether to keep the counts that "lesmis" and "karate" have as weights.

    Examples
    --------
    >>> example("lesmis")
    <Graph of 77 vertices and 254 edges>
    """
    if name not in EXAMPLES:
        raise InputError(f"there is no example {name!r}; choose one of {', '.join(EXAMPLES)}")
    import networkx

    graph = getattr(networkx, _NETWORKX_EXAMPLES[name])()
    return read_graph(graph, weight=None if weighted else False, device="cpu")


def planted(
    n_vertices: int,
    *,
    group_size: int = 100,
    degree: int = 16,
    mixing: float = 0.3,
    random_state: int = 0,
) -> Generated:
    """Plant equal groups among shuffled integer IDs.

    Each vertex starts `degree / 2` rows: a share `mixing` to any vertex, the rest to its own
    group. Self-loops are left out, and a pair may repeat.

    Examples
    --------
    >>> edges, truth = planted(1000)
    >>> list(edges), truth.group.nunique()
    (['source', 'destination'], 10)
    """
    _check_at_least(1, n_vertices=n_vertices, group_size=group_size, degree=degree)
    _check_share(mixing=mixing)
    n_rows = n_vertices * degree // 2
    check_size(rows=n_rows, vertices=n_vertices)
    rng = _generator(random_state, "planted")
    n_groups = max(n_vertices // group_size, 1)
    source = np.resize(np.arange(n_vertices, dtype=np.int32), n_rows)
    # Group g is the vertices g, g + n_groups, ..., so any left over are spread evenly.
    group = source % n_groups
    size = (n_vertices - 1 - group) // n_groups + 1
    destination = rng.integers(size, dtype=np.int32) * n_groups + group
    outside = np.flatnonzero(rng.random(n_rows, np.float32) < mixing)
    destination[outside] = rng.integers(n_vertices, size=len(outside), dtype=np.int32)
    ids = rng.permutation(n_vertices).astype(np.int32)
    groups = np.empty(n_vertices, np.int32)
    groups[ids] = np.arange(n_vertices) % n_groups
    return Generated(_links(ids[source], ids[destination]), _truth(groups))


def rmat(scale: int, *, degree: int = 16, random_state: int = 0) -> pd.DataFrame:
    """Draw an edge table with hubs and no planted groups, on shuffled IDs below `2 ** scale`.

    This is Chakrabarti, Zhan and Faloutsos, "R-MAT: A Recursive Model for Graph Mining", with the
    Graph500 shares. Self-loops are left out, pairs repeat, and many IDs get no edge.

    Examples
    --------
    >>> list(rmat(10))
    ['source', 'destination']
    """
    _check_at_least(1, scale=scale, degree=degree)
    n_rows = 2**scale * degree // 2
    check_size(rows=n_rows, vertices=2**scale)
    rng = _generator(random_state, "rmat")
    quadrants = np.repeat(np.arange(4, dtype=np.int32), [57, 19, 19, 5])
    ends = np.zeros((2, n_rows), np.int32)
    for done in range(0, scale, 3):
        # One draw picks the quadrants of three levels, from a table of all 100^3 outcomes.
        levels = min(scale - done, 3)
        outcome = rng.integers(100**levels, size=n_rows, dtype=np.int32)
        for end, bit in zip(ends, (quadrants >> 1, quadrants & 1), strict=True):
            bits = np.zeros(1, np.uint8)
            for _ in range(levels):
                bits = np.add.outer(2 * bits, bit.astype(np.uint8)).ravel()
            end <<= levels
            end |= bits[outcome]
    return _links(*rng.permutation(2**scale).astype(np.int32)[ends])


def ring_of_cliques(n_cliques: int, clique_size: int) -> Generated:
    """Join cliques in a ring, each to the next by one edge.

    Examples
    --------
    >>> len(ring_of_cliques(30, 5).edges)
    330
    """
    _check_at_least(2, n_cliques=n_cliques, clique_size=clique_size)
    check_size(rows=n_cliques * (clique_size * (clique_size - 1) // 2 + 1))
    first = np.arange(n_cliques, dtype=np.int32) * clique_size
    lower, higher = np.array(np.triu_indices(clique_size, 1), np.int32)
    source = np.append(np.add.outer(first, lower), first + 1)
    destination = np.append(np.add.outer(first, higher), np.roll(first, -1))
    return Generated(_links(source, destination), _truth(np.arange(n_cliques).repeat(clique_size)))


def messages(
    n_vertices: int = 10_000, *, days: int = 3, mixing: float = 0.25, random_state: int = 0
) -> Generated:
    """Make a messaging log with text IDs, in which pairs write repeatedly and in both directions.

    Of the accounts, 92% are members of groups of 15 to 1,000, 3% form rings of 5 to 10 that write
    mostly to each other, and 5% are noise that writes to anyone. A share `mixing` of a member's
    contacts are random. One account in 25 first appears after day 1.

    Returns
    -------
    edges
        `source`, `destination`, `weight` (a count of messages) and `day` (from 1).
    truth
        `vertex`, `group` (-1 for noise) and `kind` ("member", "ring" or "noise"). A quiet account
        may have no row.

    Examples
    --------
    >>> edges, truth = messages(1000)
    >>> list(edges), list(truth)
    (['source', 'destination', 'weight', 'day'], ['vertex', 'group', 'kind'])
    """
    _check_at_least(200, n_vertices=n_vertices)
    _check_at_least(1, days=days)
    _check_share(mixing=mixing)
    check_size(rows=4 * n_vertices * days)
    rng = _generator(random_state, "messages")
    n_ring, n_noise = n_vertices * 3 // 100, n_vertices // 20
    n_members = n_vertices - n_ring - n_noise
    group_sizes = _sizes_summing_to(n_members, 15 / rng.uniform(0.015, 1, n_members // 15 + 1))
    ring_sizes = _sizes_summing_to(n_ring, rng.integers(5, 11, n_ring // 5 + 1))
    sizes = np.r_[group_sizes, ring_sizes, n_noise]
    group = np.arange(len(sizes)).repeat(sizes)
    kind = np.arange(3).repeat([n_members, n_ring, n_noise])

    mean_contacts = np.where(kind == 1, 8, rng.gamma(2, 2.5, n_vertices))
    writer = np.arange(n_vertices).repeat(1 + rng.poisson(mean_contacts))
    inside = rng.random(len(writer)) >= np.array([mixing, 0.05, 1])[kind[writer]]
    first = np.where(inside, (sizes.cumsum() - sizes)[group[writer]], 0)
    reader = first + rng.integers(np.where(inside, sizes[group[writer]], n_vertices))

    first_day = np.where(rng.random(n_vertices) < 0.04, rng.integers(days, size=n_vertices) + 1, 1)
    opens = np.maximum(first_day[writer], first_day[reader])
    active = [
        np.flatnonzero((rng.random(len(writer)) < 0.7) & (opens <= day) & (writer != reader))
        for day in range(1, days + 1)
    ]
    contact = np.concatenate([rng.permutation(contacts) for contacts in active])
    is_reply = rng.random(len(contact)) < 0.5
    numbers = pa.chunked_array([rng.permutation(n_vertices)]).cast(pa.string())
    ids = from_arrow(pc.binary_join_element_wise("user", numbers, "")).array
    edges = {
        "source": ids.take(np.where(is_reply, reader[contact], writer[contact])),
        "destination": ids.take(np.where(is_reply, writer[contact], reader[contact])),
        "weight": rng.geometric(np.where(inside[contact], 0.3, 0.5)),
        "day": np.arange(1, days + 1).repeat([len(contacts) for contacts in active]),
    }
    kinds = pd.Series(["member", "ring", "noise"]).array.take(kind)
    truth = {"vertex": ids, "group": np.where(kind == 2, -1, group), "kind": kinds}
    return Generated(pd.DataFrame(edges), pd.DataFrame(truth))


def _sizes_summing_to(total: int, draws: np.ndarray) -> np.ndarray:
    """Take sizes while they fit, and spread what is left over them."""
    sizes = draws.astype(np.int64)
    sizes = sizes[: max(int(np.searchsorted(sizes.cumsum(), total, "right")), 1)]
    share, rest = divmod(total - sizes.sum(), len(sizes))
    return sizes + share + (np.arange(len(sizes)) < rest)


def _generator(random_state: int, name: str) -> np.random.Generator:
    return np.random.default_rng(stream_key(random_state, name))


def _links(source: np.ndarray, destination: np.ndarray) -> pd.DataFrame:
    links = source != destination
    return pd.DataFrame({"source": source[links], "destination": destination[links]}, copy=False)


def _truth(groups: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"vertex": np.arange(len(groups), dtype=np.int32), "group": groups})


def _check_at_least(least: int, **counts: int) -> None:
    for name, count in counts.items():
        check_count(name, count, least)


def _check_share(mixing: float) -> None:
    if not 0 <= mixing <= 1:
        raise InputError(f"mixing is {mixing!r}; pass a share from 0 to 1")
