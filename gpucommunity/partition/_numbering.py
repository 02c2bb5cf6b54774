"""The one way that partitions are numbered."""

from ..backend import Array, Device, pair_keys


def number_by_size(labels: Array, device: Device) -> Array:
    """Renumber each partition (the last axis) 0..k-1 by falling size, then by first vertex.

    Equal partitions so get equal labels. The input is int32, from 0 to a few times the length.
    """
    xp = device.xp
    if labels.size == 0:
        return labels
    n_vertices, n_labels = labels.shape[-1], int(labels.max()) + 1
    rows = labels.reshape(-1, n_vertices)
    sizes = xp.zeros((len(rows), n_labels), xp.int32)
    first_vertex = xp.full_like(sizes, n_vertices)
    device.launch(
        "measure_groups",
        device.blocks(rows.size, steps=2),
        labels=rows,
        n_partitions=len(rows),
        n_vertices=n_vertices,
        n_labels=n_labels,
        sizes=sizes,
        first_vertex=first_vertex,
    )
    order = xp.argsort(pair_keys(-sizes, first_vertex), axis=1)
    rank = xp.argsort(order, axis=1).astype(xp.int32)
    return xp.take_along_axis(rank, rows, axis=1).reshape(labels.shape)
