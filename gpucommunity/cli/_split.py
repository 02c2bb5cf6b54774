"""`gpucommunity split`."""

from typing import Annotated

from typer import Argument, Option

from .. import detection
from ._options import Compute, Input, Output, optional
from ._saved import Folder, Level, load_with_graph


def split(
    saved: Folder,
    community: Annotated[int, Argument(metavar="COMMUNITY", help="Its number.")],
    data: Input,
    compute: Compute,
    output: Output,
    n_communities: Annotated[int | None, optional("N", "Make exactly so many parts.")] = None,
    level: Level = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a result that this one does not continue.")
    ] = False,
) -> None:
    """FILE is the graph that detect read. A folder of track needs none."""
    output.check(detection.TABLES, data.paths, kind="detect")
    whole, graph = load_with_graph(saved, data, level)
    result = whole.split(community, graph, n_communities=n_communities, **compute.keywords)
    output.save("detect", *result._to_save(), basis=result._basis, overwrite=overwrite)
    output.show(result.summary, result.describe())
