"""What `detect` returns."""

from contextlib import suppress
from functools import cached_property, partial
from numbers import Real
from operator import itemgetter
from os import PathLike
from typing import Any, Self

from .. import report
from ..backend import PANDAS, DeviceName, Frame, cudf_frames, public_call, select_device
from ..ensemble import Ensemble
from ..errors import EmptyInputError, InputError
from ..graph import ReadReport, as_graph
from ..lineage import Predictor
from ..partition import Partition, table
from ..storage import Saved, load_folder
from ._describe import describe

TABLES = ("vertices", "communities", "blocks", "cores", "links", "degrees", "events", "flows")
MIN_CONFIDENCE = 0.6


class Result(Partition):
    """Communities, and how far they can be trusted.

    Its `plot` also draws "confidence", "stability" and "flows".
    """

    vertices = table(
        "vertices",
        "One row a `vertex`: its `partition` (its community), its `confidence` (0 to 1), its "
        "`runner_up` community (or -1), its `block`, and its `core` (or -1).",
    )
    communities = table(
        "communities",
        "One row a `partition`: its `size`, `cohesion` (stays together, 0 to 1), `separation` "
        "(stands apart, 0 to 1), the community that it is most `confused_with` (or -1), and its "
        "`rate` (the links inside it, as a multiple of chance). The largest comes first.",
    )
    blocks = table(
        "blocks",
        "One row a building `block`: the `partition` that holds most of it, its `size`, "
        "`cohesion` and `separation`.",
    )
    cores = table(
        "cores",
        "The same for each `core`: a tight group that stays together whichever community hosts it.",
    )
    links = table(
        "links",
        "The `edges` and their `weight` from community `source` to community `destination`, each "
        "pair once. It has each community with itself, its 5 heaviest partners, and every linked "
        "pair among the 100 largest.",
    )
    degrees = table(
        "degrees",
        "In the order of `vertices`: each `vertex` with its `degree` and `strength`.",
    )
    events = table(
        "events",
        "What became of each `previous` community and where each `partition` came from: the "
        '`event` ("continued", "born", "ended", "merged" or "split") and the vertices that they '
        "`shared`. An absent side is -1. Empty without `previous=`.",
    )
    flows = table(
        "flows",
        "The vertices `shared` by every `previous` community and `partition` that overlap.",
    )
    ensemble: Ensemble | None = None
    """The samples behind the confidence. `save` leaves them out, so a loaded result has None."""

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        """Return the result, having looked up all that its methods and the next day will need."""
        with saved.trusting():
            result = cls(saved.kind, {name: saved.tables[name] for name in TABLES}, saved.summary)
            result.describe()
            itemgetter("input", "model", "next_partition", "fingerprint")(saved.summary)
        return result

    @property
    def input(self) -> ReadReport:
        """How the input was read: for `read_graph(like=)`."""
        return ReadReport(**self.summary["input"])

    @public_call
    def predict(
        self,
        edges: Any,
        *,
        min_confidence: float = MIN_CONFIDENCE,
        random_state: int = 0,
        device: DeviceName = "auto",
        progress: bool | None = None,
    ) -> Frame:
        """Tag new vertices from their links, also through each other. Old vertices never move.

        Parameters
        ----------
        edges
            The new rows: a `Graph`, data with the columns that this result was read from, or
            anything that `read_graph` understands unaided.
        min_confidence
            Below it, a vertex stays untagged.
        random_state, progress
            Taken as by every computing call. Nothing here is random or long.

        Returns
        -------
        table
            One row for each `vertex` that this result lacks: its `partition`, or -1, and as its
            `confidence` the probability of its likeliest linked community (0 if there is none).

        Examples
        --------
        >>> import networkx
        >>> from gpucommunity import detect
        >>> result = detect(networkx.ring_of_cliques(8, 6))
        >>> result.predict([(100, 7), (100, 8), (101, 100), (102, 103)]).round(1)
           vertex  partition  confidence
        0     100          1         1.0
        1     101          1         0.8
        2     102         -1         0.0
        3     103         -1         0.0
        """
        if not isinstance(min_confidence, Real) or not 0 <= float(min_confidence) <= 1:
            raise InputError(
                f"min_confidence= (--min-confidence) is {min_confidence!r}; pass 0 to 1"
            )
        target, predictor = select_device(device), self._predictor
        if getattr(edges, "shape", None) != (0, 0):
            with suppress(EmptyInputError):
                graph = as_graph(edges, device, like=self.input)
                return predictor.tag(graph, min_confidence, target)
        frames = cudf_frames() if hasattr(edges, "to_cupy") else PANDAS
        return frames.adopt(predictor.vertices.head(0))

    @cached_property
    def _predictor(self) -> Predictor:
        # Copies, since the caller may sort the tables in place after the IDs have been indexed.
        vertices = PANDAS.adopt(self.vertices[["vertex", "partition", "confidence"]]).copy()
        return Predictor(vertices, PANDAS.adopt(self.communities).copy(), self.summary["model"])

    def describe(self) -> list[str]:
        """Return the summary as a few plain sentences."""
        return describe(self.summary)

    def _pictures(self) -> dict[str, report.Picture]:
        links = self.links if len(self.links) else None
        return {
            **report.partition_pictures(self.vertices, self._sketch, links=links),
            "stability": partial(report.plot_stability, self.communities, self.cores),
            "flows": partial(report.plot_flows, self.flows),
        }

    _repr_html_ = report.notebook_summary("communities")

    def __repr__(self) -> str:
        return "\n".join(self.describe())


def load_result(path: str | PathLike[str]) -> Result:
    return Result._from_saved(load_folder(path, "detect"))
