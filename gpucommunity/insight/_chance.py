"""How likely a group drawn at random is to be as extreme as one that was found.

Both functions return logarithms, and hold for any size of group and however far into the tail.
"""

import numpy as np
import pandas as pd

_TILTS = 2.0 ** np.arange(-10, 10, 0.125)
"""Per standard deviation. Each gives a true bound, and the best of these is near the best."""
_GROUPS_AT_ONCE = 1024


def log_chance_of_count(
    count: np.ndarray, size: np.ndarray, total: np.ndarray, population: int, n_tests: int
) -> np.ndarray:
    """Return the chance of `count` or more of `total` marked vertices, in a group of `size`.

    This is Fisher's exact test. Where one term of the tail exceeds 1 / n_tests, or the tail is too
    small for a float, that term stands for it.
    """
    from scipy.stats import hypergeom

    cases = pd.DataFrame({"count": count, "size": size, "total": total}).groupby(
        ["count", "size", "total"]
    )
    count, size, total = cases.size().index.to_frame().to_numpy(np.int64).reshape(-1, 3).T
    is_high = count * population > size * total
    log_chance = np.where(is_high, hypergeom.logpmf(count, population, total, size), 0.0)
    rare = np.flatnonzero((log_chance < -np.log(n_tests)) & (log_chance > -700))
    log_chance[rare] = np.log(hypergeom.sf(count[rare] - 1, population, total[rare], size[rare]))
    return log_chance[cases.ngroup()]


def log_chance_of_sum(sums: np.ndarray, size: np.ndarray, histogram: np.ndarray) -> np.ndarray:
    """Return a bound on the chance of such a sum of scores or one further out, on that side.

    `histogram` counts the vertices with each score. Chernoff's bound also holds for drawing
    without replacement (Hoeffding, "Probability Inequalities for Sums of Bounded Random
    Variables"). A normal approximation fails in small groups where most values tie.
    """
    scores, population = np.flatnonzero(histogram), histogram.sum()
    shares = histogram[scores] / population
    if len(scores) == 1:
        return np.zeros(len(sums))
    mean = shares @ scores
    spread = np.sqrt(shares @ (scores - mean) ** 2)
    excess = (sums - size * mean) / spread
    # The rest are as extreme the other way, and the bound is closer for the fewer.
    is_most = 2 * size > population
    excess, size = np.where(is_most, -excess, excess), np.where(is_most, population - size, size)
    tilts = np.concatenate([_TILTS, -_TILTS])
    # The logarithm of the mean of exp(tilt * score). Tiny terms are raised, as they are slow.
    standard = (scores - mean) / spread
    largest = np.maximum(tilts * standard[0], tilts * standard[-1])
    terms = np.outer(tilts, standard)
    terms -= largest[:, None]
    growth = largest + np.log(np.exp(np.maximum(terms, -50, out=terms), out=terms) @ shares)
    blocks = (slice(at, at + _GROUPS_AT_ONCE) for at in range(0, len(sums), _GROUPS_AT_ONCE))
    bounds = (np.outer(size[at], growth) - np.outer(excess[at], tilts) for at in blocks)
    return np.concatenate([block.min(axis=1, initial=0.0) for block in bounds])
