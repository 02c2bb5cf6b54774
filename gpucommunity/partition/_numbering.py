"""The one way that partitions are numbered."""

from ..backend import Array, Device


def number_by_size(labels: Array, device: Device, n_labels: int | None = None) -> Array:
    """Renumber each partition (the last axis) 0..k-1 by falling size, then by first vertex.

    Equal partitions so get equal labels. The input is int32, from 0 to a few times the length.
    A bound on the labels, if known, saves a wait for the device.
    """
    xp = device.xp
    if labels.size == 0:
        return labels
    n_vertices, n_labels = labels.shape[-1], n_labels or int(labels.max()) + 1
    shape = labels.size // n_vertices, n_labels
    table = {
        "labels": device.asarray(labels),
        "n_partitions": shape[0],
        "n_vertices": n_vertices,
        "n_labels": n_labels,
    }
    blocks, keys = device.blocks(labels.size, steps=2), xp.full(shape, n_vertices, xp.int64)
    device.launch("measure_groups", blocks, key_halves=keys.view(xp.int32), **table)
    order, renumbered = xp.argsort(keys, axis=1), xp.empty(labels.shape, xp.int32)
    device.launch_stages(
        "renumber_groups",
        blocks,
        range(2),
        order=order,
        places=keys.view(xp.int32),  # which have served
        renumbered=renumbered,
        **table,
    )
    return renumbered
