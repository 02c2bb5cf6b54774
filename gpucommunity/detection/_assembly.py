"""From checked levels to the contents of a `Result`."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array, Device, Frame
from ..ensemble import Ensemble, Samples
from ..graph import EdgeList, Graph, frames_of
from ..report import MOST_VERTICES
from ._check import Check, check
from ._choice import Levels
from ._levels import Level, Reason
from ._previous import Carried
from ._runs import Job
from ._tables import Groups, tabulate, vertex_degrees


class LevelView(NamedTuple):
    """What a result has of its own at one level."""

    tables: dict[str, Any]
    """A function stands for a table that is made when first asked for."""
    summary: dict[str, Any]
    ensemble: Ensemble | None

    def table(self, name: str) -> Frame:
        if callable(self.tables[name]):
            self.tables[name] = self.tables[name]()
        return self.tables[name]


class Contents(NamedTuple):
    """What a `Result` is made of."""

    level: int
    views: list[Any]
    """By level, a `LevelView` or a function that makes it."""
    tables: dict[str, Any]
    summary: dict[str, Any]
    sketch: EdgeList | None


def assemble(
    graph: Graph,
    job: Job,
    found: Levels,
    checked: Check,
    groups: dict[str, Groups],
    carried: Carried,
) -> Contents:
    """The other levels are checked, and most tables are made, when they are first asked for."""
    device, levels, chosen = job.device, found.levels, found.chosen
    numbers = [device.asarray(np.arange(level.n_communities), np.int32) for level in levels]
    numbers[chosen] = device.asarray(carried.numbers)
    view = partial(_view, graph, job, groups, found.facts["device"])
    views = [partial(view, level, own) for level, own in zip(levels, numbers, strict=True)]
    views[chosen] = partial(views[chosen], checked, found.reason)
    tables = {
        "hierarchy": partial(_hierarchy, graph, [level.labels for level in levels], numbers),
        "degrees": partial(_degrees, graph, device),
        **carried.tables,
    }
    summary = {
        **{f"n_{name}s": groups[name].count for name in groups},
        "communities_by_level": [*map(len, numbers)],
        **carried.facts,
        **found.facts,
    }
    sketch = graph.sketch_on(device) if graph.n_vertices <= MOST_VERTICES else None
    return Contents(chosen, views, tables, summary, sketch)


def _view(
    graph: Graph,
    job: Job,
    groups: dict[str, Groups],
    computed_on: str,
    level: Level,
    numbers: Array,
    checked: Check | None = None,
    reason: Reason = "given",
) -> LevelView:
    (_, samples, statistics), stability, prediction, verdict = checked or check(job, level)
    tables, facts = tabulate(graph, level.labels, numbers, samples, groups, job.device)
    choice = level.choice(reason)
    summary = {
        "verdict": verdict,
        **facts,
        "stability": round(stability, 4),
        "hidden_links": {
            name: round(getattr(prediction, name), 4) for name in ("found", "by_chance", "z")
        },
        "resolution": choice.resolution,
        "choice": vars(choice).copy(),
    }
    resolution = level.recipe.resolution
    ensemble = Ensemble(Samples(samples, graph.index, graph, job.device, statistics, resolution))
    ensemble.computed_on = computed_on
    return LevelView(tables, summary, ensemble)


def levels_table(views: list[Any], chosen: int) -> Frame:
    levels = np.arange(len(views))
    facts = [view_of(views, level).summary for level in range(len(views))]
    columns = {
        name: np.array([own[name] for own in facts], int if name == "n_communities" else float)
        for name in ("n_communities", "resolution", "modularity", "stability")
    }
    frames = frames_of(view_of(views, chosen).table("vertices"))
    return frames.table({"level": levels, **columns, "chosen": levels == chosen})


def view_of(views: list[Any], level: int) -> LevelView:
    """A level's tables are made when they are first asked for."""
    if callable(views[level]):
        views[level] = views[level]()
    return views[level]


def _hierarchy(graph: Graph, labels: list[Array], numbers: list[Array]) -> Frame:
    columns = (own.take(level) for level, own in zip(labels, numbers, strict=True))
    return graph.index.table({f"level_{place}": own for place, own in enumerate(columns)})


def _degrees(graph: Graph, device: Device) -> Frame:
    return graph.index.table(vertex_degrees(graph, device))
