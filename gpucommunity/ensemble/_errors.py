"""Standard errors of shares of the samples, taken between chains that are independent."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from ..backend import Array, run_starts, to_host
from ._samples import Samples, evenly

_MOST_FOLDS = 128  # each of which takes a pass over all that is counted
_MOST_RUNS_OF_VALUES = 4096


def independent_runs(ensemble: Samples) -> np.ndarray:
    """Return where each independent run of samples starts, and then the number of samples."""
    if ensemble.are_related:
        return np.array([0, ensemble.n_samples])
    if "chain" not in ensemble.statistics:
        return np.arange(ensemble.n_samples + 1)
    return to_host(run_starts(ensemble.statistics["chain"], ensemble.device))


def folds(ensemble: Samples) -> list[slice]:
    """Return the independent runs, joined where they are more than an error needs."""
    starts = _at_most(_MOST_FOLDS, independent_runs(ensemble))
    return [slice(*ends) for ends in pairwise(starts.tolist())]


def share_and_error(parts: Iterable[tuple[Array, int]]) -> tuple[Array, Array]:
    """Return shares and their errors, from the counts in independent runs and the runs' lengths.

    One run gives no error, but NaN.
    """
    total = squares = products = 0
    lengths = []
    for counts, length in parts:
        counts = counts.astype(np.float64)
        total, squares, products = total + counts, squares + counts**2, products + counts * length
        lengths.append(length)
    n_runs, n_samples, squared_lengths = len(lengths), sum(lengths), sum(n * n for n in lengths)
    share: Array = total / n_samples
    scatter = np.maximum(squares - share * (2 * products - share * squared_lengths), 0)
    return share, np.sqrt(scatter * (n_runs / (n_runs - 1) if n_runs > 1 else np.nan)) / n_samples


def shares_of_values(values: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the share and error of each number from 0, given one a sample and the runs' starts."""
    n_values = int(values.max()) + 1
    runs = np.split(values, _at_most(_MOST_RUNS_OF_VALUES, starts)[1:-1])
    return share_and_error((np.bincount(run, minlength=n_values), len(run)) for run in runs)


def _at_most(count: int, starts: np.ndarray) -> np.ndarray:
    return starts[evenly(len(starts), count + 1)]
