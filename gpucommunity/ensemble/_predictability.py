"""Per-vertex entropies and the limits that they set to prediction, after Song, Qu, Blumm and
Barabási, "Limits of Predictability in Human Mobility"."""

from functools import partial
from typing import Literal, NamedTuple

from ..backend import (
    BLOCK_LANES,
    Array,
    Device,
    Frame,
    pair_keys,
    progress_bar,
    sum_counts,
    sum_runs,
)
from ..errors import InputError
from ..options import check_count
from ._communities import Communities
from ._lists import Lists
from ._samples import Samples

_WORDS_PER_VISIT = 24  # as in kernels/ensemble/visits.cu
_BISECTIONS = 50


class Visits(NamedTuple):
    """Where a batch of vertices went."""

    starts: Array
    shares: Array
    """Of each vertex's distinct places, in runs that begin at `starts`."""
    sequences: Array
    """A row a vertex: its first `lengths` places in order."""
    lengths: Array


def predictability(
    ensemble: Samples,
    *,
    places: Literal["sets", "mates"] = "sets",
    max_visits: int = 10_000,
    progress: bool | None = None,
) -> Frame:
    """Return each vertex's three entropies, in bits, and how well it could at best be predicted.

    Parameters
    ----------
    places
        What a vertex visits in a sample. "sets": its community, as a set of members, so that a
        vertex of a stable community is wholly predictable. "mates": each other member of its
        community, the most frequent mate first.
    max_visits
        The real entropy is estimated from this many first visits of each vertex.

    Returns
    -------
    table
        `vertex`; `places`, how many distinct ones it visits; `entropy_random`, their log;
        `entropy_uncorrelated`, from their shares; `entropy_real`, a Lempel-Ziv estimate that also
        reads their order, capped at the uncorrelated one; and for each entropy its limit by
        Fano's inequality, from 1 / `places` to 1: `predictability_random`,
        `predictability_uncorrelated` and `predictability_real`.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> table = Ensemble.from_labels([[0, 0, 1]] * 3 + [[0, 1, 2]]).predictability()
    >>> table[["vertex", "places", "predictability_uncorrelated"]].round(3)
       vertex  places  predictability_uncorrelated
    0       0       2                         0.75
    1       1       2                         0.75
    2       2       1                         1.00
    """
    if places not in ("sets", "mates"):
        raise InputError(f"places is {places!r}; pass 'sets' or 'mates'")
    check_count("max_visits", max_visits, most=10**7)
    device, xp, n_vertices = ensemble.device, ensemble.device.xp, ensemble.n_vertices
    communities = Communities(ensemble.partitions, device)
    if places == "sets":
        room = min(max_visits, ensemble.n_samples)
        visit, table_bytes = _visit_sets, 32 * len(communities.distinct.first)
    else:
        room = min(max_visits, ensemble.n_samples * int(communities.sizes.max()))
        visit, table_bytes = _visit_mates, 32 * n_vertices
    visit_batch = partial(visit, communities, room)
    batches = device.in_batches(
        n_vertices,
        table_bytes + 4 * (_WORDS_PER_VISIT + 8) * room,
        lambda vertices: _entropies(visit_batch(vertices), device),
        "following one vertex",
    )
    found = xp.empty((3, n_vertices))
    with progress_bar("Predictability", n_vertices, progress) as advance:
        for vertices, columns in batches:
            found[:, vertices.start : vertices.stop] = columns
            advance(len(vertices))
    n_places, uncorrelated, real = found
    bits = {"random": xp.log2(xp.maximum(n_places, 1)), "uncorrelated": uncorrelated, "real": real}
    return ensemble.index.table(
        {"places": n_places.astype(xp.int64)}
        | {f"entropy_{name}": bits[name] for name in bits}
        | {f"predictability_{name}": _fano_limit(bits[name], n_places, device) for name in bits}
    )


def _visit_sets(communities: Communities, room: int, vertices: range) -> Visits:
    xp, lists = communities.device.xp, communities.of_vertex
    starts = lists.starts[vertices.start : vertices.stop + 1]
    counts = communities.counts[lists.items[int(starts[0]) : int(starts[-1])]]
    first_place = communities.first_place[communities.distinct.kind_of_row[:room]]
    labels = communities.partitions[:room, vertices.start : vertices.stop]
    sequences = xp.ascontiguousarray(communities.at_place[labels.T + first_place])
    lengths = xp.full(len(vertices), room, xp.int64)
    return Visits(starts - starts[0], counts / communities.n_samples, sequences, lengths)


def _visit_mates(communities: Communities, room: int, vertices: range) -> Visits:
    device, xp, n_rows = communities.device, communities.device.xp, len(vertices)
    batch = {"first_vertex": vertices.start, "n_rows": n_rows, "n_vertices": communities.n_vertices}
    together = xp.zeros((n_rows, communities.n_vertices), xp.int32)
    device.launch(
        "count_mates",
        device.blocks(n_rows, lanes=BLOCK_LANES, steps=room + communities.n_vertices),
        of_vertex=communities.of_vertex,
        members=communities.members,
        counts=communities.counts.astype(xp.int32),
        together=together,
        **batch,
    )
    rows, mates = xp.nonzero(together)
    counts = together[rows, mates]
    order = xp.argsort(pair_keys(rows, 0) - counts, kind="stable")
    starts = xp.searchsorted(rows, xp.arange(n_rows + 1))
    sequences, lengths = xp.empty((n_rows, room), xp.int32), xp.empty(n_rows, xp.int64)
    device.launch(
        "visit_mates",
        device.blocks(n_rows, steps=4 * room),
        mates=Lists(starts, mates[order].astype(xp.int32)),
        labels=communities.partitions,
        n_samples=communities.n_samples,
        room=room,
        places=sequences,
        lengths=lengths,
        **batch,
    )
    return Visits(starts, counts / sum_counts(counts, starts, device)[rows], sequences, lengths)


def _entropies(visits: Visits, device: Device) -> Array:
    """Return three rows: the number of places, and the uncorrelated and real entropies."""
    xp, (n_rows, room) = device.xp, visits.sequences.shape
    uncorrelated = sum_runs(visits.shares * xp.log2(1 / visits.shares), visits.starts, device)
    novel_runs = xp.empty(n_rows, xp.int64)
    device.launch(
        "sum_novel_runs",
        device.blocks(n_rows, steps=20 * room),
        places=visits.sequences,
        lengths=visits.lengths,
        n_rows=n_rows,
        room=room,
        memory=xp.empty((n_rows, room * _WORDS_PER_VISIT), xp.int32),
        sums=novel_runs,
    )
    real = visits.lengths * xp.log2(xp.maximum(visits.lengths, 1)) / xp.maximum(novel_runs, 1)
    return xp.stack([xp.diff(visits.starts), uncorrelated, xp.minimum(real, uncorrelated)])


def _fano_limit(bits: Array, n_places: Array, device: Device) -> Array:
    """Solve bits = h(p) + (1 - p) log2(places - 1), with h the binary entropy, by bisection."""
    xp = device.xp
    n_places = xp.maximum(n_places, 2)
    misses = xp.log2(n_places - 1)
    low, high = 1 / n_places, xp.ones_like(bits)
    for _ in range(_BISECTIONS):
        p = (low + high) / 2
        too_low = (1 - p) * (misses - xp.log2(1 - p)) - p * xp.log2(p) > bits
        low, high = xp.where(too_low, p, low), xp.where(too_low, high, p)
    # The curve is flat at its top, where rounding would move the root far.
    return xp.where(bits > xp.log2(n_places) - 1e-12, 1 / n_places, high)
