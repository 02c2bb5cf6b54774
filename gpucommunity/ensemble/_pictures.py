"""`Ensemble.plot`: the tables behind each picture, cut down to what can be seen."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import report
from ..backend import Array, Frame, to_host
from ..errors import InputError
from ..graph import VertexIndex
from ..partition import number_by_size
from ._entropy import distinct_rows

if TYPE_CHECKING:
    from ._ensemble import Ensemble

_MOST_LABELS = 2_000_000
_FEWEST_SAMPLES = 8
_MOST_SEARCHED = 200  # vertices, by the slower consensus that needs no graph
_MATRIX_SIDE, _MATRIX_GROUPS, _MATRIX_SAMPLES = 300, 20, 1000
_SLICES, _MOST_SLICES = 4, 12


def plot(
    ensemble: "Ensemble", kind: str | None = None, *, ax: report.Axes = None, **options: Any
) -> report.Axes:
    """Draw a picture on `ax`, or on a new figure, and return the axes.

    Parameters
    ----------
    kind
        "network" (the default) and "communities" show the consensus and each vertex's confidence,
        and "confidence" its histogram. Past 2,000 vertices they show the best sample, unless given
        a `partition=`. "pies" compares a few `samples=`, given by row. "coassignment" is the heat
        map and "pairs" its histogram. "k" counts the communities. "monitor" takes the options of
        `monitor`. "traces" shows the chains of `sample_sbm`, by `of="score"` or `of="k"`.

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
        return lambda ax, partition=None: picture(_judged(ensemble, partition), *more, ax=ax)

    pictures: dict[str, report.Picture] = {
        "network": judged(report.plot_network, edges),
        "communities": judged(report.plot_communities, edges),
        "confidence": judged(report.plot_confidence),
        "pies": partial(_pies, ensemble),
        **matrix_pictures(ensemble, None),
        "k": partial(report.plot_k, ensemble.samples),
        "monitor": lambda ax, **chosen: report.plot_monitor(ensemble.monitor(**chosen), ax=ax),
    }
    if "chain" in ensemble.statistics:
        pictures["traces"] = partial(report.plot_traces, ensemble.samples)
    return report.draw(pictures, kind, ax, **options)


def matrix_pictures(ensemble: "Ensemble", block_of: Array | None) -> dict[str, report.Picture]:
    def draw(picture: Callable[..., report.Axes], ax: report.Axes) -> report.Axes:
        rows = _matrix_vertices(to_host(ensemble.partitions[0] if block_of is None else block_of))
        rows = ensemble.device.asarray(rows)
        part = _part(ensemble, _MATRIX_SAMPLES, rows)
        blocks = part.blocks(progress=False).block_of if block_of is None else block_of[rows]
        note = f"{len(rows):,} of {ensemble.n_vertices:,} vertices, from the largest groups."
        matrix, table = part.coassignment(dense=True), part.index.table({"block": blocks})
        return picture(matrix, table, note=note * (len(rows) < ensemble.n_vertices), ax=ax)

    return {
        "coassignment": partial(draw, report.plot_coassignment),
        "pairs": partial(draw, report.plot_pairs),
    }


def _matrix_vertices(groups: np.ndarray) -> np.ndarray:
    """Return every vertex, or an even choice from the largest groups."""
    if len(groups) <= _MATRIX_SIDE:
        return np.arange(len(groups))
    rows = np.flatnonzero(groups < _MATRIX_GROUPS)
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return np.sort(rows[_evenly(len(rows), _MATRIX_SIDE)])


def _evenly(count: int, most: int) -> np.ndarray:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _part(ensemble: "Ensemble", most_samples: int, vertices: Array | None = None) -> "Ensemble":
    """Return evenly spaced samples, of all vertices or of some."""
    from ._ensemble import Ensemble

    device, index = ensemble.device, ensemble.index
    rows = device.asarray(_evenly(ensemble.n_samples, most_samples))
    if vertices is None:
        return Ensemble(ensemble.partitions[rows], {}, index, ensemble.graph, device)
    labels = to_host(ensemble.partitions[rows[:, None], vertices])
    compact = np.array([np.unique(row, return_inverse=True)[1] for row in labels], np.int32)
    some = VertexIndex(index.ids_of(vertices), index.frames)
    return Ensemble(number_by_size(device.asarray(compact), device), {}, some, None, device)


def _judged(ensemble: "Ensemble", partition: Any) -> Frame:
    """Return the `confidence` table, from only some samples of a large ensemble."""
    affordable = max(_MOST_LABELS // ensemble.n_vertices, _FEWEST_SAMPLES)
    partition = _typical(ensemble) if partition is None else partition
    return _part(ensemble, affordable).confidence(partition)


def _typical(ensemble: "Ensemble") -> Frame:
    """Return the consensus or, where that would keep a picture waiting, one good sample."""
    if ensemble.n_vertices <= (_MOST_SEARCHED if ensemble.graph is None else report.MOST_VERTICES):
        return ensemble.consensus(progress=False).vertices
    if "score" in ensemble.statistics:
        return ensemble.best()
    return ensemble.index.table({"partition": ensemble.partitions[0]})


def _pies(
    ensemble: "Ensemble", *, ax: report.Axes, samples: Sequence[int] | None = None
) -> report.Axes:
    if samples is None:
        first, counts, _ = map(to_host, distinct_rows(ensemble.partitions, ensemble.device))
        commonest = first[counts >= np.sort(counts)[-_SLICES:][0]]
        samples = commonest[_evenly(len(commonest), _SLICES)].tolist()
    rows, n = np.asarray(samples), ensemble.n_samples
    is_list = rows.ndim == 1 and rows.dtype.kind in "iu" and 1 <= len(rows) <= _MOST_SLICES
    if not (is_list and rows.min() >= 0 and rows.max() < n):
        raise InputError(f"samples is {samples!r}; list 1 to {_MOST_SLICES} rows from 0 to {n - 1}")
    labels = ensemble.partitions[ensemble.device.asarray(rows)]
    vertices = _typical(ensemble)
    return report.plot_pies(vertices, labels, ensemble.sketch(), ax=ax)
