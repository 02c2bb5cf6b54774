"""The planted-partition model that `detect` fits, and by which it compares partitions.

Links fall at a Poisson rate times the product of the ends' degrees: one rate between communities
and one inside each, as in Zhang and Peixoto, "Statistical inference of assortative community
structures". A link's weight is a mark, with one distribution inside and another between.
"""

import math
from dataclasses import dataclass
from functools import cached_property

from ..backend import Array, Device, sum_by
from ..graph import Graph

STRONG_EVIDENCE = 3.0
"""In nats: odds of 20 to 1."""
EVIDENCE_UNIT = 1 / 256  # as in kernels/planted/heat_bath.cu

_PRIOR_LINKS = 8
"""The prior on a community's rate is worth this many links."""
_MOST_WEIGHT_BINS = 12
_CONVINCING_NATS_PER_VERTEX = 0.1


class Links:
    """A graph's edges without its loops, with their weights in bins of about equal counts."""

    def __init__(self, graph: Graph, device: Device) -> None:
        xp, edges = device.xp, graph._edge_list(device)
        self.device, self.n_vertices = device, graph.n_vertices
        self.adjacency = graph._adjacency(device)
        self.degree = xp.diff(self.adjacency.offsets)
        kept = edges.source != edges.destination
        self.source, self.destination = edges.source[kept], edges.destination[kept]
        self.count = len(self.source)
        self.n_linked = int(xp.count_nonzero(self.degree))
        self.convincing_nats = max(_CONVINCING_NATS_PER_VERTEX * self.n_linked, STRONG_EVIDENCE)
        """A partition that saves less is fitting noise as much as structure."""

        ordered = xp.sort(edges.weight[kept])
        n_bins = min(max(int(self.count ** (1 / 3) / 2), 2), _MOST_WEIGHT_BINS)
        bounds = ordered[xp.arange(1, n_bins) * (self.count - 1) // n_bins]
        bounds = xp.unique(bounds[bounds < ordered[-1]])
        bins = xp.searchsorted(bounds, edges.weight).astype(xp.uint8)
        self.bins, self.arc_bins = bins[kept], bins.take(self.adjacency.edges)
        self.bin_counts = sum_by(self.bins, 1, len(bounds) + 1, self.device)

    def log_gamma(self, x: Array) -> Array:
        """Return log gamma by Stirling's series, to 1e-4."""
        log, y = self.device.xp.log, x + 2.0
        return (y - 0.5) * log(y) - y + 1 / (12 * y) + math.log(2 * math.pi) / 2 - log(x * (y - 1))


@dataclass(frozen=True, eq=False)
class Fit:
    """The model, fitted to one partition numbered from 0. Rates are multiples of chance."""

    links: Links
    labels: Array

    @cached_property
    def n_communities(self) -> int:
        return int(self.labels.max()) + 1

    @cached_property
    def ends(self) -> tuple[Array, Array]:
        """The communities at each link's two ends."""
        return self.labels.take(self.links.source), self.labels.take(self.links.destination)

    @cached_property
    def is_inside(self) -> Array:
        return self.ends[0] == self.ends[1]

    @cached_property
    def size(self) -> Array:
        return sum_by(self.labels, 1, self.n_communities, self.links.device)

    @cached_property
    def volume(self) -> Array:
        return sum_by(self.labels, self.links.degree, self.n_communities, self.links.device)

    @cached_property
    def n_linked(self) -> int:
        """The communities that have links. Vertices without any are not part of the model."""
        return int((self.volume > 0).sum())

    @cached_property
    def inside(self) -> Array:
        """The links inside each community."""
        return sum_by(self.ends[0][self.is_inside], 1, self.n_communities, self.links.device)

    @cached_property
    def inside_by_bin(self) -> Array:
        if len(self.links.bin_counts) == 1:
            return self.inside.sum(keepdims=True)
        return sum_by(
            self.links.bins[self.is_inside], 1, len(self.links.bin_counts), self.links.device
        )

    def expected(self, volume: Array) -> Array:
        """Return the links that chance puts inside communities of these volumes."""
        return (volume / 2) ** 2 / self.links.count

    @cached_property
    def between(self) -> tuple[float, float]:
        """The links between communities, and how many chance would put there."""
        total = self.links.count
        return total - int(self.inside.sum()), total - float(self.expected(self.volume).sum())

    @cached_property
    def rate_between(self) -> float:
        return (self.between[0] + 1) / (self.between[1] + 1)

    def prior_rate(self, volume: Array) -> Array:
        """Return the rate at which a community keeps the usual share of its links inside."""
        surplus = max(self.links.count * (1 - self.rate_between), 1)
        return self.rate_between + 2 * surplus / self.links.device.xp.maximum(volume, 1)

    @cached_property
    def rate_inside(self) -> Array:
        prior_exposure = _PRIOR_LINKS / self.prior_rate(self.volume)
        return (self.inside + _PRIOR_LINKS) / (self.expected(self.volume) + prior_exposure)

    @cached_property
    def affinity(self) -> Array:
        """By community, the log odds of belonging to it that one link to it brings."""
        return self.links.device.xp.log(self.rate_inside / self.rate_between)

    @cached_property
    def crowding(self) -> Array:
        """By community, the extra links that a member expects, per degree and unit of volume."""
        return (self.rate_inside - self.rate_between) / (2 * self.links.count)

    @cached_property
    def bin_evidence(self) -> Array:
        """By weight bin, the log odds that a link's weight adds to its being inside."""
        xp, counts = self.links.device.xp, self.links.bin_counts
        smoothing = counts * (len(counts) / self.links.count)
        inside, between = self.inside_by_bin + smoothing, counts - self.inside_by_bin + smoothing
        odds = inside / between * (between.sum() / inside.sum())
        return xp.rint(xp.log(odds) / EVIDENCE_UNIT).astype(xp.int64)

    def community_evidence(self, size: Array, volume: Array, inside: Array) -> Array:
        """Return what communities add to the log posterior, with their rates integrated out."""
        prior = _PRIOR_LINKS / self.prior_rate(volume)
        counts = _poisson_evidence(self.links, inside, self.expected(volume), _PRIOR_LINKS, prior)
        return self.links.log_gamma(size + 1) + counts

    @cached_property
    def nats_saved(self) -> float:
        """How much shorter the graph's description is with these communities than with none."""
        links, xp = self.links, self.links.device.xp
        n, k = links.n_linked, self.n_linked
        evidence = self.community_evidence(self.size, self.volume, self.inside)
        communities = evidence[self.volume > 0].sum()
        found, expected = map(xp.asarray, self.between)
        between = _poisson_evidence(links, found, expected, 1, xp.asarray(1.0))
        shapes = math.lgamma(n) - math.lgamma(k) - math.lgamma(max(n - k, 0) + 1)
        labelling = math.lgamma(n + 1) + shapes - math.lgamma(k + 1)
        return float(communities + between + self._weight_evidence()) - labelling + links.count

    @property
    def is_convincing(self) -> bool:
        return self.nats_saved > self.links.convincing_nats

    def _weight_evidence(self) -> float:
        log_gamma, counts = self.links.log_gamma, self.links.bin_counts

        def evidence(part: Array) -> float:
            total = int(part.sum()) + len(part)
            return float(log_gamma(part + 1).sum()) + math.lgamma(len(part)) - math.lgamma(total)

        split = evidence(self.inside_by_bin) + evidence(counts - self.inside_by_bin)
        return max(split - evidence(counts), 0)

    def lumpiness(self) -> float:
        """Return how much more than the model allows the links between communities bunch up.

        It counts pairs of links from one vertex to one other community, over their expectation.
        That is about 1 if the model fits, and 3 or more where communities are slices of a
        continuum, as in nearest-neighbour graphs, road maps and meshes.
        """
        links, xp, k = self.links, self.links.device.xp, self.n_communities
        cut = ~self.is_inside
        vertex = xp.concatenate([links.source[cut], links.destination[cut]]).astype(xp.int64)
        other = xp.concatenate([self.ends[1][cut], self.ends[0][cut]])
        _, by_vertex = xp.unique(vertex * k + other, return_counts=True)
        pairs, by_pair = xp.unique(self.labels[vertex] * xp.int64(k) + other, return_counts=True)
        same_vertex = sum_by(self.labels, links.degree * (links.degree - 1), k, links.device)
        chance = same_vertex / xp.maximum(self.volume * (self.volume - 1.0), 1)
        expected = float((by_pair * (by_pair - 1.0) * chance[pairs // k]).sum())
        few = 10  # pulls the ratio towards 1 when there is little to count
        return (int((by_vertex * (by_vertex - 1)).sum()) + few) / (expected + few)


def _poisson_evidence(
    links: Links, count: Array, exposure: Array, prior_count: float, prior_exposure: Array
) -> Array:
    """Return the log likelihood of a Poisson count, averaged over a gamma prior on its rate."""
    log = links.device.xp.log
    posterior = links.log_gamma(count + prior_count)
    posterior -= (count + prior_count) * log(exposure + prior_exposure)
    return posterior - math.lgamma(prior_count) + prior_count * log(prior_exposure)
