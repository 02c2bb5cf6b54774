"""`gpucommunity rewind`."""

from dataclasses import replace
from typing import Annotated

from typer import Argument

from ..storage import load_folder
from ..tracking import TABLES, History
from ._options import Output


def rewind(
    saved: Annotated[str, Argument(metavar="DIR", help="A folder that track wrote.")],
    window: Annotated[str, Argument(metavar="WINDOW", help="The start of the first one to undo.")],
    output: Output,
) -> None:
    """Without -o, DIR itself is rewound."""
    output = replace(output, folder=output.folder or saved)
    output.check(TABLES, [], kind="track")
    history = History._from_saved(load_folder(saved, "track")).rewind(window)
    history.save(str(output.folder), csv=output.csv)
    output.show(history.summary, history._sentences()[0])
