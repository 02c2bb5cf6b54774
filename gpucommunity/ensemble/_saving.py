"""An ensemble and its graph as tables. A sampler adds whatever else its ensembles hold."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from ..backend import PANDAS, Device, Frame
from ..graph import EdgeList, Graph, ReadReport, VertexIndex, fingerprint
from ..storage import Saved, save_folder
from ._samples import Samples


def save_samples(
    ensemble: Samples,
    path: str | PathLike[str],
    kind: str,
    own_tables: Mapping[str, Frame],
    own_summary: Mapping[str, Any],
) -> None:
    graph, device, index = ensemble.graph, ensemble.device, ensemble.index
    codes = np.arange(len(index), dtype=np.int32)
    positions = {} if index.order is None else {"position": index.rows_of(codes)}
    tables = {
        "vertices": index.by_code.table(positions),
        "samples": ensemble.table(),
        "labels": PANDAS.table({"partition": ensemble.partitions.ravel()}),
    }
    summary = {"n_samples": ensemble.n_samples, **own_summary}
    if graph is not None:
        tables["edges"] = PANDAS.table(graph.edges_on(device)._asdict())
        if graph.directed:
            tables["arcs"] = PANDAS.table(graph.arcs_on(device)._asdict())
        summary |= {"fingerprint": fingerprint(graph, device), **graph.summary()}
    save_folder(path, kind, tables | dict(own_tables), summary)


def saved_samples(saved: Saved, device: Device) -> Samples:
    def edges(name: str) -> EdgeList:
        return EdgeList(*(saved.tables[name][column].to_numpy() for column in EdgeList._fields))

    index, graph = VertexIndex.from_table(saved.tables["vertices"]), None
    if "position" in saved.tables["vertices"]:
        index = replace(index, order=saved.tables["vertices"]["position"].to_numpy().argsort())
    if "edges" in saved.tables:
        arcs = edges("arcs") if "arcs" in saved.tables else None
        graph = Graph(index, edges("edges"), ReadReport(**saved.summary["input"]), arcs)
    rows = saved.tables["samples"]
    labels = device.asarray(saved.tables["labels"]["partition"].to_numpy())
    statistics = {name: device.asarray(rows[name].to_numpy()) for name in rows if name != "k"}
    return Samples(labels.reshape(len(rows), -1), index, graph, device, statistics)
