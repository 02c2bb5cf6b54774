"""The co-assignment count that consensus, cores and the public tables are built on."""

from ..backend import WARP_LANES, Array, Device

_SAMPLES_PER_CACHE_LINE = 16


def count_together(partitions: Array, first: Array, second: Array, device: Device) -> Array:
    """Return, for each pair of vertex codes, how many partitions put both in one community."""
    xp = device.xp
    n_samples, n_vertices = partitions.shape
    counts = xp.zeros(len(first), xp.int32)

    def add_counts(batch: range) -> None:
        rows = slice(batch.start * _SAMPLES_PER_CACHE_LINE, batch.stop * _SAMPLES_PER_CACHE_LINE)
        by_vertex = xp.ascontiguousarray(partitions[rows].T)
        device.launch(
            "count_together",
            device.blocks(len(first), lanes=WARP_LANES, steps=by_vertex.shape[1] / 4),
            labels=by_vertex,
            n_samples=by_vertex.shape[1],
            first=first,
            second=second,
            n_pairs=len(first),
            counts=counts,
        )

    lines = -(-n_samples // _SAMPLES_PER_CACHE_LINE)
    for _ in device.in_batches(lines, 64 * n_vertices, add_counts, "counting co-assignments"):
        pass
    return counts
