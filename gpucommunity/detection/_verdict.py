"""Whether a graph has communities at all."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal, TypeAlias

from ..backend import Device, stream_key
from ..graph import Graph
from ._shuffle import shuffled

Verdict: TypeAlias = Literal["clear", "weak", "none"]

CLEAR_CONFIDENCE = 0.75
_STANDARD_DEVIATIONS = 3.5
_LEAST_EXCESS = 0.005
"""In a large graph even a lead too small to matter is many standard deviations."""
_FEWEST_SHUFFLES = 5
_SHUFFLED_EDGES = 200_000


@dataclass(frozen=True)
class Comparison:
    """A score of the graph beside the same score of degree-preserving shuffles of it."""

    observed: float
    shuffled_mean: float
    shuffled_deviation: float
    n_shuffles: int

    @property
    def beats_chance(self) -> bool:
        lead = self.observed - self.shuffled_mean
        return lead > max(_STANDARD_DEVIATIONS * self.shuffled_deviation, _LEAST_EXCESS)


def compare_with_shuffles(
    graph: Graph,
    observed: float,
    score: Callable[[Graph], float],
    most: int,
    key: int,
    device: Device,
) -> Comparison:
    """Score `most` shuffles, or fewer of a large graph, whose scores hardly vary."""
    count = min(max(_SHUFFLED_EDGES // graph.n_edges, _FEWEST_SHUFFLES), most)
    scores = [score(shuffled(graph, stream_key(key, number), device)) for number in range(count)]
    return Comparison(observed, fmean(scores), stdev(scores), count)


def verdict(has_structure: bool, mean_confidence: float) -> Verdict:
    if not has_structure:
        return "none"
    return "clear" if mean_confidence >= CLEAR_CONFIDENCE else "weak"
