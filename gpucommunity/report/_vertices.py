"""Single vertices on the page: their places, their edges and their names."""

from typing import Any

import numpy as np

from ..backend import Frame
from ._groups import Edges, Groups, column, names_given
from ._labels import Labels
from ._layout import place_discs, place_vertices, radius_among, spiral
from ._marks import add_discs, add_lines, add_links, frame
from ._style import MUTED, Axes, colours
from ._words import SURE

_MOST_FREE_VERTICES = 200
_MOST_EDGES = 5000
MOST_GROUPS = 100
_ALL_NAMED, _NAMES = 40, 12


class Drawing:
    """Places the vertices and draws their edges."""

    def __init__(
        self,
        ax: Axes,
        groups: Groups,
        edges: Edges | None,
        links: Frame | None,
        places: np.ndarray | None,
        swell: float = 1,
    ) -> None:
        self._ax, self._groups = ax, groups
        n = len(groups.rank)
        self._degree = np.bincount(np.r_[edges[:2]], minlength=n) if edges else np.zeros(n)
        self._prominence = np.sqrt(self._degree / max(self._degree.max(), 1))
        if places is None:
            self._place(edges, links, swell)
        else:
            self.places = places
            self.radii = swell * radius_among(places) * (0.6 + 0.4 * self._prominence)
        if edges is not None:
            self._add_edges(edges)
        frame(ax, self.places, self.radii)

    def label(self, vertices: Frame, labels: Any, *, numbered: bool) -> None:
        """Write the groups' numbers, if `numbered`, and the names that `labels` asks for."""
        writer = Labels(self._ax)
        if labels is False:
            return
        radii, ids = self.radii * writer.points_per_unit, column(vertices, "vertex")
        if not isinstance(labels, bool | None):
            writer.beside(names_given(labels, vertices), self.places, radii, insist=True)
        if numbered:
            number_groups(writer, self._groups, self.places)
        if labels is True:
            rows = np.argsort(-self._degree, kind="stable")[:_MOST_FREE_VERTICES]
            writer.beside({row: ids[row] for row in rows}, self.places, radii, insist=True)
        elif labels is None and not (numbered and ids.dtype.kind in "iu"):  # numbers would confuse
            writer.beside({row: ids[row] for row in self._worth_naming()}, self.places, radii)

    def _place(self, edges: Edges | None, links: Frame | None, swell: float) -> None:
        ax, groups, n = self._ax, self._groups, len(self._degree)
        between = groups.links(len(groups.sizes), edges, links)
        reach = np.abs(spiral(groups.sizes)) + 0.5
        centres = place_discs(1.15 * reach + 0.3, between)
        self.places = centres[groups.rank] + spiral(self._seats())
        self.radii = 0.3 + 0.18 * self._prominence if edges else np.full(n, 0.42)
        if edges is None:
            add_links(ax, centres, between)
            add_discs(ax, centres, reach, "white", "none")
            add_discs(ax, centres, reach, colours(groups.numbers), "none").set_alpha(0.12)
            frame(ax, centres, reach)
        elif n <= _MOST_FREE_VERTICES:
            linked = np.zeros((n, n))
            linked[edges.source, edges.destination] = linked[edges.destination, edges.source] = 1
            self.radii = swell * (0.16 + 0.2 * self._prominence)
            self.places = place_vertices(self.places, groups.rank, linked, self.radii)

    def _seats(self) -> np.ndarray:
        """Number each group's vertices from its centre: the sure before the unsure, hubs first."""
        groups = self._groups
        doubt = [] if groups.confidence is None else [-np.minimum(groups.confidence, SURE)]
        order = np.lexsort([-self._degree, *doubt, groups.rank])
        return np.argsort(order) - (np.cumsum(groups.sizes) - groups.sizes)[groups.rank]

    def _worth_naming(self) -> np.ndarray:
        """Return all of a tiny graph; else the hubs that stand out, each group's first."""
        order = np.argsort(-self._degree, kind="stable")
        if len(order) <= _ALL_NAMED:
            return order
        if len(order) > _MOST_FREE_VERTICES:
            return order[:0]
        order = order[self._degree[order] > 1.3 * np.median(self._degree)]
        leads = np.zeros(len(order), bool)
        leads[np.unique(self._groups.rank[order], return_index=True)[1]] = True
        return np.r_[order[leads], order[~leads]][:_NAMES]

    def _add_edges(self, edges: Edges) -> None:
        step = len(edges.source) // _MOST_EDGES + 1
        first, second, weight = (part[::step] for part in edges)
        rank = self._groups.rank
        inside = rank[first] == rank[second]
        colour = np.where(inside, colours(self._groups.numbers)[rank[first]], MUTED)
        fineness = np.clip(np.sqrt(250 / max(len(first), 1)), 0.2, 1)
        width = fineness * (0.5 + 1.3 * np.sqrt(weight / weight.max(initial=0)))
        opacity = np.where(inside, 0.45, 0.35 * np.sqrt(fineness))
        add_lines(self._ax, self.places[first], self.places[second], colour, width, opacity)


def number_groups(writer: Labels, groups: Groups, places: np.ndarray) -> None:
    """Put each of the larger groups' numbers in the middle of its vertices."""
    k = min(np.count_nonzero(groups.sizes > 2), MOST_GROUPS)
    for number, centre in zip(groups.numbers[:k], groups.centres(places), strict=False):
        badge = {"boxstyle": "round,pad=0.18", "fc": "white", "ec": colours(number).item()}
        writer.write(number, centre, weight="bold", size="x-small", bbox=badge, path_effects=[])
