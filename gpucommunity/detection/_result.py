"""What `detect` returns."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from numbers import Real
from os import PathLike
from typing import Any, Self

from .. import insight, report
from ..backend import (
    PANDAS,
    DeviceName,
    Frame,
    cudf_frames,
    progress_bar,
    public_call,
    select_device,
)
from ..ensemble import Ensemble
from ..errors import EmptyInputError, InputError
from ..graph import EdgeList, ReadReport, annotate, as_graph, takes_graph
from ..graph.records import KnownValues
from ..lineage import Predictor
from ..modularity import graph_and_device
from ..options import check_count
from ..partition import Partition, table
from ..storage import Basis, Saved
from ._assembly import LevelView, levels_table, view_of
from ._describe import describe
from ._options import Options
from ._previous import Previous, load_chain
from ._saving import OTHER_TABLES, other_levels, own_part, saved_contents, saved_name
from ._split import divided, members_of
from ._steps import run_steps
from ._tables import OWN_TABLES

_SHARED_TABLES = (
    "levels",
    "hierarchy",
    "degrees",
    "events",
    "flows",
    "remembered",
    "neighbourhoods",
)
TABLES = (*map(saved_name, (*OWN_TABLES, *_SHARED_TABLES, *OTHER_TABLES, "holdings")),)
MIN_CONFIDENCE = 0.6


class Result(Partition):
    """Communities, and how far they can be trusted.

    Its `plot` also draws "confidence", "stability", "levels" and "flows".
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
    memberships = table(
        "memberships",
        "For each `vertex`, the `probability` of its own `partition`, which is its confidence, and "
        "of any other that reaches 0.05.",
    )
    levels = table(
        "levels",
        "One row a `level`, from the finest: its `n_communities`, `resolution`, `modularity`, the "
        "`stability` of independent runs (0 to 1), and whether it is the `chosen` one, shown here.",
    )
    hierarchy = table("hierarchy", "Each `vertex` with its community as `level_0`, `level_1`, ...")
    events = table(
        "events",
        "What became of each `previous` community and where each `partition` came from: the "
        '`event` ("continued", "born", "ended", "merged", "split" or "returned"), the vertices '
        "that they `shared`, and its `confidence`. An absent side is -1. It needs `previous=`.",
    )
    flows = table(
        "flows",
        "The vertices `shared` by every `previous` community and `partition` that overlap.",
    )
    ensemble: Ensemble | None
    """The samples behind the confidence. `save` leaves them out, so a loaded result has None."""
    _views: list[LevelView | Callable[[], LevelView]]
    _values = KnownValues()

    @classmethod
    def _showing(
        cls,
        level: int,
        views: list[Any],
        tables: Mapping[str, Frame],
        summary: Mapping[str, Any],
        sketch: EdgeList | None,
    ) -> Self:
        """Return the result at one level, given what all levels share."""
        view = view_of(views, level)
        tables = {name: tables[name] for name in _SHARED_TABLES if name != "levels"}
        tables["levels"] = partial(levels_table, views, level)
        own = {**view.summary, "level": level}
        shared = {name: value for name, value in summary.items() if name not in own}
        result = cls("detect", view.tables | tables, own | shared, sketch)
        result.ensemble, result._views = view.ensemble, views
        return result

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        with saved.trusting():
            result = cls._showing(*saved_contents(saved))
            result._values = KnownValues.from_saved(saved.tables, result.input)
            result._basis = saved.basis
            # All that its methods and the next run will need.
            result.describe(), result._as_previous().options.updated(), result._predictor
        return result

    def _to_save(self) -> tuple[dict[str, Frame], dict[str, Any]]:
        tables, summaries = other_levels(self._views, self.summary["level"], self.tables)
        tables |= self._values.to_save()
        named = {saved_name(name): table for name, table in (self.tables | tables).items()}
        return named, self.summary | {"other_levels": summaries}

    def _as_previous(self) -> Previous:
        return Previous.of_result(self)

    @public_call
    def at(self, level: int) -> "Result":
        """Return the result at another of the `levels`, with its own confidence and verdict.

        Its communities are numbered afresh. Passed as `previous=`, it carries that level on.
        """
        if check_count("level", level, 0, len(self._views) - 1) == self.summary["level"]:
            return self
        view = view_of(self._views, level)
        fresh = {name: self._table(name).head(0) for name in ("events", "flows", "remembered")}
        unused = int(view.tables["communities"]["partition"].max()) + 1
        summary = self.summary | {"previous": None, "next_partition": unused}
        summary["options"] = self.summary["options"] | {"n_communities": None}
        result = self._showing(int(level), self._views, self._tables | fresh, summary, self._sketch)
        result._values, result._basis = self._values, self._basis.continued()
        return result

    @takes_graph
    @public_call
    def split(
        self,
        community: int,
        graph: Any,
        *,
        n_communities: int | None = None,
        random_state: int = 0,
        device: DeviceName = "auto",
        progress: bool | None = None,
    ) -> "Result":
        """Divide one community by the links among its members, and leave the others as they are.

        Parameters
        ----------
        community
            Its number, which its largest part keeps. The other parts get unused numbers.
        graph
            The `Graph` that this result was found in, or the data that it was read from.
        n_communities
            How many parts. By default, as many as `detect` finds there, or two if it finds none.

        Returns
        -------
        Result
            It has one level. `.summary["split"]` has the `parts` and the division's own `verdict`.

        Examples
        --------
        >>> import networkx
        >>> from gpucommunity import detect
        >>> graph = networkx.ring_of_cliques(8, 6)
        >>> detect(graph, n_communities=4).split(0, graph).summary["split"]["parts"]
        [0, 4]
        """
        community = check_count("community", community, least=0)
        n_communities = None if n_communities == "auto" else n_communities
        least = 2 if n_communities is None else check_count("n_communities", n_communities, least=2)
        graph, target = graph_and_device(graph, device, like=self.input)
        members = members_of(self, community, least, graph, target)
        options = Options(weighting=self.summary["options"]["weighting"])
        with progress_bar("Dividing a community", None, progress) as advance:
            for k in (n_communities, 2):
                asked = options.updated(n_communities=k)
                tick = partial(advance, 1)
                found = run_steps(members, asked, None, None, "native", random_state, target, tick)
                if (parts := self._showing(*found)).summary["verdict"] != "none" or k:
                    break
        changed, facts = divided(self, community, parts, graph, target)
        no_events = {name: self._table(name).head(0) for name in ("events", "flows")}
        tables, summary = self._tables | no_events | changed, self.summary | facts
        view = LevelView(*own_part(tables, summary), None)
        result = self._showing(0, [view], tables, summary, self._sketch)
        result._values, result._basis = self._values, self._basis.continued()
        return result

    @cached_property
    @public_call
    def shared(self) -> Frame:
        """Of records: the five values that link the most `members` of each `partition`.

        Each has its `column`, its `value`, and how many `entities` hold it in all.
        """
        return self._values.by_community(self.vertices)

    @takes_graph
    @public_call
    def explain(self, vertex: Any, graph: Any) -> insight.Explanation:
        """Say why a vertex is in its community: its links against chance, and its neighbours.

        Parameters
        ----------
        vertex
            Its ID or, where the ID is on both of two sides, the pair (side, ID).
        graph
            The `Graph` that this result was found in, or the data that it was read from.

        Returns
        -------
        Explanation
            It prints as a few sentences and a table.

        Examples
        --------
        >>> import networkx
        >>> from gpucommunity import detect
        >>> graph = networkx.ring_of_cliques(8, 6)
        >>> detect(graph).explain(0, graph).communities[["links", "probability"]]
           links  probability
        0      5          1.0
        1      1          0.0
        """
        return insight.explain(self, vertex, as_graph(graph, like=self.input))

    @public_call
    def profile(
        self,
        table: Any,
        *,
        by: insight.Grouping = "partition",
        categories: Collection[str] = (),
        vertex: str | int | None = None,
        device: DeviceName = "auto",
        **options: Any,
    ) -> Frame:
        """Sum up the vertices' attributes by community, with the most striking first.

        Parameters
        ----------
        table
            A table or file with `vertex` and any flags, categories and numbers; a dict by vertex;
            or just IDs. A flag that is never false counts as false for the vertices that lack it.
        by
            "core" sums up the cores, where small rings show, and adds the column `core`.
        categories
            The columns whose numbers are codes and not amounts.
        vertex
            The column of the IDs, or "index". Unnamed, it is `vertex`, `id` or `node`; else the
            index or first column, unless that only numbers the rows.
        options
            For a text file, those of `read_graph`, such as `separator` and `decimal`.

        Returns
        -------
        table
            One row for each `partition`, `attribute` and `value`. Of the `size` members with a
            known value, `count` have this one: a `share`, which is `lift` times the overall share,
            and which is `rest` elsewhere. For numbers, `value` says whether they rank "high" or
            "low", and `mean` is set against the `rest`. The `p_value` allows for every test of
            the communities and the cores: by chance, at most one table in 20 has any below 0.05.

        Examples
        --------
        >>> import networkx
        >>> from gpucommunity import detect
        >>> result = detect(networkx.ring_of_cliques(8, 6))
        >>> result.profile([6, 7, 8, 9, 40]).iloc[:2, 1:6].round(3)
          attribute value  share  lift  p_value
        0    listed  True  0.667   6.4    0.006
        1    listed  True  0.167   1.6    1.000
        """
        target = select_device(device, data=self.vertices["partition"])
        return insight.profile(
            self.vertices,
            self.cores,
            table,
            by,
            categories,
            target,
            vertex,
            records=self.input.records,
            **options,
        )

    @takes_graph
    @public_call
    def export(
        self, path: str | PathLike[str], graph: Any, *, communities: Iterable[int] | None = None
    ) -> None:
        """Write the graph, with each vertex's columns and levels, for Gephi, igraph or networkx.

        Parameters
        ----------
        path
            A path or URL that ends in .graphml or .gexf.
        graph
            As for `explain`.
        communities
            Write only these, and the edges among them.
        """
        graph = as_graph(graph, like=self.input)
        insight.export(path, graph, self.vertices, self.hierarchy, communities)

    def annotate(
        self, adata: Any, key: str = "gpucommunity", *, levels: bool = False, cores: bool = False
    ) -> None:
        """Write the communities, their confidence and the options into an AnnData.

        They go to `obs[key]`, `obs[key + "_confidence"]` and `uns[key]["params"]`, as with
        scanpy's tools. Cells are matched by `obs_names`. `levels` adds `obs[key + "_level_0"]` and
        so on, and `cores` adds `obs[key + "_core"]`, which is NaN outside any core.
        """
        facts = {name: self.summary[name] for name in ("verdict", "level", "random_state")}
        others = {
            name: self.hierarchy[name] for name in self.hierarchy if levels and "level" in name
        }
        others |= {"core": self.vertices["core"]} if cores else {}
        annotate(adata, self.vertices, self.summary["options"] | facts, key, others)

    @property
    def input(self) -> ReadReport:
        """How the input was read: for `read_graph(like=)`."""
        return ReadReport(**self.summary["input"])

    @takes_graph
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
        random_state
            Taken as by every computing call. Nothing here is random.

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
        predictor = self._predictor
        if getattr(edges, "shape", None) != (0, 0):
            with suppress(EmptyInputError):
                graph, target = graph_and_device(edges, device, like=self.input)
                if graph.report.points:
                    raise InputError(
                        "new points need the old ones, which a result does not hold; pass "
                        "read_points(old).link(new), or use Clusterer.predict"
                    )
                graph = self._values.linked_to(graph, self.vertices)
                with progress_bar("Tagging new vertices", None, progress) as advance:
                    return predictor.tag(graph, min_confidence, target, advance)
        frames = cudf_frames() if hasattr(edges, "to_cupy") else PANDAS
        return frames.adopt(predictor.vertices.head(0))

    @cached_property
    def _predictor(self) -> Predictor:
        # Copies, since the caller may sort the tables in place after the IDs have been indexed.
        vertices = self.vertices[[*self._id_columns, "partition", "confidence"]].copy()
        communities = PANDAS.adopt(self.communities).sort_values("partition")
        return Predictor(vertices, communities, self.summary["model"])

    def describe(self) -> list[str]:
        """Return the summary as a few plain sentences."""
        return describe(self.summary)

    def _pictures(self) -> dict[str, report.Picture]:
        links = self.links if len(self.links) else None
        return {
            **report.partition_pictures(self.vertices, self._sketch, links=links),
            "stability": partial(report.plot_stability, self.communities, self.cores),
            "levels": partial(report.plot_levels, self.hierarchy, self.summary["level"]),
            "flows": partial(report.plot_flows, self.flows),
        }

    _repr_html_ = report.notebook_summary("communities")

    def __repr__(self) -> str:
        return "\n".join(self.describe())


def read_previous(previous: Any) -> tuple[Result | None, Basis]:
    """Return the result to carry on from, and the basis of the one that does."""
    if isinstance(previous, str | PathLike):
        saved = load_chain(previous, "detect")
        if saved is None:
            return None, Basis.of(previous)
        previous = Result._from_saved(saved)
    if not isinstance(previous, Result | None):
        raise InputError(
            f"previous is a {type(previous).__name__}; pass a result of detect, or its folder"
        )
    return previous, previous._basis.continued() if previous else Basis()
