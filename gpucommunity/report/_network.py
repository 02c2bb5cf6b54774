"""The network: vertex by vertex while that can be read, and community by community beyond."""

from typing import Any

import numpy as np
import pandas as pd

from ..backend import Array, Frame, to_host
from ..errors import InputError
from ._groups import NOUNS, Edges, Groups, host_edges, names_given, places_given
from ._labels import Labels
from ._layout import place_discs, radius_among
from ._marks import add_discs, add_links, add_wedges, frame, swatches, text_colour
from ._style import INK, MAP_INCHES, PALETTE, Axes, canvas, colours, font_scale, legend
from ._vertices import MOST_GROUPS, Drawing, number_groups
from ._words import SURE, counted

MOST_VERTICES = 2000
"""That are drawn one by one."""


def plot_network(
    vertices: Frame,
    edges: tuple[Array, Array, Array] | None = None,
    *,
    links: Frame | None = None,
    by: str = "partition",
    pos: Any = None,
    labels: Any = None,
    ax: Axes = None,
) -> Axes:
    """Draw the vertices in their groups. Past 2,000 vertices or 100 groups, draw only the groups.

    Parameters
    ----------
    vertices
        `vertex`, the column `by` ("partition" or "block") and, if known, `confidence`.
    edges
        Sources, destinations and weights. Each end is a row number in `vertices`.
    links
        `source`, `destination` and `weight` between groups, to draw if there are no `edges`.
    pos, labels
        As for `Partition.plot`. With `pos`, every vertex is drawn, however many there are.
    """
    groups, edges = Groups.of(vertices, by), host_edges(edges)
    n, k = len(groups.rank), len(groups.sizes)
    places = None if pos is None else places_given(pos, vertices)
    if places is None and (n > MOST_VERTICES or k > MOST_GROUPS):
        if not isinstance(labels, bool | None):
            raise InputError(
                f"labels names vertices, but past {MOST_VERTICES:,} of them or {MOST_GROUPS} "
                f"{NOUNS[by][1]} they are drawn only if you pass pos="
            )
        return _draw_groups(groups, edges, links, by, None, labels, ax)
    if places is not None and n > MOST_VERTICES:
        return _draw_dots(vertices, groups, by, places, labels, ax)
    notes = ["Larger vertices have more edges."] * (edges is not None)
    notes += ["The filled share of a vertex is its confidence."] * (groups.confidence is not None)
    ax = canvas(ax, _title(groups, by), " ".join(notes), MAP_INCHES)
    drawing = Drawing(ax, groups, edges, links, places)
    colour = colours(groups.numbers)[groups.rank]
    filled = np.ones(n) if groups.confidence is None else groups.confidence
    # A dark outline tells community 10 from community 0, whose colour it repeats.
    repeats = (groups.numbers // len(PALETTE) % 2 == 1)[groups.rank]
    add_discs(ax, drawing.places, drawing.radii, "white", np.where(repeats, INK, colour))
    add_wedges(ax, drawing.places, drawing.radii, np.zeros(n), filled, colour)
    if k <= len(PALETTE):
        legend(ax, swatches(np.sort(groups.numbers), NOUNS[by][0]))
    drawing.label(vertices, labels, numbered=k > len(PALETTE))
    return ax


def plot_pies(
    vertices: Frame,
    samples: Array,
    edges: tuple[Array, Array, Array] | None,
    *,
    pos: Any = None,
    labels: Any = None,
    ax: Axes = None,
) -> Axes:
    """Draw each vertex as a pie, with a slice for its community in each of a few `samples`.

    `vertices` has the `vertex` and the `partition` that lends its colours to the first sample.
    """
    groups, samples = Groups.of(vertices, "partition"), to_host(samples)
    if len(groups.rank) > MOST_VERTICES:
        raise InputError(f"pies show up to {MOST_VERTICES:,} vertices; choose kind='network'")
    title = f"The communities of {counted(len(samples), 'sample', 'samples')}"
    note = "One slice a sample, clockwise from the top. A vertex of one colour never moves."
    ax = canvas(ax, title, note, MAP_INCHES)
    # All follow the first sample: a community that spans two given ones could take either colour.
    groups = Groups.of(pd.DataFrame({"first": matched(samples[0], groups)}), "first")
    places = None if pos is None else places_given(pos, vertices)
    drawing = Drawing(ax, groups, host_edges(edges), None, places, swell=1.35)
    bounds = np.linspace(0, 1, len(samples) + 1)[:, None] * np.ones(len(groups.rank))
    for sample, start, end in zip(samples, bounds, bounds[1:], strict=False):
        colour = colours(matched(sample, groups))
        add_wedges(ax, drawing.places, drawing.radii, start, end, colour)
    drawing.label(vertices, labels, numbered=False)
    return ax


def plot_communities(
    vertices: Frame,
    edges: tuple[Array, Array, Array] | None = None,
    *,
    links: Frame | None = None,
    by: str = "partition",
    pos: Any = None,
    labels: Any = None,
    ax: Axes = None,
) -> Axes:
    """Draw the 100 largest groups as discs with their strongest links.

    As for `plot_network`, but a disc lies amid its members' `pos`, and `labels` names groups.
    """
    places = None if pos is None else places_given(pos, vertices)
    return _draw_groups(Groups.of(vertices, by), host_edges(edges), links, by, places, labels, ax)


def matched(sample: np.ndarray, groups: Groups) -> np.ndarray:
    """Give a sample's communities the numbers of those that they most overlap, or new ones."""
    from scipy.optimize import linear_sum_assignment

    shared = np.zeros((sample.max() + 1, len(groups.numbers)))
    np.add.at(shared, (sample, groups.rank), 1)
    own, partner = linear_sum_assignment(shared, maximize=True)
    own, partner = own[shared[own, partner] > 0], partner[shared[own, partner] > 0]
    numbers = groups.numbers.max() + np.cumsum(~np.isin(np.arange(len(shared)), own))
    numbers[own] = groups.numbers[partner]
    return numbers[sample]


def _title(groups: Groups, by: str) -> str:
    vertices = counted(len(groups.rank), "vertex", "vertices")
    return f"{counted(len(groups.sizes), *NOUNS[by])} of {vertices}"


def _draw_dots(
    vertices: Frame, groups: Groups, by: str, places: np.ndarray, labels: Any, ax: Axes
) -> Axes:
    from matplotlib.colors import to_rgba_array

    note = "" if groups.confidence is None else "Paler dots have less confidence."
    ax = canvas(ax, _title(groups, by), note, MAP_INCHES)
    fills = to_rgba_array(colours(groups.numbers))[groups.rank]
    fills[:, 3] = 1 if groups.confidence is None else 0.2 + 0.8 * groups.confidence.clip(0, 1)
    area = max(20_000 / len(places), 0.5)
    ax.scatter(places.real, places.imag, area, fills, linewidths=0, rasterized=True)
    frame(ax, places, np.zeros(len(places)))
    writer = Labels(ax)
    if not isinstance(labels, bool | None):
        names = names_given(labels, vertices)
        named = places[list(names)]
        writer.beside(dict(enumerate(names.values())), named, np.ones(len(named)), insist=True)
    if labels is not False:
        number_groups(writer, groups, places)
    return ax


def _draw_groups(
    groups: Groups,
    edges: Edges | None,
    links: Frame | None,
    by: str,
    places: np.ndarray | None,
    labels: Any,
    ax: Axes,
) -> Axes:
    n, k = len(groups.rank), min(len(groups.sizes), MOST_GROUPS)
    sizes, numbers = groups.sizes[:k], groups.numbers[:k]
    title = _title(groups, by)
    if k < len(groups.sizes):
        title += f": the {k} largest hold {sizes.sum() / n:.0%}"
    note = f"Area is size, up to {sizes[0]:,}. Lines are the strongest links."
    sure = sizes
    if groups.confidence is not None:
        note += f" Pale rims have confidence below {SURE}."
        sure = np.bincount(groups.rank, groups.confidence >= SURE)[:k]
    ax = canvas(ax, title, note, MAP_INCHES)

    radii = np.maximum(np.sqrt(sizes / sizes[0]), 0.04)
    between = groups.links(k, edges, links)
    if places is None:
        centres = place_discs(radii + 0.35 * radii.mean(), between)
    else:
        centres = groups.centres(places)[:k]
        radii *= 3 * radius_among(centres)
    add_links(ax, centres, between)
    add_discs(ax, centres, radii, "white", "none")
    add_discs(ax, centres, radii, colours(numbers), "none").set_alpha(0.3)
    cores = radii * np.sqrt(sure / sizes)
    add_discs(ax, centres, cores, colours(numbers), "none")
    frame(ax, centres, radii)

    writer = Labels(ax)
    if not isinstance(labels, bool | None):
        names = names_given(labels, pd.DataFrame({by: numbers}), by)
        writer.beside(names, centres, radii * writer.points_per_unit, insist=True)
    if labels is not False:
        _number_discs(writer, numbers, centres, radii, cores)
    return ax


def _number_discs(
    writer: Labels, numbers: np.ndarray, centres: np.ndarray, radii: np.ndarray, cores: np.ndarray
) -> None:
    """Write each number as large as its disc allows, if that can be read."""
    for number, centre, radius, core in zip(numbers, centres, radii, cores, strict=True):
        size = min(
            2.8 * radius * writer.points_per_unit / max(len(str(number)), 2.5), 13 * font_scale()
        )
        solid = core * writer.points_per_unit > 0.33 * size * len(str(number))
        style = {"path_effects": [], "color": text_colour(colours(number).item())} if solid else {}
        if size >= 5.5 * font_scale():
            writer.write(number, centre, size=size, **style)
