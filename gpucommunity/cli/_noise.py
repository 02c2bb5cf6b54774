"""`gpucommunity noise`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from typer import Option

from ..backend import PANDAS, Frame
from ..errors import InputError
from ..graph import input_lines, read_vertex_table
from ..modularity import Engine
from ..noise import (
    GeneratorName,
    Search,
    likely_leaders,
    read_loss,
    rewire,
    sample_pool,
    survey,
    validate,
)
from ._noise_text import describe
from ._options import Input, Output, Spread
from ._report import Report, noise_contents

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class Drawing:
    """The options that `sample_pool`, `rewire` and `validate` share."""

    n_samples: Annotated[
        int, Option("--samples", "--n-samples", metavar="N", help="How many variants to draw.")
    ] = 1000
    p_b: Annotated[
        float, Option(metavar="NUMBER", help="Above 0 and at most 1. Lower is noisier.")
    ] = 0.875
    generator: Annotated[
        GeneratorName, Option(help="block also moves weak edges within communities and roles.")
    ] = "inplace"
    unit: Annotated[
        float | None,
        Option(metavar="WEIGHT", help="Of one record.  [default: 1 for counts, else the median]"),
    ] = None
    resolution: Annotated[
        float, Option(metavar="NUMBER", help="Higher values give smaller communities.")
    ] = 1.0
    engine: Annotated[Engine, Option(help="auto is native, which batches the runs.")] = "auto"


@dataclass(frozen=True)
class Known:
    """What the user knows of the network."""

    groups: Annotated[
        Path | None,
        Option(metavar="FILE", help="For --generator block: CSV or Parquet of vertex, partition."),
    ] = None
    roles: Annotated[
        Path | None,
        Option(metavar="FILE", help="For --generator block: CSV or Parquet of vertex, role."),
    ] = None
    observed: Annotated[
        list[str] | None,
        Option(metavar="ID=N", help="Keep the variants in which this vertex is in partition N."),
    ] = None
    loss: Annotated[
        str,
        Option(metavar="COSTS", help="Of taking a boss; manager; member for each of the three."),
    ] = "0,1,1;1,0,1;1,1,0"

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.groups, self.roles) if path is not None]

    def hierarchy(self, encoding: str) -> dict[str, pd.DataFrame]:
        files = {"groups": self.groups, "roles": self.roles}
        return {
            name: read_vertex_table(path, of_labels=True, encoding=encoding)
            for name, path in files.items()
            if path is not None
        }

    def observations(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for text in self.observed or []:
            vertex, _, number = text.rpartition("=")
            if not (vertex and number.isdecimal()) or vertex in found:
                raise InputError(f"--observed is {text!r}; pass ID=PARTITION, once for each ID")
            found[vertex] = int(number)
        return found


def noise(
    drawing: Drawing,
    known: Known,
    data: Input,
    compute: Spread,
    output: Output,
    report: Report,
    method: Annotated[
        Literal["edge", "frequency", "fraction"], Option("--consensus", help="How to find it.")
    ] = "edge",
    n_watched: Annotated[
        int, Option("--monitor", metavar="N", min=1, help="How many vertices to pick.")
    ] = 5,
    rewiring: Annotated[
        bool, Option("--rewire", help="Also rewire repeatedly, and report the drift.")
    ] = False,
    search: Annotated[Search, Option(help="How --rewire picks its next graph.")] = "modularity",
    validating: Annotated[
        bool, Option("--validate", help="Also score each consensus on matched LFR graphs.")
    ] = False,
    lfr_graphs: Annotated[int, Option(metavar="N", min=2, help="For --validate.")] = 20,
) -> None:
    if search != "modularity" and not rewiring:
        raise InputError("--search has no effect alone; add --rewire")
    names = ["vertices", "monitor", "partitions", "samples"]
    names += ["rounds", "rewired", "rewired_edges"] * rewiring + [
        "validation",
        "match",
    ] * validating
    output.check(names, data.paths + known.paths, report.wanted, kind="noise")
    hierarchy, observed = known.hierarchy(data.encoding), known.observations()
    loss = read_loss([row.split(",") for row in known.loss.split(";")])
    options = asdict(drawing) | compute.keywords

    with compute.open(data) as (graph, client):
        pool = sample_pool(graph, **hierarchy, **options, client=client)
    tables, summary = survey(
        pool,
        method=method,
        n_watched=n_watched,
        loss=loss,
        observed=observed,
        progress=compute.progress,
    )
    summary |= _highlights(tables) | graph.summary()
    if rewiring:
        rewired = rewire(graph, search=search, **hierarchy, **options)
        edges = rewired.graph.arcs if graph.directed else rewired.graph.edges
        tables |= {"rounds": rewired.rounds, "rewired": rewired.vertices, "rewired_edges": edges}
        summary["rewiring"] = rewired.summary
    if validating:
        found = validate(
            graph, n_graphs=lfr_graphs, rewiring=search if rewiring else None, **options
        )
        tables |= {"validation": found.methods, "match": found.match}
        summary["validation"] = _records(found.methods)
    page = report.page(noise_contents, graph, pool._data.device, tables, summary)
    output.save("noise", tables, summary, page)
    output.show(summary, [*describe(summary), "", *input_lines(summary, graph.directed)])


def _highlights(tables: Mapping[str, Frame]) -> dict[str, Any]:
    """Return the few rows that a person reads first."""
    vertices = PANDAS.adopt(tables["vertices"])
    doubtful = vertices[vertices.confidence < 1].nsmallest(_ROWS_SHOWN, "confidence")
    leaders = likely_leaders(vertices, 2 * _ROWS_SHOWN)
    who = [name for name in ("vertex", "side", "partition") if name in vertices]
    return {
        "largest_communities": vertices.partition.value_counts().head(2 * _ROWS_SHOWN).tolist(),
        "least_certain": _records(doubtful[[*who, "confidence", "runner_up"]]),
        "leaders": _records(leaders[[*who, "role", "boss", "manager", "followers"]]),
        "monitor": _records(tables["monitor"]),
    }


def _records(table: Frame) -> list[dict[str, Any]]:
    return PANDAS.adopt(table).to_dict("records")
