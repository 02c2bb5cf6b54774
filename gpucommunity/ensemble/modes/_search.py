"""Finding the typical partitions of the modes, from a few hundred of the samples.

A tree of the samples proposes splits. One is taken if it shortens their description, as in Peixoto,
"Revealing consensus and dissensus between network partitions".
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ...backend import Array, running_starts, to_host
from .._errors import folds, share_and_error
from .._samples import Samples
from ._alignment import Fit, distance, fit

_PAIRS, _SAMPLES_FOR_PAIRS = 4096, 32
_MOST_SAMPLES, _FEWEST_SAMPLES, _MOST_LABELS = 256, 16, 2**23


class _Branch(NamedTuple):
    node: Any  # of SciPy's tree
    fit: Fit


def typical_partitions(
    ensemble: Samples, max_modes: int, min_difference: float, rng: np.random.Generator
) -> list[Array]:
    from scipy.cluster.hierarchy import linkage, to_tree

    device, (first, second) = ensemble.device, _mates(ensemble, rng)

    def together(rows: Array | slice) -> np.ndarray:
        partitions = ensemble.partitions[rows]
        return to_host(partitions[:, first] == partitions[:, second])

    # Samples that only repeat their chain would make a mode of every chain.
    share, error = share_and_error(
        (together(rows).sum(axis=0), rows.stop - rows.start) for rows in folds(ensemble)
    )
    noise = (error**2).sum()
    worth = (share * (1 - share)).sum() / noise + 1 if noise > 0 else math.inf
    affordable = np.clip(_MOST_LABELS // ensemble.n_vertices, _FEWEST_SAMPLES, _MOST_SAMPLES)
    most = min(worth, affordable) if "chain" in ensemble.statistics else affordable
    rows = device.asarray(_spread(ensemble.n_samples, round(most), rng))
    voters, marks = ensemble.partitions[rows], together(rows)
    if len(voters) == 1:
        return [voters[0]]

    def branch(node: Any) -> _Branch:
        members = np.array(node.pre_order())
        central = members[abs(marks[members] - marks[members].mean(axis=0)).sum(axis=1).argmin()]
        return _Branch(node, fit(voters[device.asarray(members)], voters[int(central)], device))

    def rivals(whole: _Branch) -> list[_Branch]:
        if whole.node.dist == 0:
            return []
        left, right = branch(whole.node.left), branch(whole.node.right)
        membership = math.log(whole.node.count * math.comb(whole.node.count, left.node.count))
        is_shorter = left.fit.length + right.fit.length + membership < whole.fit.length
        is_apart = distance(left.fit.typical, right.fit.typical, device) >= min_difference
        return [left, right] if is_shorter and is_apart else []

    waiting = [branch(to_tree(linkage(marks, "ward")))]
    modes: list[Array] = []
    while waiting:
        waiting.sort(key=lambda each: each.node.dist)
        widest = waiting.pop()
        parts = rivals(widest) if len(modes) + len(waiting) + 1 < max_modes else []
        waiting += parts
        modes += [] if parts else [widest.fit.typical]
    return modes


def _mates(ensemble: Samples, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draw pairs of vertices that some sample puts together. They tell samples apart unlabelled."""
    device, xp, ends = ensemble.device, ensemble.device.xp, []
    rows = _spread(ensemble.n_samples, _SAMPLES_FOR_PAIRS, rng)
    for row in rows.tolist():
        labels, count = ensemble.partitions[row], _PAIRS // len(rows)
        first = device.asarray(rng.integers(len(labels), size=count))
        sizes, own = device.bincount(labels), labels[first]
        place = device.asarray(rng.integers(2**62, size=count)) % sizes[own]
        by_community = xp.argsort(labels, kind="stable")
        ends.append((first, by_community[running_starts(sizes, device)[own] + place]))
    first, second = (xp.concatenate(parts) for parts in zip(*ends, strict=True))
    return first, second


def _spread(count: int, most: int, rng: np.random.Generator) -> np.ndarray:
    """Draw one number from each of up to `most` equal parts of those below `count`."""
    bounds = np.linspace(0, count, min(count, most) + 1).round().astype(np.int64)
    return rng.integers(bounds[:-1], bounds[1:])
