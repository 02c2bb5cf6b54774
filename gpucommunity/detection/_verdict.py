"""Whether communities predict links that they have not seen, and whether they repeat."""

from typing import Literal, TypeAlias

from ._hidden import Prediction

Verdict: TypeAlias = Literal["clear", "weak", "none"]

_LEAST_Z = 2.5
_LEAST_EXCESS = 0.005
"""In a large graph even a lead too small to matter is many standard errors."""
_CLEAR_STABILITY = 0.77


def verdict(is_division: bool, prediction: Prediction, stability: float) -> Verdict:
    if not is_division or prediction.z < _LEAST_Z or prediction.excess < _LEAST_EXCESS:
        return "none"
    return "clear" if stability >= _CLEAR_STABILITY else "weak"
