"""The reduced mutual information of any two labellings."""

from typing import Any

import numpy as np

from ...backend import Array, Device, DeviceName, public_call, to_host
from ...errors import InputError
from ...options import check_choice
from ...partition import overlaps
from .._given_labels import read_labels
from ._score import Score


@public_call
def reduced_mutual_information(
    communities: Any, blocks: Any, *, device: DeviceName = "auto"
) -> float:
    """Return how much `blocks` tell about `communities`, in nats a vertex.

    This is the mutual information less the cost of describing the contingency table (Newman,
    Cantwell and Young, "Improved mutual information measure for clustering, classification, and
    community detection"). It is 0 for one block and for singletons, and can be negative.
    The tables are counted by the effective-columns estimate, which is not quite symmetric.

    Parameters
    ----------
    communities
        One label a vertex; or samples by vertices, for the mean over the samples.
    blocks
        One label a vertex, in the same order.

    Examples
    --------
    >>> halves = [0] * 10 + [1] * 10
    >>> round(reduced_mutual_information(halves, halves), 3)
    0.494
    >>> reduced_mutual_information(halves, range(20))
    0.0
    """
    check_choice("device", device, DeviceName)
    partitions, target = _as_rows("communities", communities, device)
    block_of, _ = _as_rows("blocks", blocks, target)
    if block_of.shape != (1, partitions.shape[1]):
        raise InputError(
            f"blocks has {block_of.size:,} labels and communities {partitions.shape[1]:,} "
            "vertices; pass one label a vertex"
        )
    score = Score(partitions, target)

    def count_cells(batch: range) -> np.ndarray:
        counts = overlaps(partitions[batch.start : batch.stop], block_of[0], target).size
        return to_host(target.bincount(counts, minlength=score.n_vertices + 1))

    batches = target.in_batches(len(partitions), 40 * score.n_vertices, count_cells, "a sample")
    cells_by_count = sum(histogram for _, histogram in batches)
    overlap = (cells_by_count * score.log_factorial).sum() / len(partitions)
    return score.information(overlap, to_host(target.bincount(block_of[0])))


def _as_rows(name: str, labels: Any, device: DeviceName | Device) -> tuple[Array, Device]:
    labels = labels.to_numpy() if hasattr(labels, "to_numpy") else labels
    try:
        rows = labels if np.ndim(labels) > 1 else np.atleast_2d(to_host(labels))
        partitions, _, target = read_labels(rows, None, device)
    except ValueError as error:
        raise InputError(
            f"{name} is empty, ragged or has missing values; pass one label a vertex"
        ) from error
    return partitions, target
