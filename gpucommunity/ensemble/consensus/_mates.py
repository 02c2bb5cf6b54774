"""Suggesting merges and moves where there are too many to try them all."""

from dataclasses import dataclass

import numpy as np

from ...backend import Array
from .._communities import Communities
from .._lists import least_in_runs, run_starts, sum_counts
from .._together import count_together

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
        across = labels[first] != labels[second]
        first, second = first[across], second[across]
        # Squared, so that chance mates count little.
        votes = count_together(self.communities.partitions, first, second, device)
        votes = xp.tile(votes.astype(xp.int64) ** 2, 2)
        ballots = xp.concatenate(
            [voters[first] << 32 | labels[second], voters[second] << 32 | labels[first]]
        )
        order = xp.argsort(ballots)
        starts = run_starts(ballots[order], device)
        ranks = -sum_counts(votes[order], starts, device).astype(xp.float64)
        ballots = ballots[order[starts[:-1]]]
        voters = ballots >> 32
        for _ in range(_TARGETS_EACH):
            ranks[least_in_runs(voters, ranks, device)] = np.inf
        top = ranks == np.inf
        return voters[top], ballots[top] & 0xFFFFFFFF

    def _draw(self) -> tuple[Array, Array]:
        """Return pairs of vertices that share a community in one of a few samples."""
        partitions, device = self.communities.partitions, self.communities.device
        xp, (n_samples, n_vertices) = device.xp, partitions.shape
        shuffled = device.asarray(self.rng.permutation(n_vertices), np.int32)
        labels = partitions[device.asarray(self.rng.integers(n_samples, size=_DRAWS))][:, shuffled]
        lined_up = xp.sort(labels.astype(xp.int64) << 32 | xp.arange(n_vertices), axis=1)
        together = xp.diff(lined_up >> 32, axis=1) == 0
        vertices = shuffled[lined_up & 0xFFFFFFFF]
        return vertices[:, :-1][together], vertices[:, 1:][together]
