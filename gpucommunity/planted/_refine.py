"""Improving partitions under the planted-partition model.

Surplus communities dissolve or merge but none is born, so start from too many.
"""

from collections.abc import Callable

from ..backend import Array, sample_keys, stream_key
from ..ensemble import commonest_votes
from ..partition import number_by_size
from ._heat_bath import heat_bath
from ._merges import merge_alike
from ._model import Fit

_SWEEPS_PER_FIT, _SWEEPS_PER_BRIEF_FIT = 4, 3
_FEWEST_FITS = 6
_SETTLED_SHRINKAGE = 0.995
_MOST_VOTES, _ARCS_TO_VOTE_ON = 200, 10**6


def likeliest_partition(
    fit: Fit, key: int, tick: Callable[[], None], *, most_fits: int, n_votes: int, merge: bool
) -> Fit:
    """Improve one run until its communities settle, and put each vertex where it is most often."""
    device, xp, counts = fit.links.device, fit.links.device.xp, []
    for step in range(most_fits):
        fit = _step(fit, key, range(1), step, _SWEEPS_PER_FIT, merge=merge and step >= 2)
        counts.append(fit.whole.n_communities[0])
        tick()
        if len(counts) >= _FEWEST_FITS and counts[-1] >= _SETTLED_SHRINKAGE * counts[-4]:
            break
    n_votes = min(max(_ARCS_TO_VOTE_ON // len(fit.links.marks), n_votes), _MOST_VOTES)
    votes = xp.empty((fit.links.n_vertices, n_votes), xp.int32)
    heat_bath(fit, sample_keys(stream_key(key, "votes"), range(1)), n_votes, states=votes)
    labels, _ = commonest_votes(votes, xp.full(len(votes), -1, xp.int32), device)
    return fit.refitted(labels[None])


def draws_from(
    fit: Fit, key: int, runs: range, n_fits: int, n_draws: int, *, merge: bool
) -> tuple[Array, Array]:
    """Improve each run briefly. Return where it ends, and draws as runs by draws by vertices."""
    device, xp = fit.links.device, fit.links.device.xp
    for step in range(n_fits):
        fit = _step(
            fit, key, runs, step, _SWEEPS_PER_BRIEF_FIT, merge=merge and step >= min(n_fits - 1, 1)
        )
    samples = xp.empty((fit.n_runs, n_draws, fit.links.n_vertices), xp.int32)
    ends = heat_bath(
        fit, sample_keys(stream_key(key, "draws"), runs), n_draws, n_cold=1, samples=samples
    )
    return number_by_size(ends, device, fit.width), number_by_size(samples, device, fit.width)


def _step(fit: Fit, key: int, runs: range, step: int, n_sweeps: int, *, merge: bool) -> Fit:
    fit = merge_alike(fit) if merge else fit
    return fit.refitted(heat_bath(fit, sample_keys(stream_key(key, step), runs), n_sweeps))
