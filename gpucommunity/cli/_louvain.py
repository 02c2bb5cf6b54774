"""`gpucommunity louvain`."""

from typing import Annotated

from typer import Option

from .. import modularity
from ..report import counted
from ._options import Compute, Input, Output, graph_lines


def louvain(
    data: Input,
    compute: Compute,
    output: Output,
    resolution: Annotated[
        float, Option(metavar="NUMBER", help="Higher values give smaller communities.")
    ] = 1.0,
    engine: Annotated[
        modularity.Engine, Option(help="auto is cuGraph wherever it is installed with a GPU.")
    ] = "auto",
) -> None:
    output.check(["vertices", "levels"], data.paths, kind="louvain")
    graph = data.read(compute.device)
    found = modularity.louvain(graph, resolution=resolution, engine=engine, **compute.keywords)
    output.save("louvain", found.tables, found.summary)
    headline = (
        f"{counted(found.n_communities, 'community', 'communities')}, modularity "
        f"{found.modularity:.4f} at resolution {found.resolution:g} "
        f"({found.engine} engine, {found.device.upper()})."
    )
    output.show(found.summary, [headline, *graph_lines(graph)])
