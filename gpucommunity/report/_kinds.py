"""Which pictures a result has, and the choice among them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..backend import Array, Frame
from ..errors import InputError
from ._certainty import plot_confidence
from ._fitting import retitle
from ._network import plot_communities, plot_network
from ._style import Axes, Picture

_PLACED_KINDS = ("network", "communities", "pies")


def draw(
    pictures: Mapping[str, Picture],
    kind: str | None,
    ax: Axes,
    *,
    pos: Any = None,
    labels: Any = None,
    title: str | None = None,
    **options: Any,
) -> Axes:
    """Draw the picture of this kind, by default the first."""
    if kind not in (None, *pictures):
        raise InputError(f"kind is {kind!r}; choose one of {', '.join(map(repr, pictures))}")
    kind = kind or next(iter(pictures))
    if pos is not None or labels is not None:
        if kind not in _PLACED_KINDS:
            raise InputError(f"pos= and labels= do not apply to {kind!r}; draw 'network'")
        options |= {"pos": pos, "labels": labels}
    ax = pictures[kind](ax=ax, **options)
    return ax if title is None else retitle(ax, str(title))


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
