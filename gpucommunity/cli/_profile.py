"""`gpucommunity profile`."""

from typing import Annotated

from typer import Argument, Option

from ..backend import DeviceName
from ..graph import read_vertex_table
from ._attributes import TABLES, Categories, Profiled
from ._options import Output
from ._saved import Folder, Level, load_latest


def profile(
    saved: Folder,
    file: Annotated[str, Argument(metavar="FILE", help="CSV or Parquet, with one row a vertex.")],
    output: Output,
    category: Categories = None,
    level: Level = None,
    encoding: Annotated[str, Option(metavar="NAME", help="Of a text file.")] = "utf-8",
    device: Annotated[DeviceName, Option(help="auto is the GPU if the work repays it.")] = "auto",
) -> None:
    """The IDs are the column vertex, id or node, or else the first."""
    output.check(["vertices", *TABLES], [file], kind="profile")
    result, _ = load_latest(saved)
    result = result if level is None else result.at(level)
    found = Profiled.of(result, read_vertex_table(file, encoding=encoding), category, device)
    summary = found.facts() | {"previous": result.summary["fingerprint"]}
    output.save("profile", {"vertices": result.vertices, **found.tables}, summary)
    output.show(summary, found.lines())
