"""From one run's communities to the next: lasting numbers, events and new vertices."""

from ._changes import hold
from ._numbers import EVENTS, NOBODY, Lineage, first_run, renumbered
from ._past import Past, neighbourhoods
from ._predict import Predictor, fit_rates

__all__ = [
    "EVENTS",
    "NOBODY",
    "Lineage",
    "Past",
    "Predictor",
    "first_run",
    "fit_rates",
    "hold",
    "neighbourhoods",
    "renumbered",
]
