"""`gpucommunity predict`."""

from typing import Annotated

from typer import Option

from .. import detection
from ..errors import EmptyInputError
from ..report import counted
from ._options import Compute, Input, Output, graph_lines
from ._saved import Folder, load_latest


def predict(
    saved: Folder,
    data: Input,
    compute: Compute,
    output: Output,
    min_confidence: Annotated[
        float, Option(metavar="0..1", help="Below it, a vertex gets the partition -1.")
    ] = detection.MIN_CONFIDENCE,
) -> None:
    output.check(["vertices"], data.paths, kind="predict")
    result, _ = load_latest(saved)
    try:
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
