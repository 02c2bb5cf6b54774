"""From one run's communities to the next: lasting numbers, events and new vertices."""

from ._carrying import Carried, after_silence, carry
from ._numbers import EVENTS, jaccard, renumbered
from ._past import STILL_THE_SAME, Past, end_to_end, neighbourhoods
from ._predict import Predictor, fit_rates

__all__ = [
    "EVENTS",
    "STILL_THE_SAME",
    "Carried",
    "Past",
    "Predictor",
    "after_silence",
    "carry",
    "end_to_end",
    "fit_rates",
    "jaccard",
    "neighbourhoods",
    "renumbered",
]
