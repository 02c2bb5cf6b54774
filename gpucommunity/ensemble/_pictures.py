"""`Ensemble.plot`: the tables behind each picture, cut down to what can be seen."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import report
from ..backend import Array, Frame, to_host
from ..errors import InputError
from ._confidence import confidence
from ._distinct import distinct_rows
from ._matrix_pictures import matrix_pictures
from ._monitor import monitor
from ._samples import Samples, evenly
from .blocks import find_blocks
from .consensus import find_consensus
from .modes import find_modes

_MOST_LABELS = 2_000_000
_FEWEST_SAMPLES = 8
_MOST_SEARCHED = 200  # vertices, by the slower consensus that needs no graph
_SLICES, _MOST_SLICES = 4, 12


def plot(
    ensemble: Samples,
    kind: str | None = None,
    *,
    ax: report.Axes = None,
    pos: Any = None,
    labels: Any = None,
    title: str | None = None,
    **options: Any,
) -> report.Axes:
    """Draw a picture on `ax`, or on a new figure, and return the axes.

    Parameters
    ----------
    kind
        "network" (the default) and "communities" show the consensus and each vertex's confidence,
        and "confidence" its histogram. Past 2,000 vertices they show the best sample, unless given
        a `partition=`. "pies" compares a few `samples=`, given by row. "coassignment" is the heat
        map and "pairs" its histogram. "k" counts the communities. "modes" and "monitor" take the
        options of those methods. "traces" shows the chains of `sample_sbm`, by `of="score"` or
        `of="k"`.
    pos, labels, title
        As for `Partition.plot`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from gpucommunity import Ensemble
    >>> ax = Ensemble.from_labels([[0, 0, 1], [0, 1, 2]]).plot("k", ax=Figure().add_subplot())
    >>> [float(bar.get_height()) for bar in ax.patches]
    [0.5, 0.5]
    """
    edges = ensemble.sketch()

    def judged(picture: report.Picture, *more: Any) -> report.Picture:
        return lambda partition=None, **look: picture(_judged(ensemble, partition), *more, **look)

    pictures: dict[str, report.Picture] = {
        "network": judged(report.plot_network, edges),
        "communities": judged(report.plot_communities, edges),
        "confidence": judged(report.plot_confidence),
        "pies": partial(_pies, ensemble),
        **matrix_pictures(ensemble, ensemble.partitions[0], _block_of),
        "k": partial(report.plot_k, ensemble.table()),
        "modes": lambda ax, **chosen: find_modes(ensemble, **chosen).plot(ax=ax),
        "monitor": lambda ax, **chosen: report.plot_monitor(monitor(ensemble, **chosen), ax=ax),
    }
    if "chain" in ensemble.statistics:
        pictures["traces"] = partial(report.plot_traces, ensemble.table())
    return report.draw(pictures, kind, ax, pos=pos, labels=labels, title=title, **options)


def _block_of(ensemble: Samples) -> Array:
    return find_blocks(ensemble, progress=False).block_of


def _judged(ensemble: Samples, partition: Any) -> Frame:
    """Return the `confidence` table, from only some samples of a large ensemble."""
    affordable = max(_MOST_LABELS // ensemble.n_vertices, _FEWEST_SAMPLES)
    partition = _typical(ensemble) if partition is None else partition
    return confidence(ensemble.thinned(affordable), partition)


def _typical(ensemble: Samples) -> Frame:
    """Return the consensus or, where that would keep a picture waiting, one good sample."""
    if ensemble.n_vertices <= (_MOST_SEARCHED if ensemble.graph is None else report.MOST_VERTICES):
        return find_consensus(ensemble, progress=False).vertices
    if "score" in ensemble.statistics:
        return ensemble.best()
    return ensemble.index.table({"partition": ensemble.partitions[0]})


def _pies(ensemble: Samples, *, samples: Sequence[int] | None = None, **look: Any) -> report.Axes:
    if samples is None:
        first, counts, _ = map(to_host, distinct_rows(ensemble.partitions, ensemble.device))
        commonest = first[counts >= np.sort(counts)[-_SLICES:][0]]
        samples = commonest[evenly(len(commonest), _SLICES)].tolist()
    rows, n = np.asarray(samples), ensemble.n_samples
    is_list = rows.ndim == 1 and rows.dtype.kind in "iu" and 1 <= len(rows) <= _MOST_SLICES
    if not (is_list and rows.min() >= 0 and rows.max() < n):
        raise InputError(f"samples is {samples!r}; list 1 to {_MOST_SLICES} rows from 0 to {n - 1}")
    labels = ensemble.index.to_rows(ensemble.partitions[ensemble.device.asarray(rows)])
    vertices = _typical(ensemble)
    return report.plot_pies(vertices, labels, ensemble.sketch(), **look)
