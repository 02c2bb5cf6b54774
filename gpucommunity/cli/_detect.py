"""`gpucommunity detect`."""

from typing import Annotated, Literal

from typer import Exit, Option

from .. import detection
from ..errors import InputError
from ._options import Input, Output, Spread, graph_lines, optional
from ._report import Report, detect_contents

NOT_CLEAR = 3


def detect(
    data: Input,
    compute: Spread,
    output: Output,
    report: Report,
    resolution: Annotated[
        str, Option(metavar="auto|NUMBER", help="Higher values give smaller communities.")
    ] = "auto",
    weighting: Annotated[
        detection.Weighting, Option(help="Weights as they are, damped by a log, or not at all.")
    ] = "auto",
    method: Annotated[
        detection.Method, Option(help="sbm also finds groups that link to each other.")
    ] = "consensus",
    previous: Annotated[
        str | None, optional("DIR", "An earlier result, whose numbers and columns carry over.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit 3 unless the verdict is clear.")] = False,
) -> None:
    chosen = _auto_or_number(resolution)
    output.check(detection.TABLES, data.paths, report.wanted, kind="detect")
    earlier = None if previous is None else detection.load_result(previous)
    with compute.open(data, like=earlier.input if earlier else None) as (graph, client):
        result = detection.detect(
            graph,
            resolution=chosen,
            weighting=weighting,
            method=method,
            previous=earlier,
            client=client,
            **compute.keywords,
        )
    output.save(
        "detect", result.tables, result.summary, report.page(detect_contents, graph, result)
    )
    output.show(result.summary, result.describe() + graph_lines(graph))
    if strict and result.summary["verdict"] != "clear":
        raise Exit(NOT_CLEAR)


def _auto_or_number(resolution: str) -> float | Literal["auto"]:
    try:
        return "auto" if resolution == "auto" else float(resolution)
    except ValueError:
        raise InputError(f"--resolution is {resolution!r}; pass auto or a number") from None
