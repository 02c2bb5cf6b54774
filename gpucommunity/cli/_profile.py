"""`gpucommunity profile`."""

from typing import Annotated

from typer import Argument, Option

from ..backend import DeviceName
from ..insight import read_attributes
from ._attributes import TABLES, Categories, Profiled
from ._options import Output, Text, optional
from ._saved import Folder, Level, load_latest


def profile(
    saved: Folder,
    file: Annotated[str, Argument(metavar="FILE", help="A table with one row a vertex.")],
    text: Text,
    output: Output,
    vertex: Annotated[str | None, optional("COLUMN", "The column of the IDs.")] = None,
    category: Categories = None,
    level: Level = None,
    device: Annotated[DeviceName, Option(help="auto is the GPU if the work repays it.")] = "auto",
) -> None:
    """The IDs are --vertex; else the column vertex, id or node; else the first but row numbers."""
    output.check(["vertices", *TABLES], [file], kind="profile")
    result, history = load_latest(saved)
    result = result if level is None else result.at(level)
    table = read_attributes(
        file, category or (), vertex, result.input.records, to_save=True, **text.keywords
    )
    found = Profiled.of(
        history if history is not None and level is None else result, table, category, device
    )
    summary = found.facts() | {"previous": result.summary["fingerprint"]}
    output.save("profile", {"vertices": result.vertices, **found.tables}, summary)
    output.show(summary, found.lines())
