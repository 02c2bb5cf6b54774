"""The `Ensemble`: samplers fill it and every analysis reads it."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import replace
from functools import wraps
from os import PathLike
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ..backend import Array, Device, DeviceName, Frame, Picklable, public_call
from ..graph import Graph, as_graph, input_lines
from ..report import notebook_summary
from ..storage import Saved
from ._coassignment import coassignment
from ._confidence import confidence
from ._entropy import distinct_partitions, entropy
from ._given_labels import read_labels
from ._monitor import fitting_samples, monitor
from ._pictures import plot
from ._predictability import predictability
from ._runs import LouvainRuns, modularities
from ._samples import Samples
from ._saving import save_samples, saved_samples
from .blocks import find_blocks
from .consensus import find_consensus
from .modes import find_modes

P = ParamSpec("P")
T = TypeVar("T")


def _method(
    analysis: Callable[Concatenate[Samples, P], T],
) -> Callable[Concatenate["Ensemble", P], T]:
    @wraps(analysis)
    def method(self: "Ensemble", /, *arguments: P.args, **options: P.kwargs) -> T:
        return analysis(self._data, *arguments, **options)

    return public_call(method)


class Ensemble(Picklable):
    """Many plausible partitions of the same vertices, to be read together.

    `sample_pool` and `sample_sbm` return one, and `Ensemble.from_labels` wraps your own.
    """

    blocks = _method(find_blocks)
    coassignment = _method(coassignment)
    confidence = _method(confidence)
    consensus = _method(find_consensus)
    distinct = _method(distinct_partitions)
    entropy = _method(entropy)
    modes = _method(find_modes)
    monitor = _method(monitor)
    plot = _method(plot)
    predictability = _method(predictability)
    _repr_html_ = notebook_summary("samples")

    def __init__(self, data: Samples) -> None:
        self._data = replace(data, device=data.device.local)
        self.graph = data.graph
        """The graph that was partitioned, or None."""
        self.resolution = data.resolution
        """The resolution that the edge consensus takes by default."""
        self.computed_on = data.device.label
        """Where the samples were drawn: "cpu", "gpu" or "cpu+gpu"."""

    @staticmethod
    @public_call
    def from_labels(labels: Any, *, graph: Any = None, device: DeviceName = "auto") -> "Ensemble":
        """Wrap partitions made elsewhere.

        Parameters
        ----------
        labels
            Samples by vertices; any integers or strings. An array's columns follow the graph's own
            order or, for an edge table, its sorted IDs. A data frame's columns are named by the
            IDs, or by (side, ID), in any order.
        graph
            The graph that was partitioned. Analyses of edges need it, and with it each sample's
            `score` is its modularity.

        Examples
        --------
        >>> Ensemble.from_labels([[7, 3, 3], [0, 0, 0]]).labels
        array([[1, 0, 0],
               [0, 0, 0]], dtype=int32)
        """
        graph = None if graph is None else as_graph(graph, device)
        partitions, index, target = read_labels(labels, graph, device)
        scores = {} if graph is None else {"score": modularities(graph, partitions, target)}
        return Ensemble(Samples(partitions, index, graph, target, scores))

    @staticmethod
    def _from_saved(saved: Saved, device: Device) -> "Ensemble":
        return Ensemble(saved_samples(saved, device))

    @property
    def n_samples(self) -> int:
        return self._data.n_samples

    @property
    def n_vertices(self) -> int:
        return self._data.n_vertices

    @property
    @public_call
    def labels(self) -> Array:
        """Samples by vertices. Each row runs 0..k-1 by falling community size."""
        index = self._data.index
        return index.for_caller(index.to_rows(self._data.partitions))

    @property
    def vertex_ids(self) -> Array:
        """The ID of each column of `labels`: a host array, or a cuDF series for cuDF input."""
        ids = self._data.index.table({})["vertex"]
        return ids.to_numpy() if self._data.index.frames.name == "pandas" else ids

    @property
    def vertex_sides(self) -> Array | None:
        """The side of each column of `labels` as a host array, or None if there are no two."""
        index = self._data.index
        return index.table({})["side"].to_numpy() if index.sides else None

    @property
    @public_call
    def samples(self) -> Frame:
        """One row a sample: its number of communities `k`, its `score` and the sampler's own."""
        return self._data.table()

    @public_call
    def best(self) -> Frame:
        """Return the sample with the highest score, as `vertex` and `partition`."""
        return self._data.best()

    @public_call
    def condition(
        self,
        observed: Mapping[Any, Any] | None = None,
        *,
        together: Iterable[tuple[Any, Any]] = (),
        apart: Iterable[tuple[Any, Any]] = (),
        consensus: Any = None,
    ) -> Self:
        """Return the samples that fit what was observed, as an ensemble of the same kind.

        Parameters
        ----------
        observed
            For each watched vertex, by ID, the consensus `partition` that it was found in.
        together, apart
            Pairs of IDs that were found in one community, or in two.
        consensus
            The partition whose labels `observed` uses. By default, this ensemble's `consensus()`.
            The result has its own, so pass the first one again to keep the numbers.

        Examples
        --------
        >>> from gpucommunity import Ensemble
        >>> ensemble = Ensemble.from_labels([[0, 0, 0, 1, 1]] * 30 + [[0, 0, 1, 1, 1]] * 20)
        >>> ensemble.condition({2: 1}).n_samples, ensemble.condition(together=[(0, 2)]).n_samples
        (20, 30)
        """
        conditioned = copy(self)
        conditioned._data = fitting_samples(self._data, observed, together, apart, consensus)
        return conditioned

    @public_call
    def save(self, path: str | PathLike[str]) -> None:
        """Write the samples and their graph to a folder, all or nothing. `load` reads it.

        Examples
        --------
        >>> import tempfile
        >>> from gpucommunity import load
        >>> with tempfile.TemporaryDirectory() as path:
        ...     Ensemble.from_labels([[0, 0, 1], [0, 0, 0]]).save(path)
        ...     load(path).labels.tolist()
        [[0, 0, 1], [0, 0, 0]]
        """
        kind, tables, summary = self._own_parts()
        save_samples(self._data, path, kind, tables, {"device": self.computed_on, **summary})

    def _own_parts(self) -> tuple[str, dict[str, Frame], dict[str, Any]]:
        """Return the kind of folder, and the tables and summary that a sampler adds to it."""
        return "ensemble", {}, {}

    def _own_lines(self) -> list[str]:
        """Return what a sampler adds to the printed summary."""
        return []

    def __repr__(self) -> str:
        k, graph = self._data.k, self.graph
        fewest, most = int(k.min()), int(k.max())
        headline = (
            f"<{type(self).__name__}: {self.n_samples:,} partitions of {self.n_vertices:,} "
            f"vertices into {fewest:,} to {most:,} communities, on the {self.computed_on.upper()}>"
        )
        read = [] if graph is None else input_lines(graph.summary(), self._data.directed)
        return "\n".join([headline, *self._own_lines(), *read])


def louvain_ensemble(
    graph: Graph, runs: LouvainRuns, n_samples: int, device: Device, progress: bool | None = False
) -> Ensemble:
    columns = runs.run(graph, n_samples, device, progress)
    return Ensemble(Samples(columns.pop("partition"), graph.index, graph, device, columns))
