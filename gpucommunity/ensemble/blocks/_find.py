"""`Ensemble.blocks`."""

from collections.abc import Sequence

import numpy as np

from ...backend import Array, Device, progress_bar, stream_key
from ...errors import InputError
from ...options import check_count
from .._samples import Samples
from ._result import Blocks, cut_history
from ._search import Search, always_together
from ._tables import Tables

_BYTES_PER_LABEL = 40  # a transposed copy of the labels, and three sets of tables


def find_blocks(
    ensemble: Samples,
    *,
    n_blocks: int | None = None,
    together_in: Sequence[int] | None = None,
    random_state: int = 0,
    progress: bool | None = None,
) -> Blocks:
    """Find the groups of vertices that the samples' communities are assembled from.

    The blocks are those that tell most about the samples, by the mean reduced mutual information
    (Riolo and Newman, "Consistency of community structure in complex networks").

    Parameters
    ----------
    n_blocks
        Cut the merge history at this many blocks, and not at its peak.
    together_in
        Sample numbers, for the simple estimate: a block is then a set of vertices that share a
        community in every one of these samples.
    random_state
        Seeds the choice of the pairs of blocks that are compared.

    Returns
    -------
    Blocks
        `.vertices` has the columns `vertex` and `block` (0..q-1 by falling size), and `.curve`
        has `n_blocks` and `information`.

    Examples
    --------
    >>> from gpucommunity import Ensemble
    >>> thirds = np.array([[0, 0, 1], [0, 1, 1], [0, 1, 0]]).repeat(10, axis=1)
    >>> Ensemble.from_labels(thirds).blocks()
    <Blocks: 3 blocks of 30 vertices, with 0.434 nats of information a vertex>
    """
    partitions, device = ensemble.partitions, ensemble.device
    if n_blocks is not None:
        check_count("n_blocks", n_blocks, 1, ensemble.n_vertices)
    chosen = None if together_in is None else _sample_numbers(together_in, ensemble.n_samples)
    device.require_memory(_BYTES_PER_LABEL * partitions.size, "finding blocks", "use fewer samples")

    with progress_bar("Finding building blocks", None, progress) as advance:
        tables = Tables(partitions, device, stream_key(random_state, "blocks"), advance)
        search = Search(partitions, tables)
        if chosen is None:
            history = search.best_history()
            found = history.peak
        else:
            block_of = always_together(partitions, chosen, device)
            history, found = search.history_through(block_of), int(block_of.max()) + 1
    return cut_history(ensemble, history, int(n_blocks or found))


def good_blocks(partitions: Array, key: int, device: Device) -> Array:
    """Return each vertex's block, as `find_blocks` would for a large graph, but with no history."""
    return Search(partitions, Tables(partitions, device, key, lambda _: None)).good_blocks()


def _sample_numbers(samples: Sequence[int], n_samples: int) -> np.ndarray:
    if np.ndim(samples) != 1 or len(samples) == 0:
        raise InputError(f"together_in is {samples!r}; pass a list of one or more sample numbers")
    for sample in samples:
        check_count("a sample in together_in", sample, 0, n_samples - 1)
    return np.asarray(samples)
