"""A partition on its way to the consensus, with the overlaps that price any change to it."""

from ...backend import Array, first_of, pair_keys, run_starts, second_of, sum_counts, sum_runs
from .._lists import Lists
from ._costs import Objective

_BYTES_PER_CELL = 96
_ROUNDING = 1e-11


class Candidate:
    """Groups of vertices, 0..k-1, then an empty group k for a vertex to be alone in."""

    def __init__(self, objective: Objective, labels: Array, cells: Array, overlaps: Array) -> None:
        """Take sorted cells, the keys of label and community, and their overlaps.

        Labels may have gaps.
        """
        self.objective, self.communities = objective, objective.communities
        self.device = device = self.communities.device
        xp = device.xp
        sizes = device.bincount(labels)
        closed_up = xp.cumsum(sizes > 0) - 1
        self.labels = closed_up[labels]
        self.sizes = xp.concatenate([sizes[sizes > 0], xp.zeros(1, sizes.dtype)])
        self.k = len(self.sizes) - 1
        self.cells, self.overlaps = _relabelled(cells, closed_up), overlaps
        self.met = Lists.from_tagged(self.cells, self.k + 1, device)
        """For each group, the communities that it overlaps."""
        terms = objective.terms(self.sizes_by_cell(), self.met.items, overlaps)
        self.costs = sum_runs(terms, self.met.starts, device)
        self.total = float(sum_runs(self.costs, xp.asarray([0, self.k], xp.int64), device)[0])
        self.tolerance = _ROUNDING * abs(self.total)

    @staticmethod
    def of(objective: Objective, labels: Array) -> "Candidate":
        vertices = objective.communities.device.xp.arange(len(labels))
        return Candidate(objective, labels, *_tabulate(objective, vertices, labels))

    def sizes_by_cell(self) -> Array:
        return self.sizes.astype(self.device.xp.float64)[first_of(self.cells)]

    def merged(self, kept: Array, absorbed: Array) -> "Candidate":
        """Return the candidate with these disjoint pairs of groups merged."""
        new_label = self.device.xp.arange(self.k)
        new_label[absorbed] = kept
        table = _relabelled(self.cells, new_label), self.overlaps
        return self._rebuilt(new_label[self.labels], table)

    def moved(self, vertices: Array, targets: Array) -> "Candidate":
        """Return the candidate with these vertices moved. Each that goes to group k is alone."""
        xp = self.device.xp
        labels = self.labels.copy()
        labels[vertices] = xp.where(targets == self.k, self.k + xp.arange(len(targets)), targets)
        left, lost = _tabulate(self.objective, vertices, self.labels)
        joined = _tabulate(self.objective, vertices, labels)
        return self._rebuilt(labels, (self.cells, self.overlaps), (left, -lost), joined)

    def _rebuilt(self, labels: Array, *tables: tuple[Array, Array]) -> "Candidate":
        """Return the candidate whose overlaps are the sum of these tables."""
        xp = self.device.xp
        cells, overlaps = (xp.concatenate(column) for column in zip(*tables, strict=True))
        order = xp.argsort(cells, kind="stable")
        cells = cells[order]
        starts = run_starts(cells, self.device)
        overlaps = sum_counts(overlaps[order], starts, self.device).astype(xp.int32)
        kept = xp.flatnonzero(overlaps)
        return Candidate(self.objective, labels, cells[starts[kept]], overlaps[kept])


def _relabelled(cells: Array, new_label: Array) -> Array:
    return pair_keys(new_label[first_of(cells)], second_of(cells))


def _tabulate(objective: Objective, vertices: Array, labels: Array) -> tuple[Array, Array]:
    """Return the cells and overlaps of just these vertices."""
    device, xp = objective.communities.device, objective.communities.device.xp
    members = xp.sort(pair_keys(labels[vertices], vertices))
    groups = Lists.from_tagged(members, int(labels.max()) + 1, device)
    parts = [
        (pair_keys(first_of(cells) + at.start, second_of(cells)), sizes)
        for at, cells, sizes in objective.tabulate(groups)
    ]
    needed = _BYTES_PER_CELL * sum(len(cells) for cells, _ in parts)
    device.require_memory(needed, "this consensus", "use fewer samples or the edge consensus")
    cells, overlaps = (xp.concatenate(column) for column in zip(*parts, strict=True))
    return cells, overlaps
