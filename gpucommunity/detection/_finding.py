"""What a method hands to `detect`, which makes the tables from it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..backend import Array
from ._hidden import Prediction
from ._runs import Evidence
from ._scales import Choice


@dataclass(frozen=True, eq=False)
class Level:
    labels: Array
    """Numbered by size."""
    choice: Choice
    gather: Callable[[], Evidence]

    @cached_property
    def evidence(self) -> Evidence:
        return self.gather()

    def with_labels(self, labels: Array) -> "Level":
        return replace(self, labels=labels)

    def as_given(self) -> "Level":
        """Return the level as one that the caller chose."""
        return replace(self, choice=replace(self.choice, reason="given"))


@dataclass(frozen=True)
class Finding:
    levels: list[Level]
    """Finest first. They need not nest yet."""
    chosen: int
    predict: Callable[[Array], Prediction]
    """Scores a level's runs on their hidden links."""
    fine_runs: Array
    """Partitions that were made without seeing the answer, for finding cores."""
    facts: dict[str, Any] = field(default_factory=dict)
    """For the summary."""
