"""`gpucommunity detect`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from typer import Exit, Option

from .. import detection
from ..errors import InputError
from ..storage import without_secrets
from ._options import Input, Output, Spread, optional
from ._report import Report, detect_contents

NOT_CLEAR = 3


@dataclass(frozen=True)
class Detecting:
    """The keywords of `detect` that a later run inherits."""

    resolution: Annotated[
        str | None,
        optional("auto|NUMBER", "Higher values give smaller communities.  [default: auto]"),
    ] = None
    weighting: Annotated[
        detection.Weighting | None,
        Option(
            help="Weights as they are, damped by a log (auto), or not at all.", show_default=False
        ),
    ] = None
    method: Annotated[
        detection.Method | None,
        Option(help="sbm also finds groups that link to each other.", show_default=False),
    ] = None
    max_size: Annotated[int | None, optional("N", "Divide any larger community.")] = None
    remember: Annotated[
        int | None, optional("N", "Runs within which a community can return.  [default: 30]")
    ] = None
    engine: Annotated[
        Literal["native", "cugraph"], Option(help="Whose code does the plain Louvain runs.")
    ] = "native"

    @property
    def keywords(self) -> dict[str, Any]:
        return asdict(self) | {"resolution": self.resolution and _auto_or_number(self.resolution)}


def detect(
    detecting: Detecting,
    data: Input,
    compute: Spread,
    output: Output,
    report: Report,
    level: Annotated[int | None, optional("N", "Answer with this level; 0 is the finest.")] = None,
    previous: Annotated[
        str | None,
        optional("DIR", "An earlier result to carry on from, or an empty folder on the first day."),
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit 3 unless the verdict is clear.")] = False,
) -> None:
    options = detecting.keywords | compute.keywords
    output.check(detection.TABLES, data.paths, report.wanted, kind="detect")
    earlier = detection.read_previous(previous)
    with compute.open(data, like=earlier.input if earlier else None) as (graph, client):
        result = detection.detect(graph, level=level, previous=earlier, client=client, **options)
    output.save("detect", *result._to_save(), report.page(detect_contents, graph, result))
    starts = (
        [f"{without_secrets(previous)} is empty, so the numbers start here."]
        if previous and not earlier
        else []
    )
    output.show(result.summary, result.describe() + starts)
    if strict and result.summary["verdict"] != "clear":
        raise Exit(NOT_CLEAR)


def _auto_or_number(resolution: str) -> float | Literal["auto"]:
    try:
        return "auto" if resolution == "auto" else float(resolution)
    except ValueError:
        raise InputError(f"--resolution is {resolution!r}; pass auto or a number") from None
