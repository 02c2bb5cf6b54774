"""The planted-partition model: fitting it, and improving a partition under it."""

from ._heat_bath import heat_bath
from ._model import EVIDENCE_UNIT, STRONG_EVIDENCE, Fit, Links
from ._refine import refine

__all__ = ["EVIDENCE_UNIT", "STRONG_EVIDENCE", "Fit", "Links", "heat_bath", "refine"]
