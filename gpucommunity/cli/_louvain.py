"""`gpucommunity louvain` and `leiden`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from typer import Option

from .. import modularity
from ..backend import connect
from ..errors import InputError
from ..graph import read_graph
from ..report import counted
from ._options import Compute, Input, Output, graph_lines, optional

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


@dataclass(frozen=True)
class Sharding(Compute):
    """The options for a graph that fits no single device."""

    shard: Annotated[bool, Option("--shard", help="Leave the edges on a Dask cluster.")] = False
    scheduler: Annotated[str | None, optional("ADDRESS", "Of that cluster.")] = None

    @contextmanager
    def open(self, data: Input) -> Iterator[Any]:
        if self.shard != (self.scheduler is not None):
            raise InputError("--shard and --scheduler ADDRESS go together; give both, or neither")
        if not self.shard:
            yield data.read(self.device)
            return
        if not data.file or data.example or "entity" in (options := data.options()):
            raise InputError("--shard takes a FILE of edges, and no --example or records")
        with connect(self.scheduler) as client, client.as_current():
            yield read_graph(data.file, **options, shard=True)


def louvain(
    data: Input,
    compute: Sharding,
    output: Output,
    resolution: Resolution = 1.0,
    objective: Objective = "modularity",
    engine: Engine = "auto",
) -> None:
    find = partial(modularity.louvain, resolution=resolution, objective=objective, engine=engine)
    _run("louvain", find, data, compute, output)


def leiden(
    data: Input,
    compute: Sharding,
    output: Output,
    resolution: Resolution = 1.0,
    objective: Objective = "modularity",
    n_iterations: Annotated[
        int,
        Option(
            metavar="N",
            help="How often to run it from its last answer; -1 is until that gains nothing.",
        ),
    ] = 2,
    engine: Engine = "auto",
) -> None:
    find = partial(
        modularity.leiden,
        resolution=resolution,
        objective=objective,
        n_iterations=n_iterations,
        engine=engine,
    )
    _run("leiden", find, data, compute, output)


def _run(
    kind: str,
    find: Callable[..., modularity.ModularityPartition],
    data: Input,
    compute: Sharding,
    output: Output,
) -> None:
    output.check(["vertices", "levels"], data.paths, kind=kind)
    with compute.open(data) as graph:
        found = find(graph, **compute.keywords)
    output.save(kind, found.tables, found.summary)
    score = "CPM quality" if found.objective == "cpm" else "modularity"
    headline = (
        f"{counted(found.n_communities, 'community', 'communities')}, {score} "
        f"{found.quality:.4f} at resolution {found.resolution:g} "
        f"({found.engine} engine, {found.device.upper()})."
    )
    output.show(found.summary, [headline, *graph_lines(graph)])
