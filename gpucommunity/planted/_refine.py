"""Improving a partition under the planted-partition model."""

from collections.abc import Callable

from ..backend import Array, stream_key
from ..ensemble import commonest_votes
from ..partition import number_by_size
from ._heat_bath import heat_bath
from ._merges import merge_alike
from ._model import Fit, Links

_SWEEPS_PER_FIT = 4
_FITS_BEFORE_MERGING = 2
_FEWEST_FITS, _MOST_FITS = 8, 24
_SETTLED_SHRINKAGE = 0.995
_VOTING_SWEEPS = 24


def refine(links: Links, labels: Array, *, merge: bool, key: int, tick: Callable[[], None]) -> Fit:
    """Alternate between fitting the rates and redrawing the vertices, until communities settle.

    Surplus communities dissolve or merge but none is born, so start from too many.
    """
    counts = []
    fit = _refit(links, labels)
    for step in range(_MOST_FITS):
        if (
            merge
            and step >= _FITS_BEFORE_MERGING
            and (merged := merge_alike(fit)) is not fit.labels
        ):
            fit = _refit(links, merged)
        *_, last = heat_bath(fit, _SWEEPS_PER_FIT, stream_key(key, step))
        fit = _refit(links, last.state)
        counts.append(fit.n_linked)
        tick()
        if len(counts) >= _FEWEST_FITS and counts[-1] >= _SETTLED_SHRINKAGE * counts[-4]:
            break
    return _refit(links, _likeliest(fit, stream_key(key, "votes")))


def _refit(links: Links, labels: Array) -> Fit:
    return Fit(links, number_by_size(labels, links.device))


def _likeliest(fit: Fit, key: int) -> Array:
    """Return the community that each vertex is in most often."""
    device, xp = fit.links.device, fit.links.device.xp
    votes = xp.empty((len(fit.labels), _VOTING_SWEEPS), xp.int32)
    for number, sweep in enumerate(heat_bath(fit, _VOTING_SWEEPS, key)):
        votes[:, number] = sweep.state
    return commonest_votes(votes, xp.full_like(fit.labels, -1), device)[0]
