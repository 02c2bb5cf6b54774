"""`gpucommunity export`."""

from typing import Annotated

from typer import Option

from ..storage import check_output_file, without_secrets
from ._options import Input, optional
from ._saved import Folder, Level, load_with_graph
from ._terminal import say


def export(
    saved: Folder,
    data: Input,
    path: Annotated[
        str, Option("-o", "--output", metavar="PATH", help="It ends in .graphml or .gexf.")
    ],
    community: Annotated[
        list[int] | None, optional("N", "Write only this one. It may be given several times.")
    ] = None,
    level: Level = None,
) -> None:
    """FILE is the graph that detect read. A folder of track needs none."""
    check_output_file(path, data.paths)
    result, graph = load_with_graph(saved, data, level)
    result.export(path, graph, communities=community or None)
    say([f"Wrote {without_secrets(path)}"])
