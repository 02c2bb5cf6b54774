"""The pictures of co-assignment, of as many vertices and samples as can be seen."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .. import report
from ..backend import Array, to_host
from ._coassignment import coassignment
from ._samples import Samples, evenly

_MATRIX_SIDE, _MATRIX_GROUPS, _MATRIX_SAMPLES = 300, 20, 1000


def matrix_pictures(
    ensemble: Samples, groups: Array, regroup: Callable[[Samples], Array] | None = None
) -> dict[str, report.Picture]:
    """Show vertices of the largest `groups`, in those groups or the ones that `regroup` finds."""

    def draw(picture: Callable[..., report.Axes], ax: report.Axes) -> report.Axes:
        rows = ensemble.device.asarray(_matrix_vertices(to_host(groups)))
        part = ensemble.thinned(_MATRIX_SAMPLES).among(rows)
        table = part.index.table({"block": regroup(part) if regroup else groups[rows]})
        note = f"{len(rows):,} of {ensemble.n_vertices:,} vertices, from the largest groups."
        note *= len(rows) < ensemble.n_vertices
        return picture(coassignment(part, dense=True), table, note=note, ax=ax)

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
    return np.sort(rows[evenly(len(rows), _MATRIX_SIDE)])
