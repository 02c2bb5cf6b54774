"""What a method hands to `detect`, which makes the tables from it."""

from dataclasses import dataclass, field
from typing import Any

from ..backend import Array


@dataclass(frozen=True)
class Finding:
    labels: Array
    """The answer, numbered by size."""
    samples: Array
    """Plausible partitions to judge it by, numbered by size."""
    independent_samples: Array
    """Partitions that were made without seeing the answer, for finding cores."""
    has_structure: bool
    facts: dict[str, Any] = field(default_factory=dict)
    """For the summary."""
