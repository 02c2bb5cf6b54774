"""How firmly the samples keep each vertex in its community."""

from typing import Any, NamedTuple

from ..backend import Array, Device, Frame
from ..modularity import spill_for
from ..partition import Contingency, number_by_size, read_partition
from ._samples import Samples
from .consensus import find_consensus

NOWHERE = -1
_BYTES_PER_VOTE = 48


class Placement(NamedTuple):
    confidence: Array
    runner_up: Array


def confidence(ensemble: Samples, partition: Any = None, *, random_state: int = 0) -> Frame:
    """Say how firmly the samples keep each vertex in its community.

    A sample keeps a vertex if it puts it with the largest part of its community, or in a group
    made mostly of its community. So neither merging nor splitting whole communities counts
    against a vertex. Otherwise the sample votes for the community that its group is mostly of.

    Parameters
    ----------
    partition
        The communities to judge, in any form that `score` takes. The default is the consensus.

    Returns
    -------
    table
        `vertex`, `partition`, `confidence` (the share of samples that keep it, 0 to 1) and
        `runner_up` (the other community with the most votes). No community is -1, or a gap if
        the labels are not whole numbers from 0.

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
    device, index = ensemble.device, ensemble.index
    if partition is None:
        partition = find_consensus(ensemble, random_state=random_state)
    given = read_partition(partition, index, device, "partition")
    reference = number_by_size(given.labels, device)
    found = placement(ensemble.partitions, reference, device)
    own_label = device.xp.full(int(reference.max()) + 2, NOWHERE, reference.dtype)
    own_label[reference] = given.labels
    return index.table(
        {
            "partition": given.named(given.labels, index),
            "confidence": found.confidence,
            "runner_up": given.named(own_label[found.runner_up], index),
        }
    )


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
        lambda rows: Contingency(partitions[rows.start : rows.stop], reference, device).votes(),
        "matching a sample",
    )
    for rows, cast in batches:
        votes[:, rows.start : rows.stop] = cast
    return votes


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
