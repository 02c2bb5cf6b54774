"""`gpucommunity louvain`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from typer import Option

from .. import modularity
from ..report import counted
from ._options import Compute, Input, Output, graph_lines

Resolution = Annotated[
    float, Option(metavar="NUMBER", help="Higher values give smaller communities.")
]
Objective = Annotated[
    modularity.Objective,
    Option(help="With cpm, the resolution is a community's least weight for each pair of members."),
]
Engine = Annotated[
    modularity.Engine, Option(help="auto is cuGraph wherever it is installed with a GPU.")
]


def louvain(
    data: Input,
    compute: Compute,
    output: Output,
    resolution: Resolution = 1.0,
    objective: Objective = "modularity",
    engine: Engine = "auto",
) -> None:
    find = partial(modularity.louvain, resolution=resolution, objective=objective, engine=engine)
    find_partition("louvain", find, data, compute, output)


def find_partition(
    kind: str,
    find: Callable[..., modularity.ModularityPartition],
    data: Input,
    compute: Compute,
    output: Output,
) -> None:
    output.check(["vertices", "levels"], data.paths, kind=kind)
    graph = data.read(compute.device)
    found = find(graph, **compute.keywords)
    output.save(kind, found.tables, found.summary)
    score = "CPM quality" if found.objective == "cpm" else "modularity"
    headline = (
        f"{counted(found.n_communities, 'community', 'communities')}, {score} "
        f"{found.quality:.4f} at resolution {found.resolution:g} "
        f"({found.engine} engine, {found.device.upper()})."
    )
    output.show(found.summary, [headline, *graph_lines(graph)])
