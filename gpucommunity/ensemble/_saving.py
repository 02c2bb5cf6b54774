"""An ensemble and its graph as tables. A sampler adds whatever else its ensembles hold."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any

from ..backend import PANDAS, Array, Device, Frame
from ..graph import EdgeList, Graph, ReadReport, VertexIndex, fingerprint
from ..storage import Saved, save_folder

if TYPE_CHECKING:
    from ._ensemble import Ensemble


def save(ensemble: "Ensemble", path: str | PathLike[str]) -> None:
    """Write the samples and their graph to a folder, all or nothing. `load` reads it.

    Examples
    --------
    >>> import tempfile
    >>> from gpucommunity import Ensemble, load
    >>> with tempfile.TemporaryDirectory() as path:
    ...     Ensemble.from_labels([[0, 0, 1], [0, 0, 0]]).save(path)
    ...     load(path).labels.tolist()
    [[0, 0, 1], [0, 0, 0]]
    """
    save_with(ensemble, path, "ensemble", {}, {})


def save_with(
    ensemble: "Ensemble",
    path: str | PathLike[str],
    kind: str,
    own_tables: Mapping[str, Frame],
    own_summary: Mapping[str, Any],
) -> None:
    graph, device = ensemble.graph, ensemble.device
    tables = {
        "vertices": ensemble.index.table({}),
        "samples": ensemble.samples,
        "labels": PANDAS.table({"partition": ensemble.partitions.ravel()}),
    }
    summary = {"n_samples": ensemble.n_samples, "device": ensemble.computed_on, **own_summary}
    if graph is not None:
        tables["edges"] = PANDAS.table(graph._edge_list(device)._asdict())
        if graph.directed:
            tables["arcs"] = PANDAS.table(graph._arc_list(device)._asdict())
        summary |= {"fingerprint": fingerprint(graph, device), **graph.summary()}
    save_folder(path, kind, tables | dict(own_tables), summary)


def saved_samples(saved: Saved, device: Device) -> tuple[Array, dict[str, Array]]:
    """Return an ensemble's `partitions` and `statistics`."""
    samples = saved.tables["samples"]
    labels = device.asarray(saved.tables["labels"]["partition"].to_numpy())
    statistics = {name: device.asarray(column.to_numpy()) for name, column in samples.items()}
    return labels.reshape(len(samples), -1), statistics


def saved_graph(saved: Saved) -> Graph:
    def edges(name: str) -> EdgeList:
        return EdgeList(*(saved.tables[name][column].to_numpy() for column in EdgeList._fields))

    arcs = edges("arcs") if "arcs" in saved.tables else None
    return Graph(saved_index(saved), edges("edges"), ReadReport(**saved.summary["input"]), arcs)


def saved_index(saved: Saved) -> VertexIndex:
    return VertexIndex(saved.tables["vertices"]["vertex"], PANDAS)
