"""Warm-up: rounds of sweeps, between which chains that lag far behind restart from the leaders."""

from collections.abc import Callable

import numpy as np

from ..backend import Array, stream_key
from ._chains import Leg, Trace, advance
from ._model import Model
from ._schedule import Moves, plan_sweep, sweeps_per_round

_DRAWS_PER_ROUND = 5
_FEWEST_ROUNDS = 3
_MOST_ROUNDS = 24
_LAG_IN_DEVIATIONS = 4


class WarmUp:
    """Chains on their way to the posterior."""

    def __init__(
        self,
        model: Model,
        moves: Moves,
        labels: Array,
        random_state: int,
        tick: Callable[[float], None],
    ) -> None:
        self.model, self.moves, self.labels = model, moves, labels
        self.random_state, self.tick = random_state, tick
        self.sweeps = 0
        self.restarts = 0

    def run(self, length: int | None) -> None:
        """Take so many sweeps or, given None, as many as the score needs to level off."""
        if self.moves == "full":
            self._compete(length)
        # Chains that were copied need time to part, or they would agree for no good reason.
        remaining = self.sweeps // 2 if length is None else length - self.sweeps
        if remaining:
            self._advance(1, remaining, exact=True)

    def _compete(self, length: int | None) -> None:
        thin = sweeps_per_round(self.model) // _DRAWS_PER_ROUND
        n_rounds = _MOST_ROUNDS
        if length is not None:
            competing = 2 * length // 3 // _DRAWS_PER_ROUND
            thin = max(min(thin, competing // 4), competing // _MOST_ROUNDS, 1)
            n_rounds = competing // thin
        levels = []
        for done in range(n_rounds):
            trace = self._advance(_DRAWS_PER_ROUND, thin, exact=False)
            levels.append(np.median(trace.score))
            if done == 0:  # so far, a chain has only shed its start
                continue
            noise = max(float(np.median(np.diff(trace.score).std(axis=1))), 1)
            restarted = self._restart_laggards(trace, noise)
            # The score may also fall, as vertices that a start pinned down come loose.
            level = abs(levels[-1] - levels[done // 2]) < noise
            if length is None and done >= _FEWEST_ROUNDS - 1 and level and not restarted:
                break

    def _advance(self, n_draws: int, thin: int, *, exact: bool) -> Trace:
        key = stream_key(self.random_state, "sbm", "warm-up", self.sweeps)
        leg = Leg(key, plan_sweep(self.model, self.moves, self.labels, exact=exact), n_draws, thin)
        trace = advance(self.model, leg, self.labels, tick=self.tick)
        self.labels = trace.end
        self.sweeps += leg.n_sweeps
        return trace

    def _restart_laggards(self, trace: Trace, noise: float) -> int:
        level = trace.score[:, -2:].mean(axis=1)
        lags = level < level.max() - _LAG_IN_DEVIATIONS * noise
        laggards, leaders = np.flatnonzero(lags), np.flatnonzero(~lags)
        to_device = self.model.device.asarray
        self.labels[to_device(laggards)] = self.labels[to_device(np.resize(leaders, len(laggards)))]
        self.restarts += len(laggards)
        return len(laggards)
