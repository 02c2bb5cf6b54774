"""How firmly the samples keep each vertex in its community."""

from typing import TYPE_CHECKING, Any, NamedTuple

from ..backend import Array, Device, Frame, pair_keys, second_of
from ..errors import InputError
from ..modularity import spill_for
from ..partition import community_sizes, number_by_size, overlaps

if TYPE_CHECKING:
    from ._ensemble import Ensemble

NOWHERE = -1
_BYTES_PER_VOTE = 48


class Placement(NamedTuple):
    confidence: Array
    runner_up: Array


def confidence(ensemble: "Ensemble", partition: Any = None, *, random_state: int = 0) -> Frame:
    """Say how firmly the samples keep each vertex in its community.

    A sample keeps a vertex if it puts it with the largest part of its community, or in a group
    made mostly of its community. So neither merging nor splitting whole communities counts
    against a vertex. Otherwise the sample votes for the community that its group is mostly of.

    Parameters
    ----------
    partition
        The communities to judge: a result, or a table of `vertex` and `partition` (whole numbers
        from 0). The default is the consensus.

    Returns
    -------
    table
        `vertex`, `partition`, `confidence` (the share of samples that keep it, 0 to 1) and
        `runner_up` (the other community with the most votes, or -1).

    Examples
    --------
    >>> import pandas as pd
    >>> from gpucommunity import Ensemble
    >>> ensemble = Ensemble.from_labels([[0, 0, 0, 1, 1], [0, 0, 1, 1, 1]])
    >>> ensemble.confidence(pd.DataFrame({"vertex": range(5), "partition": [0, 0, 0, 1, 1]}))
       vertex  partition  confidence  runner_up
    0       0          0         1.0         -1
    1       1          0         1.0         -1
    2       2          0         0.5          1
    3       3          1         1.0         -1
    4       4          1         1.0         -1
    """
    device, xp = ensemble.device, ensemble.device.xp
    if partition is None:
        partition = ensemble.consensus(random_state=random_state)
    given = _given_partition(ensemble, partition)
    reference = number_by_size(xp.unique(given, return_inverse=True)[1].astype(xp.int32), device)
    found = placement(ensemble.partitions, reference, device)
    names = xp.full(int(reference.max()) + 2, NOWHERE, given.dtype)
    names[reference] = given
    return ensemble.index.table(
        {"partition": given, "confidence": found.confidence, "runner_up": names[found.runner_up]}
    )


def _given_partition(ensemble: "Ensemble", partition: Any) -> Array:
    device, table = ensemble.device, getattr(partition, "vertices", partition)
    if not {"vertex", "partition"} <= set(getattr(table, "columns", ())):
        raise InputError("partition must be a result, or a table of 'vertex' and 'partition'")
    frames = ensemble.index.frames
    column = frames.series(table["partition"])
    if column.dtype.kind not in "iu" or column.isna().any() or (column < 0).any():
        raise InputError("the column 'partition' must hold whole numbers from 0")
    codes = device.asarray(ensemble.index.codes_of(table["vertex"]))
    rows = device.xp.argsort(codes)[int((codes < 0).sum()) :]
    if len(rows) != ensemble.n_vertices or (codes[rows] != device.xp.arange(len(rows))).any():
        raise InputError("partition must list each of the ensemble's vertices once")
    return device.asarray(frames.array(column), device.xp.int64)[rows]


def placement(partitions: Array, reference: Array, device: Device) -> Placement:
    """Return each vertex's confidence and runner-up in a partition numbered from 0."""
    votes = aligned_votes(partitions, reference, device)
    runner_up, kept = commonest_votes(votes, reference, device)
    return Placement(kept / len(partitions), runner_up)


def aligned_votes(partitions: Array, reference: Array, device: Device) -> Array:
    """Return vertices by samples: the reference's community that each sample votes for, or -1."""
    n_samples, n_vertices = partitions.shape
    votes = device.xp.empty((n_vertices, n_samples), device.xp.int32)
    batches = device.in_batches(
        n_samples,
        _BYTES_PER_VOTE * n_vertices,
        lambda rows: _votes(partitions[rows.start : rows.stop], reference, device),
        "matching a sample",
    )
    for rows, cast in batches:
        votes[:, rows.start : rows.stop] = cast.T
    return votes


def _votes(partitions: Array, reference: Array, device: Device) -> Array:
    xp = device.xp
    cells = overlaps(partitions, reference, device)
    group_sizes = community_sizes(partitions, device)[cells.sample, cells.community]
    home_sizes = device.bincount(reference)[cells.reference]
    # A vertex that overlaps only with itself has no say, unless it is alone on both sides.
    telling = (cells.size > 1) | (group_sizes + home_sizes == 2)

    def mostly(group: Array, other: Array) -> Array:
        """Return samples by groups: the `other` that each overlaps most, the lowest of equals."""
        width = int(group.max()) + 1
        best = xp.zeros(len(partitions) * width, xp.int64)
        ranked = pair_keys(cells.size, second_of(~other))
        xp.maximum.at(best, cells.sample * width + group, ranked * telling)
        return ~best.astype(xp.int32).reshape(-1, width)

    source = xp.take_along_axis(mostly(cells.community, cells.reference), partitions, axis=1)
    destination = mostly(cells.reference, cells.community)[:, reference]
    return xp.where(destination == partitions, reference, source)


def commonest_votes(votes: Array, own: Array, device: Device) -> tuple[Array, Array]:
    """Return each vertex's commonest vote other than its `own`, and the votes for its own.

    `votes` is vertices by samples.
    """
    xp = device.xp
    n_vertices, n_samples = votes.shape
    n_communities = max(int(votes.max()) + 1, 1)
    commonest, n_own = xp.empty_like(own), xp.empty_like(own)
    device.launch(
        "count_votes",
        device.blocks(n_vertices, lanes=8, steps=n_samples),
        votes=votes,
        n_vertices=n_vertices,
        n_samples=n_samples,
        n_communities=n_communities,
        own=own,
        spill=spill_for(xp.full_like(own, n_samples), n_communities, device),
        commonest=commonest,
        n_own=n_own,
    )
    return commonest, n_own
