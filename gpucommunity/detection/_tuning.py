"""Every number that `detect` was tuned by."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Runs:
    """A large graph's runs vary little, so it needs few."""

    least: int
    most: int
    edges: int
    """Of all the runs together, as far as those bounds allow."""

    def of(self, n_edges: int) -> int:
        return min(max(self.edges // max(n_edges, 1), self.least), self.most)


@dataclass(frozen=True)
class Tuning:
    # The finest level
    start_runs: Runs = Runs(2, 16, 400_000)
    start_surplus: float = 2
    """The start's resolution, as a multiple of what a first run suggests."""
    convincing_nats: float = 0.1
    """A fit that shortens the description by this much a vertex needs no other start."""
    modularity_kept: float = 0.75
    """Of the best among faint fits. One with less has collapsed."""
    most_fits: int = 12
    votes: int = 12
    tiny_component: int = 4
    block_degree: float = 2
    """Dense blocks have at least so many times the others' degree."""
    block_density: float = 0.2
    block_share: float = 0.05
    blocks_share: float = 2 / 3
    """Of the links. Unless one block holds most, each holds the first share and all the second."""

    # The scales
    n_scales: int = 9
    runs_a_scale: Runs = Runs(3, 10, 200_000)
    giant: float = 0.75
    """If chance puts this share of the weight inside communities, one of them is a giant."""
    least_support: float = 0.01
    """In nats a link between finer communities: what a scale must save to count as one."""

    # The choice
    break_even: float = 0.85
    """The stability above which detail counts for a scale."""
    least_modularity: float = 0.55
    """Of the sweep's highest: what a coarser scale that does not repeat must keep."""
    roughness: tuple[tuple[float, float], tuple[float, float]] = ((0.8, 1), (0.25, 0.05))
    """Two stabilities, and how far a score varies by chance at each."""
    lead_to_change: float = 0.3
    consensus_iterations: int = 2
    """Of Leiden. One run of Louvain would add a chance of its own to what the runs agree on."""
    most_levels: int = 6
    level_gap: float = math.log(1.25)
    same_share: float = 0.2
    """Scales are the same if their information differs by less than both, this being a share."""

    # Points in few dimensions
    sheet_dimension: float = 3.5
    sheet_columns: int = 5
    lasting_break_even: float = 0.94
    lasting_modularity_weight: float = 0.3
    least_lasting: float = -0.55
    """The patches of one cloud score less."""

    # The check
    two_repeats_edges: int = 30_000
    """Up to this size the folds are dealt twice, for twice the runs."""
    refined_runs: Runs = Runs(4, 10, 3_000_000)
    agreement: tuple[float, float] = (0.7, 0.95)
    fits_a_run: tuple[int, int] = (6, 1)
    """At each `agreement` of the runs' starts. Those that agree have little left to mend."""
    draws_a_run: int = 3
    least_z: float = 2.5
    least_excess: float = 0.005
    """In a large graph even a lead too small to matter is many standard errors."""
    clear_stability: float = 0.75
    formed_cohesion: float = 0.5
    formed_separation: float = 0.05
    """Below these two, a community lowers its members' confidence."""
    core_share: float = 0.8

    # The constraints
    speck: float = 0.05
    """Beside the largest community, one of this share of its size is not what was asked for."""
    clearly_shorter: float = 0.05
    """Of the nats saved. Neighbours' links are not independent, so a smaller lead means little."""
    bottleneck: float = 0.2
    """A cut that so small a share of chance's links cross is a seam, however sparse the graph."""
    most_guessed: float = 0.01
    """If most runs must place more of the vertices at random, the verdict is not clear."""


TUNING = Tuning()
