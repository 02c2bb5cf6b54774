"""The sweep of resolutions, from the finest level's down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..backend import Array, sample_keys, to_host
from ..modularity import GraphBatch, cluster, connected_groups, contract, modularity_terms
from ..planted import Links
from ._dense_block import has_dense_blocks
from ._levels import Choice, Level
from ._runs import Job, blind_runs
from ._stability import Panel, entropy
from ._tuning import TUNING


@dataclass(frozen=True)
class Scale:
    """What the communities are like at one resolution."""

    resolution: float
    inside: float
    """The share of the weight."""
    by_chance: float
    stability: float = 1.0
    information: float = 0.0
    """In nats, what a vertex's community tells beyond its connected component."""

    @property
    def is_division(self) -> bool:
        return self.by_chance < min(self.inside, TUNING.giant)

    @property
    def modularity(self) -> float:
        return self.inside - self.by_chance

    @property
    def score(self) -> float:
        """Detail counts for a scale if runs repeat it, and against it if they do not."""
        return self.information * (self.stability - TUNING.break_even)


class Sweep(NamedTuple):
    scales: list[Scale]
    """The first has the finest level's resolution. There are none if that is the only scale."""
    runs: Array
    """Scales by runs by vertices."""
    most_information: float
    """The finest level's."""

    def listing(self) -> list[dict[str, float]]:
        rows = (vars(scale) | {"score": scale.score} for scale in self.scales if scale.is_division)
        return [{name: round(value, 3) for name, value in row.items()} for row in rows]


NO_SWEEP = Sweep([], None, 0.0)


def sweep_resolutions(job: Job, finest: Level, held: Choice | None) -> Sweep:
    """Score the scales by independent runs, unless nothing groups the finest communities.

    A resolution that is `held` from an earlier result is among them.
    """
    graph, device, top = job.graph, job.device, finest.recipe.resolution
    batch = GraphBatch.of(graph, device)
    if has_dense_blocks(graph, finest.labels, device):
        return NO_SWEEP
    groups = connected_groups(batch, finest.labels)
    lowest, is_grouped = _lowest_resolution(job, contract(batch, groups), top)
    is_asked = held is not None and held.reason == "given"
    if lowest == top or not (is_grouped or is_asked or _misses_modularity(job, finest)):
        return NO_SWEEP
    resolutions = [float(f"{each:.3g}") for each in np.geomspace(top, lowest, TUNING.n_scales)]
    if held and held.resolution and (place := nearest(resolutions, held.resolution)):
        resolutions[place] = held.resolution
    n_runs = TUNING.runs_a_scale.of(graph.n_edges)
    found = blind_runs(job, "sweep", resolutions, n_runs)
    runs = found["labels"].reshape(len(resolutions), n_runs, -1)
    terms = to_host(found["terms"]).reshape(len(resolutions), n_runs, 2).mean(axis=1)

    # Components that are whole even at the finest level are the same at every scale.
    component = job.components
    panel = Panel.of(graph, device, np.isin(component, component[to_host(groups.leaving) > 0]))
    given = entropy(component[to_host(panel.vertices)])
    seen = panel.seen(runs)
    information = [np.mean([*map(entropy, own)]) - given for own in seen]
    columns = np.column_stack([resolutions, terms, panel.persistence(seen), information])
    scales = [Scale(*row) for row in columns.tolist()]
    return Sweep(scales, runs, entropy(panel.seen(finest.labels)) - given)


def nearest(resolutions: Sequence[float], resolution: float) -> int:
    return int(np.abs(np.log(resolutions) - math.log(resolution)).argmin())


def is_supported(scale: Scale, listed: Sequence[Scale], communities_per_link: float = 0) -> bool:
    """Whether a scale shortens the description of the links, given scales that include a finer one.

    A link is described by the finest scale that has it inside, with one rate for each scale. So
    many finer communities must also be told where they belong.
    """
    inside = max(other.inside for other in listed if other.resolution > scale.resolution)
    saved = _nats_per_link([*listed, scale]) - _nats_per_link(listed)
    grouping = communities_per_link * -math.log(scale.by_chance)
    return scale.is_division and saved - grouping > TUNING.least_support * (1 - inside)


def _lowest_resolution(job: Job, communities: GraphBatch, top: float) -> tuple[float, bool]:
    """Group the finest communities ever more coarsely, until nothing is left to group.

    Return the resolution of that, and whether their links support any of the groupings.
    """
    if (n_linked := np.count_nonzero(to_host(communities.row_length))) == 0:
        return top, False
    finest = Scale(top, *(float(term[0]) for term in modularity_terms(communities, None)))
    # Far below the share of the weight that lies between communities, that weight joins them all.
    floor = min(max(1 - finest.inside, 1e-3) / 8, top / 4)
    lower = np.geomspace(top, floor, TUNING.n_scales + 1)[1:]
    keys = sample_keys(job.key_for("coarser"), range(len(lower)))
    grouped = cluster(communities.repeated(len(lower)), keys, lower).terms
    scales = [*map(Scale, lower.tolist(), *(to_host(term).tolist() for term in grouped))]
    ends = (scale for scale in scales if not scale.is_division or scale.inside == 1)
    weights = job.graph.edges_on(job.device).weight
    n_links = float(weights.sum()) ** 2 / float((weights * weights).sum())  # of equal weight
    is_grouped = any(is_supported(scale, [finest], n_linked / n_links) for scale in scales)
    return next(ends, scales[-1]).resolution, is_grouped


def _misses_modularity(job: Job, finest: Level) -> bool:
    """Whether Louvain does far better. The model sees only the ranks of the weights."""
    if Links.of(job.graph, job.device).n_bins == 1:
        return False
    batch = GraphBatch.of(job.graph, job.device)
    found = cluster(batch, sample_keys(job.key_for("rival"), range(1))).terms
    ours = modularity_terms(batch, finest.labels).modularity()
    return float(ours[0]) < TUNING.modularity_kept * float(found.modularity()[0])


def _nats_per_link(scales: Sequence[Scale]) -> float:
    steps = sorted([(0.0, 0.0), *((s.by_chance, s.inside) for s in scales), (1.0, 1.0)])
    shares = ((x1 - x0, i1 - i0) for (x0, i0), (x1, i1) in pairwise(steps))
    return sum(
        found * math.log(found / chance) for chance, found in shares if min(found, chance) > 0
    )
