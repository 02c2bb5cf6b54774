"""Suggesting merges and moves where there are too many to try them all."""

from dataclasses import dataclass

import numpy as np

from ...backend import Array, first_of, least_in_runs, pair_keys, run_starts, second_of, sum_counts
from .._coassignment import count_together
from .._communities import Communities

_DRAWS = 6
_TARGETS_EACH = 2


@dataclass(frozen=True)
class Mates:
    """Draws vertices' mates anew for each round, so that no vertex is overlooked for long."""

    communities: Communities
    rng: np.random.Generator

    def nominate(self, voters: Array, labels: Array) -> tuple[Array, Array]:
        """Return each voter with the few other groups that hold most of its vertices' mates.

        `voters` gives each vertex's voter: its group, or itself.
        """
        device, xp = self.communities.device, self.communities.device.xp
        first, second = self._draw()
        across = xp.flatnonzero(labels.take(first) != labels.take(second))
        first, second = first[across], second[across]
        together = count_together(self.communities.partitions, first, second, device)
        # One number holds a voter, its target and the count, so that a plain sort gathers them.
        n_targets, n_counts = len(labels), self.communities.n_samples + 1
        ballots = xp.concatenate(
            [
                (voters.take(one) * n_targets + labels.take(other)) * n_counts + together
                for one, other in ((first, second), (second, first))
            ]
        )
        ballots.sort()
        choices = ballots // n_counts
        starts = run_starts(choices, device)
        # Squared, so that chance mates count little.
        votes = sum_counts((ballots - choices * n_counts) ** 2, starts, device)
        choices, ranks = choices[starts[:-1]], -votes.astype(xp.float64)
        voters = choices // n_targets
        for _ in range(_TARGETS_EACH):
            ranks[least_in_runs(voters, ranks, device)] = np.inf
        top = xp.flatnonzero(ranks == np.inf)
        return voters[top], choices[top] % n_targets

    def _draw(self) -> tuple[Array, Array]:
        """Return pairs of vertices that share a community in one of a few samples."""
        partitions, device = self.communities.partitions, self.communities.device
        xp, (n_samples, n_vertices) = device.xp, partitions.shape
        shuffled = device.asarray(self.rng.permutation(n_vertices), np.int32)
        drawn = partitions[device.asarray(self.rng.integers(n_samples, size=_DRAWS))]
        labels = drawn.take(shuffled, axis=1)
        lined_up = xp.sort(pair_keys(labels, xp.arange(n_vertices)), axis=1)
        together = xp.diff(first_of(lined_up), axis=1) == 0
        vertices = shuffled.take(second_of(lined_up))
        return vertices[:, :-1][together], vertices[:, 1:][together]
