"""How the levels of a result nest."""

import numpy as np

from ..backend import PANDAS, Frame
from ._labels import Labels
from ._style import CHART_INCHES, FAINT, INK, MUTED, SMALL_TEXT, Axes, canvas, colours

_NARROWEST = 0.003  # of the width; smaller communities are left grey
_NAMED = 0.025


def plot_levels(hierarchy: Frame, chosen: int, *, ax: Axes = None) -> Axes:
    """Draw each level as a row of its communities, each under the one that holds it.

    `hierarchy` has each vertex's community as `level_0`, `level_1` and so on.
    """
    names = [name for name in hierarchy.columns if name.startswith("level_")]
    levels = PANDAS.adopt(hierarchy[names])
    paths = levels.groupby(names[::-1], sort=True).size().reset_index(name="size")
    for name in names:
        paths[f"size_{name}"] = -paths.groupby(name)["size"].transform("sum")
    paths = paths.sort_values([key for name in names[::-1] for key in (f"size_{name}", name)])
    note = "Brackets count communities, and widths vertices. Colours follow the level in bold."
    ax = canvas(ax, "How the levels nest", note, CHART_INCHES)
    labels = []
    for level, name in enumerate(names):
        boxes = paths.groupby(name, sort=False).agg(
            size=("size", "sum"), home=(names[chosen], "first")
        )
        labels.append(f"level {level} ({len(boxes):,})")
        boxes["left"] = boxes["size"].cumsum() - boxes["size"]
        boxes = boxes[boxes["size"] >= _NARROWEST * len(levels)]
        fill = colours(boxes["home"] if level <= chosen else np.full(len(boxes), -1))
        ax.barh(level, len(levels), 0.8, color=FAINT)
        ax.barh(
            level, boxes["size"], 0.8, boxes["left"], color=fill, edgecolor="white", linewidth=0.6
        )
        if level == chosen:
            middles = (boxes["left"] + boxes["size"] / 2)[boxes["size"] >= _NAMED * len(levels)]
    ax.set(xlim=(0, len(levels)), xticks=[])
    ax.set_yticks(range(len(names)), labels, size=SMALL_TEXT, color=MUTED)
    ax.get_yticklabels()[chosen].set(weight="bold", color=INK)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    numbers = Labels(ax)
    for number, middle in middles.items():
        numbers.write(number, complex(middle, chosen))
    return ax
