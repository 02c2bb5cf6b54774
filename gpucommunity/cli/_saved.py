"""What the commands that read a saved result share."""

from typing import Annotated

from typer import Argument

from ..detection import Result
from ..errors import InputError
from ..graph import Graph
from ..storage import load_folder
from ..tracking import History
from ._options import Input, optional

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
        graph = data.read("auto", like=result.input)
    elif data.file and result.input.records:
        graph = history.graph_of(data.file, **data.options(history.input))
    elif data == Input():
        graph = history.graph
    else:
        raise InputError("a history holds its last window's rows; give no FILE or reading option")
    return (result if level is None else result.at(level)), graph
