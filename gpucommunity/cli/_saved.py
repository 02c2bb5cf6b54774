"""`gpucommunity explain`, `export` and `split`, and how any command opens a saved result."""

from typing import Annotated

from typer import Argument, Option

from ..backend import PANDAS
from ..detection import TABLES, Result
from ..errors import InputError
from ..graph import Graph
from ..storage import check_output_file, load_folder, to_json, without_secrets
from ..tracking import History
from ._options import AsJson, Compute, Input, Output, optional
from ._terminal import say

Folder = Annotated[str, Argument(metavar="DIR", help="A folder that detect or track wrote.")]
Level = Annotated[int | None, optional("N", "Use this level of the result; 0 is the finest.")]


def load_latest(folder: str) -> tuple[Result, History | None]:
    """Return a folder's result: of a history, the last window's."""
    saved = load_folder(folder)
    if saved.kind == "track":
        history = History._from_saved(saved)
        return history.latest, history
    if saved.kind != "detect":
        raise InputError(
            f"{str(saved.folder)!r} holds a result of {saved.kind!r}; "
            "name one of 'detect' or 'track'"
        )
    return Result._from_saved(saved), None


def load_with_graph(folder: str, data: Input, level: int | None) -> tuple[Result, Graph]:
    result, history = load_latest(folder)
    if history is None:
        if not data.file and data.example is None:
            raise InputError("a result of detect holds no edges; also give the FILE that it read")
        graph = data.read("auto", like=result.input)
    elif data.file and result.input.records:
        graph = history.graph_of(data.file, **data.options(history.input))
    elif data == Input():
        graph = history.graph
    else:
        raise InputError("a history holds its last window's rows; give no FILE or reading option")
    return (result if level is None else result.at(level)), graph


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
    output.check(TABLES, data.paths, kind="detect")
    whole, graph = load_with_graph(saved, data, level)
    result = whole.split(community, graph, n_communities=n_communities, **compute.keywords)
    output.save("detect", *result._to_save(), basis=result._basis, overwrite=overwrite)
    output.show(result.summary, result.describe())
