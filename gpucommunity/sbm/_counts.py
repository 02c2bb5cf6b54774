"""Counting the groups of many partitions, and what needs no more than that (kernels/sbm/counts.cu).

These kernels spread over the whole grid, however few the partitions are.
"""

from typing import NamedTuple

import numpy as np

from ..backend import WARP_LANES, Array, sample_keys
from ..errors import InputError
from ..partition import number_by_size
from ._model import FIXED_ONE, Model

_MOST_SLOTS = 2**16
_ROUGH_SWEEPS = 8


class Counts(NamedTuple):
    """int32 tables with a row for each partition, and room in it for `capacity` groups."""

    sizes: Array
    degrees: Array
    links: Array
    capacity: int

    @staticmethod
    def bytes_each(model: Model, capacity: int) -> int:
        return 4 * capacity * (1 + model.ways * (1 + capacity))

    @staticmethod
    def of(model: Model, partitions: Array, capacity: int) -> "Counts":
        device, n_rows = model.device, len(partitions)
        if capacity > _MOST_SLOTS:
            raise InputError(
                f"the block model has outgrown {_MOST_SLOTS:,} groups; use a smaller graph, or a "
                "partition with fewer groups"
            )
        lengths = capacity, model.ways * capacity, model.ways * capacity**2
        needed = n_rows * Counts.bytes_each(model, capacity)
        device.require_memory(needed, f"a table of {capacity:,} groups", "free some memory")
        sizes, degrees, links = (device.xp.zeros((n_rows, each), np.int32) for each in lengths)
        counts = Counts(sizes, degrees, links, capacity)
        _launch_over_labels("count_groups", model, n_rows, labels=partitions, counts=counts)
        return counts


def score_of(model: Model, labels: Array) -> float:
    """Return the log posterior weight of a partition whose labels leave no group empty."""
    device, k = model.device, int(labels.max()) + 1
    counts, score = Counts.of(model, labels[None], k), device.xp.zeros(1, np.int64)
    blocks = device.blocks(k, lanes=WARP_LANES, steps=10 * k)
    device.launch("score_groups", blocks, model=model, counts=counts, score=score)
    return int(score[0]) / FIXED_ONE


def score_of_one_group(model: Model) -> float:
    return score_of(model, model.device.xp.zeros(model.n_vertices, np.int32))


def sweep_roughly(model: Model, labels: Array, key: int, first_chain: int) -> Array:
    """Take consecutive chains through a few inexact sweeps, in which all vertices move at once."""
    device, k = model.device, int(labels.max()) + 1
    for own_key in sample_keys(key, range(_ROUGH_SWEEPS)).tolist():
        start, labels = labels, device.xp.empty_like(labels)
        state = {"start": start, "counts": Counts.of(model, start, k), "end": labels}
        _launch_over_labels(
            "sweep_roughly", model, len(start), key=own_key, first_chain=first_chain, **state
        )
        device.synchronize()
    return number_by_size(labels, device, k)


def _launch_over_labels(kernel: str, model: Model, n_rows: int, /, **arguments: object) -> None:
    device, n = model.device, model.n_vertices
    blocks = device.blocks(n_rows * n, steps=model.sweep_cost / n)
    device.launch(kernel, blocks, model=model, n_partitions=n_rows, **arguments)
