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
    output.check(["vertices"], data.paths)
    graph = data.read(compute.device)
    found = modularity.louvain(graph, resolution=resolution, engine=engine, **compute.keywords)
    facts = ["n_communities", "modularity", "resolution", "engine", "device", "random_state"]
    summary = {name: getattr(found, name) for name in facts} | graph.summary()
    output.save("louvain", {"vertices": found.vertices}, summary)
    headline = (
        f"{counted(found.n_communities, 'community', 'communities')}, modularity "
        f"{found.modularity:.4f} at resolution {found.resolution:g} "
        f"({found.engine} engine, {found.device.upper()})."
    )
    output.show(summary, [headline, *graph_lines(graph)])
