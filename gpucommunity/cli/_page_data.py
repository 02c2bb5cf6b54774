"""From a command's results to the plain tables that its page works on."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .. import insight
from ..backend import PANDAS, Frame, to_host
from ..detection import Result
from ..graph import Graph, VertexIndex
from ..report import PageData, time_labels
from ..tracking import History
from ._attributes import Profiled

_MOST_FINDINGS = 20_000
_OF_MEMBERS = ["partition", "confidence", "runner_up", "core"]
_NAME_COLUMNS = ("name", "label")
_NO_EDGES = pd.DataFrame(columns=["source", "destination", "weight"], dtype=int)


def of_partition(vertices: Frame, graph: Graph, by: str = "partition") -> PageData:
    """Any further columns of `vertices` are shown as attributes."""
    table = PANDAS.adopt(vertices).rename(columns={by: "partition"}).reset_index(drop=True)
    ids, members = _ids(table), _members(table)
    edges = _edges(graph, ids)
    return PageData(
        ids,
        members.assign(step=0, degree=_degrees(edges, len(ids))),
        table.groupby("partition").size().reset_index(name="size").assign(step=0),
        edges,
        attributes=table.drop(columns=[*ids, *members], errors="ignore"),
        by=by,
    )


def of_result(
    result: Result, graph: Graph, attributes: Frame, profiled: Profiled | None
) -> PageData:
    ids, chosen = _ids(result.vertices), result.summary["level"]
    levels, edges = [*map(result.at, range(len(result.levels)))], _edges(graph, ids)
    degree, personal = _degrees(edges, len(ids)), _personal(result.summary)
    return PageData(
        members=_by_step(_members(level.vertices).assign(degree=degree) for level in levels),
        communities=_by_step(level.communities for level in levels),
        cores=_by_step(level.cores for level in levels),
        events=PANDAS.adopt(result.events).assign(step=chosen),
        shared=_shared(result, personal).assign(step=chosen),
        edges=edges,
        findings=_findings(profiled, chosen, personal),
        steps=[*map(str, range(len(levels)))],
        verdicts=[level.summary["verdict"] for level in levels],
        start=chosen,
        **_described(ids, attributes, profiled, personal),
    )


def of_history(history: History, attributes: Frame, profiled: Profiled | None) -> PageData:
    """A history has the links and the cores of its last window alone."""
    windows, latest = PANDAS.adopt(history.windows).sort_values("window"), history.latest
    windows = windows[windows["rows"] > 0]
    starts, last = pd.Index(windows["window"]), len(windows) - 1

    def stepped(table: Frame) -> pd.DataFrame:
        """What happened in an empty window goes with the next that has rows."""
        table = PANDAS.adopt(table)
        step = starts.searchsorted(table["window"]).clip(max=last)
        return table.drop(columns="window").assign(step=step)

    vertices = stepped(history.vertices)
    ids = _ids(vertices).drop_duplicates(ignore_index=True)
    earlier = vertices[vertices["step"] < last]
    now = _members(latest.vertices).assign(step=last, row=_rows(latest.vertices, ids))
    edges, degree = _NO_EDGES, np.full(len(ids), np.nan)
    if history._kept.open_tables:  # records are not saved by default, and today may have none
        degree = _degrees(edges := _edges(history.graph, ids), len(ids))
    members = [
        _members(earlier).assign(step=earlier["step"].to_numpy(), row=_rows(earlier, ids)),
        now.assign(degree=degree[now["row"]]),
    ]
    events, personal = PANDAS.adopt(history.events), _personal(history.summary)
    findings = _findings(profiled, last, personal)
    if findings is not None and "window" in findings:
        findings = stepped(findings.fillna({"window": starts[last]}))
    return PageData(
        members=pd.concat([part for part in members if len(part)], ignore_index=True),
        communities=stepped(history.communities),
        cores=PANDAS.adopt(latest.cores).assign(step=last),
        events=stepped(events).assign(window=time_labels(events["window"])),
        shared=_shared(latest, personal).assign(step=last),
        edges=edges,
        findings=findings,
        axis="window",
        steps=time_labels(starts),
        verdicts=windows["verdict"].tolist(),
        start=last,
        **_described(ids, attributes, profiled, personal),
    )


def _ids(vertices: Frame) -> pd.DataFrame:
    names = [name for name in ("vertex", "side") if name in vertices.columns]
    return PANDAS.adopt(vertices[names]).reset_index(drop=True)


def _members(vertices: Frame) -> pd.DataFrame:
    table = PANDAS.adopt(vertices[[name for name in _OF_MEMBERS if name in vertices.columns]])
    return table.reset_index(drop=True).assign(row=np.arange(len(table), dtype=np.int32))


def _by_step(tables: Iterable[Frame]) -> pd.DataFrame:
    parts = [PANDAS.adopt(table).assign(step=step) for step, table in enumerate(tables)]
    return pd.concat(parts, ignore_index=True)


def _rows(table: Frame, ids: pd.DataFrame) -> np.ndarray:
    """Return the row of `ids` that each row of a table names, or -1."""
    return to_host(VertexIndex.from_table(ids).codes_in(_ids(table)))


def _edges(graph: Graph, ids: pd.DataFrame) -> pd.DataFrame:
    source, destination, weight = map(to_host, graph.edge_list)
    row = to_host(VertexIndex.from_table(ids).codes_from(graph.index))
    edges = pd.DataFrame({"source": row[source], "destination": row[destination], "weight": weight})
    return edges[source != destination]


def _degrees(edges: pd.DataFrame, n: int) -> np.ndarray:
    return np.bincount(np.r_[edges["source"], edges["destination"]], minlength=n)


def _described(
    ids: pd.DataFrame, table: Frame, profiled: Profiled | None, personal: list[str]
) -> Mapping[str, Any]:
    """Return the vertices with any names, and their other attributes."""
    if table is None or not (profiled and profiled.tables):
        return {"vertices": ids}
    table = PANDAS.adopt(table).set_axis(_rows(table, ids)).drop(columns=personal, errors="ignore")
    table = table[(table.index >= 0) & ~table.index.duplicated()]
    folded = {str(name).lower(): name for name in table}
    if name := next((folded[name] for name in _NAME_COLUMNS if name in folded), None):
        ids = ids.assign(name=table[name].astype("string"))
    tested = profiled.tables["profile"]
    attributes = table.drop(columns=[*ids.columns.drop("name", "ignore"), name], errors="ignore")
    # Nullable types, so that a vertex without a row does not turn the others' integers into floats.
    nullable = attributes.convert_dtypes().dtypes.items()
    whole = {name: dtype for name, dtype in nullable if dtype.kind in "biu"}
    attributes = attributes.astype(whole).reindex(ids.index)
    for flag in attributes.select_dtypes("boolean"):
        if attributes[flag].all():  # a list of the marked says that the others are not
            attributes[flag] = attributes[flag].fillna(False)
    return {
        "vertices": ids,
        "attributes": attributes,
        "categories": {*tested["attribute"][tested["share"].notna()]},
    }


def _findings(profiled: Profiled | None, step: int, personal: list[str]) -> pd.DataFrame | None:
    if not (profiled and profiled.tables):
        return None
    rows = profiled.findings()
    rows = rows[~rows["attribute"].isin(personal)].head(_MOST_FINDINGS)
    return rows.assign(step=step, text=insight.findings(rows))


def _shared(result: Result, personal: list[str]) -> pd.DataFrame:
    table = PANDAS.adopt(result.shared)
    return table.drop(columns="value") if personal else table


def _personal(summary: Mapping[str, Any]) -> list[str]:
    """Return the columns that linked records, unless their values were asked for."""
    records = summary["input"].get("records")
    return records["via"] if records and not records["keep_values"] else []
