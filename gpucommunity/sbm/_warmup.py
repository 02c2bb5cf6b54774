"""Warm-up: each chain races its own starts, and runs on from the best until the score is level."""

from collections.abc import Callable

import numpy as np

from ..backend import Array, stream_key
from ._chains import Leg, Sweep, Trace, advance
from ._counts import score_of_one_group
from ._model import Model
from ._schedule import Moves, plan_sweep, sweeps_per_round

_CHECKS_PER_ROUND = 5
_FEWEST_ROUNDS = 3
_MOST_ROUNDS = 20
_SWEEPS_PAST_THE_TURN = 100
_NEGLIGIBLE_A_VERTEX = 1e-4


class WarmUp:
    """Chains on their way to the posterior. No chain ever takes another's partition."""

    def __init__(
        self,
        model: Model,
        moves: Moves,
        starts: list[Array],
        random_state: int,
        tick: Callable[[float], None],
    ) -> None:
        self.model, self.moves, self.random_state, self.tick = model, moves, random_state, tick
        self.n_chains, self.labels = len(starts[0]), model.device.xp.concatenate(starts)
        self.sweeps = 0
        self._last: Trace | None = None

    @staticmethod
    def longest(model: Model) -> int:
        """Return the most sweeps that a warm-up takes if its length is not given."""
        return _MOST_ROUNDS * sweeps_per_round(model) * 4 // 3

    def run(self, length: int | None) -> None:
        """Take so many sweeps or, given None, as many as the score needs to level off."""
        if self.moves == "full":
            self._run_inexactly(None if length is None else 3 * length // 4)
        # What inexact moves did has to be forgotten.
        if remaining := self.sweeps // 3 if length is None else length - self.sweeps:
            self._advance(self.sweep(), 1, remaining)

    def sweep(self, *, exact: bool = True) -> Sweep:
        """Return the moves that suit the chains as they now are."""
        return plan_sweep(self.model, self.moves, self.labels, self._last, exact=exact)

    def _run_inexactly(self, length: int | None) -> None:
        thin, n_rounds = sweeps_per_round(self.model) // _CHECKS_PER_ROUND, _MOST_ROUNDS
        if length is not None:
            checked = length // _CHECKS_PER_ROUND
            thin = max(min(thin, checked // (2 * _FEWEST_ROUNDS)), checked // _MOST_ROUNDS, 1)
            n_rounds = checked // thin
        levels, scores = [], np.zeros((len(self.labels), 1))  # without a race, the first start wins
        for done in range(n_rounds):
            scores = self._advance(self.sweep(exact=False), _CHECKS_PER_ROUND, thin).score
            levels.append(scores.mean(axis=1).reshape(-1, self.n_chains).max(axis=0))
            may_stop = done >= _FEWEST_ROUNDS - 1
            if may_stop or self.sweeps >= _SWEEPS_PAST_THE_TURN:
                scores = self._keep_winners(scores)
            rises = levels[-1] - levels[done // 2]
            if may_stop and length is None and self._is_done(scores, rises):
                break
        self._keep_winners(scores)

    def _is_done(self, scores: np.ndarray, rises: np.ndarray) -> bool:
        """Whether the last half of the rounds changed the score by less than its own noise.

        The score may first fall, as vertices that a start pinned down come loose. Chains that are
        far apart may only be at that turn, so they are not believed as soon.
        """
        negligible = max(_NEGLIGIBLE_A_VERTEX * self.model.n_vertices, 1)
        noise = max(float(np.median(np.diff(scores).std(axis=1))), negligible)
        low, high = np.quantile(scores.mean(axis=1), [0.25, 0.75])
        is_credible = high - low < noise or self.sweeps >= _SWEEPS_PAST_THE_TURN
        return is_credible and abs(np.median(rises)) < noise

    def _advance(self, sweep: Sweep, n_checks: int, thin: int) -> Trace:
        key = stream_key(self.random_state, "sbm", "warm-up", self.sweeps)
        leg = Leg(key, sweep, n_checks, thin)
        self._last = advance(self.model, leg, self.labels, tick=self.tick)
        self.labels = self._last.end
        self.sweeps += leg.n_sweeps
        return self._last

    def _keep_winners(self, scores: np.ndarray) -> np.ndarray:
        """End each chain's race, if it is still on, and return the winners' scores."""
        if len(scores) == self.n_chains:
            return scores
        # Faint groups can hold most of the posterior and yet score below one group, as so many
        # partitions share their weight. So a later start wins only by clearly beating that too.
        floor = score_of_one_group(self.model) + 1
        reached = np.maximum(scores[:, -2:].mean(axis=1), floor)
        winner = reached.reshape(-1, self.n_chains).argmax(axis=0)
        rows = winner * self.n_chains + np.arange(self.n_chains)
        self.labels = self.labels[self.model.device.asarray(rows)]
        return scores[rows]
