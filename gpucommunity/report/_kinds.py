"""Which pictures a result has, and the choice among them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..backend import Array, Frame
from ..errors import InputError
from ._certainty import plot_confidence
from ._network import plot_communities, plot_network
from ._style import Axes, Picture


def draw(pictures: Mapping[str, Picture], kind: str | None, ax: Axes, **options: Any) -> Axes:
    """Draw the picture of this kind, by default the first."""
    if kind not in (None, *pictures):
        raise InputError(f"kind is {kind!r}; choose one of {', '.join(map(repr, pictures))}")
    options = {name: value for name, value in options.items() if value is not None}
    return pictures[kind or next(iter(pictures))](ax=ax, **options)


def partition_pictures(
    vertices: Frame, edges: tuple[Array, Array, Array] | None, **options: Any
) -> dict[str, Picture]:
    """Return the pictures of a table of vertices. The arguments are those of `plot_network`."""
    pictures: dict[str, Picture] = {
        "network": partial(plot_network, vertices, edges, **options),
        "communities": partial(plot_communities, vertices, edges, **options),
    }
    if "confidence" in vertices.columns:
        pictures["confidence"] = partial(plot_confidence, vertices)
    return pictures
