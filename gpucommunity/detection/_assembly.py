"""From what a method found to a `Result`."""

from functools import partial

import numpy as np

from ..backend import Array, Device, Frame
from ..ensemble import Ensemble, Samples
from ..graph import Graph
from ..graph.records import KnownValues
from ..report import MOST_VERTICES
from ._finding import Finding, Level
from ._links import vertex_degrees
from ._parts import building_blocks, cores
from ._previous import Carried
from ._result import LevelView, Result
from ._tables import Tabulator, modularity_of


def assemble(
    graph: Graph,
    found: Finding,
    carried: Carried,
    key: int,
    device: Device,
) -> Result:
    xp, index, chosen = device.xp, graph._index, found.chosen
    answer, here = found.levels[chosen], device.local
    groups = {
        "block": building_blocks(graph, answer.labels, answer.evidence.samples, key, here),
        "core": cores(graph, found.fine_runs, here),
    }
    tabulate = Tabulator(graph, found.predict, groups, here)
    numbers = [xp.arange(int(level.labels.max()) + 1, dtype=xp.int32) for level in found.levels]
    numbers[chosen] = device.asarray(carried.numbers)
    views = [
        partial(_view, tabulate, level, own, device.label)
        for level, own in zip(found.levels, numbers, strict=True)
    ]
    hierarchy = {
        f"level_{place}": own.take(level.labels)
        for place, (level, own) in enumerate(zip(found.levels, numbers, strict=True))
    }
    tables = {
        "levels": partial(_levels_table, graph, found.levels, here),
        "hierarchy": index.table(hierarchy),
        "degrees": index.table(vertex_degrees(graph, here)),
        **carried.tables,
    }
    summary = {
        **{f"n_{name}s": groups[name].count for name in groups},
        "communities_by_level": [*map(len, numbers)],
        **carried.facts,
        **found.facts,
    }
    sketch = graph._sketch(here) if graph.n_vertices <= MOST_VERTICES else None
    result = Result._showing(chosen, views, tables, summary, sketch)
    result._values = KnownValues.of(graph)
    return result


def _levels_table(graph: Graph, levels: list[Level], device: Device) -> Frame:
    columns = {
        "level": range(len(levels)),
        "n_communities": [int(level.labels.max()) + 1 for level in levels],
        "resolution": [level.choice.resolution or np.nan for level in levels],
        "modularity": [modularity_of(graph, level.labels, device) for level in levels],
        "stability": [round(level.evidence.stability, 4) for level in levels],
    }
    return graph._index.frames.table({name: np.array(column) for name, column in columns.items()})


def _view(tabulate: Tabulator, level: Level, numbers: Array, computed_on: str) -> LevelView:
    graph, evidence, resolution = tabulate.graph, level.evidence, level.choice.resolution or 1.0
    samples = Samples(
        evidence.samples, graph._index, graph, tabulate.device, evidence.statistics, resolution
    )
    ensemble = Ensemble(samples)
    ensemble.computed_on = computed_on
    return LevelView(*tabulate(level, numbers), ensemble)
