"""From one day's communities to the next: lasting numbers, events and new vertices."""

from ._lineage import EVENTS, NOBODY, Lineage, first_day, renumbered, trace
from ._predict import Predictor, fit_rates

__all__ = [
    "EVENTS",
    "NOBODY",
    "Lineage",
    "Predictor",
    "first_day",
    "fit_rates",
    "renumbered",
    "trace",
]
