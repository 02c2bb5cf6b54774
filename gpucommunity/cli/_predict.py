"""`gpucommunity predict`."""

from dataclasses import replace
from typing import Annotated, cast

from typer import Option

from .. import detection
from ..backend import DeviceName, select_device
from ..errors import EmptyInputError, InputError
from ..graph import Graph, fingerprint
from ..graph.points import PointGraph
from ..report import counted
from ._options import Compute, Input, Output, graph_lines, optional
from ._saved import Folder, load_latest

_READING = "separator", "decimal", "header", "skip_lines", "comment", "encoding"


def predict(
    saved: Folder,
    data: Input,
    compute: Compute,
    output: Output,
    min_confidence: Annotated[
        float, Option(metavar="0..1", help="Below it, a vertex gets the partition -1.")
    ] = detection.MIN_CONFIDENCE,
    old_points: Annotated[
        str | None, optional("FILE", "The points that were clustered, if FILE holds new ones.")
    ] = None,
) -> None:
    output.check(["vertices"], [*data.paths, *filter(None, [old_points])], kind="predict")
    result, _ = load_latest(saved)
    try:
        if result.input.points or old_points:
            graph = _links(data, old_points, result, compute.device)
        else:
            graph = data.read(compute.device, like=result.input)
    except EmptyInputError:
        graph = None
    tags = result.predict(graph or [], min_confidence=min_confidence, **compute.keywords)
    n_tagged = int((tags["partition"] >= 0).sum())
    summary = {
        "n_new_vertices": len(tags),
        "n_tagged": n_tagged,
        "options": {"min_confidence": min_confidence},
        "previous": result.summary["fingerprint"],
        **(graph.summary() if graph else {}),
    }
    output.save("predict", {"vertices": tags}, summary)
    found = f"Tagged {n_tagged:,} of {counted(len(tags), 'new vertex', 'new vertices')}."
    output.show(summary, [found, *(graph_lines(graph) if graph else [])])


def _links(data: Input, path: str | None, result: detection.Result, device: DeviceName) -> Graph:
    """Return the links from new points to the old ones, which a result does not hold."""
    if not (path and data.file and result.input.points):
        raise InputError("to place points, give a result of --points, FILE and --old-points FILE")
    old = replace(data, file=path).read(device, like=result.input)
    if fingerprint(old, select_device("cpu")) != result.summary["fingerprint"]:
        raise InputError("--old-points are not those of the result; name the file that it read")
    reading = {name: getattr(data, name) for name in _READING}
    return cast(PointGraph, old).link(data.file, device=device, **reading)
