"""`gpucommunity explain`."""

from typing import Annotated

from typer import Argument

from ..backend import PANDAS
from ..storage import to_json
from ._options import AsJson, Input, optional
from ._saved import Folder, Level, load_with_graph
from ._terminal import say


def explain(
    saved: Folder,
    vertex: Annotated[str, Argument(metavar="VERTEX", help="Its ID.")],
    data: Input,
    side: Annotated[str | None, optional("COLUMN", "Of an ID that is on both sides.")] = None,
    level: Level = None,
    as_json: AsJson = False,
) -> None:
    """FILE is the graph that detect read. A folder of track needs one only for records."""
    result, graph = load_with_graph(saved, data, level)
    found = result.explain(vertex if side is None else (side, vertex), graph)
    tables = {"communities": found.communities, "neighbours": found.neighbours}
    if found.shared is not None:
        tables["shared"] = found.shared
    if as_json:
        rows = {name: PANDAS.adopt(table).to_dict("records") for name, table in tables.items()}
        say(to_json(found.summary | rows).splitlines())
    else:
        say(repr(found).splitlines())
