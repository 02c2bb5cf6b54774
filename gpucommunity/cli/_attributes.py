"""A file of vertex attributes, and what it shows about a result."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import pandas as pd

from .. import insight
from ..backend import PANDAS, DeviceName, Frame, count_true
from ..detection import Result
from ..errors import InputError
from ..graph import ReadReport, VertexIndex, listing
from ..report import counted, distinct_findings, time_labels
from ..tracking import History
from ._options import Input, optional

TABLES = ("profile", "core_profile")
Categories = Annotated[
    list[str] | None, optional("COLUMN", "An attribute whose numbers are codes, not amounts.")
]
_KEYS = ("window", "partition", "side", "attribute", "value")
_PRINTED, _NEARLY_ALL = 5, 0.8


class Profiled(NamedTuple):
    tables: dict[str, pd.DataFrame]
    summary: dict[str, Any]

    @classmethod
    def of(
        cls,
        found: Result | History,
        table: pd.DataFrame,
        categories: list[str] | None,
        device: DeviceName,
    ) -> "Profiled":
        """A history's communities are ranked over all windows, and the cores of its last."""
        options: dict[str, Any] = {"categories": categories or (), "device": device}
        rows, vertices = PANDAS.adopt(found.profile(table, **options)), found.vertices
        latest = found.latest if isinstance(found, History) else found
        cores = rows.head(0).assign(core=rows["partition"].head(0))
        if _count_matched(latest.vertices, table):
            cores = PANDAS.adopt(latest.profile(table, by="core", **options))
        tested, n_matched = sorted(rows["attribute"].unique()), _count_matched(vertices, table)
        own = rows
        if isinstance(found, History):
            last = PANDAS.adopt(found.windows)["window"].max()
            cores = cores.assign(window=last)[
                ["window", *cores.columns.drop("window", errors="ignore")]
            ]
            own = rows[rows["window"] == last]
        tables = dict(zip(TABLES, (rows, cores), strict=True))
        summary = {
            "n_rows": len(table),
            "n_matched": n_matched,
            "n_left_out": _count_left_out(latest, own, table),
            "attributes": tested,
            "untested": [name for name in table if name not in (*latest._id_columns, *tested)],
        }
        return cls(tables, summary)

    def findings(self) -> pd.DataFrame:
        """Return those of communities and cores together, the strongest first.

        A core that is nearly all of its community would only say the same again.
        """
        wide, narrow = (t[t["p_value"] < insight.FINDING] for t in self.tables.values())
        keys = [name for name in _KEYS if name in wide]
        host_size = narrow[keys].merge(wide, "left", keys)["size"].to_numpy()
        parts = [wide.assign(core=-1), narrow[~(narrow["size"] >= _NEARLY_ALL * host_size)]]
        rows = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
        return rows.sort_values("p_value", kind="stable", ignore_index=True)

    def facts(self) -> dict[str, Any]:
        if not self.tables:
            return self.summary | {"findings": []}
        if "window" in (rows := self.findings()) and rows["window"].dtype.kind == "M":
            rows["window"] = rows["window"].map(pd.Timestamp.isoformat)
        return self.summary | {"findings": rows.to_dict("records")}

    def overview(self) -> list[str]:
        """Say also what was not tested, so that no finding is not taken for an all-clear."""
        if not self.tables:
            return ["No row of the attributes names a vertex; check their IDs."]
        facts, found = self.summary, counted(len(self.findings()), "finding", "findings")
        matched = f"{facts['n_matched']:,} of {counted(facts['n_rows'], 'row', 'rows')}"
        lines = [f"{matched} of attributes name a vertex, and give {found} beyond chance."]
        if facts["untested"]:
            lines.append(
                f"Not tested, as they hold lists or no value repeats: {listing(facts['untested'])}."
            )
        if facts["n_left_out"] > facts["n_matched"]:
            lines.append(
                f"The other {facts['n_left_out']:,} vertices are left out. To see where those "
                "with a row gather, give their IDs alone."
            )
        return lines

    def lines(self) -> list[str]:
        if not self.tables:
            return self.overview()
        top = distinct_findings(self.findings()).head(_PRINTED)
        places = [
            f"community {host}" if core < 0 else f"core {core} in community {host}"
            for core, host in zip(top["core"], top["partition"], strict=True)
        ]
        if "window" in top and len(top):
            places = [*map("{}: {}".format, time_labels(top["window"]), places)]
        return [
            *self.overview(),
            *(f"  {at}, {what}" for at, what in zip(places, insight.findings(top), strict=True)),
        ]


@dataclass(frozen=True)
class Attributes:
    attributes: Annotated[
        str | None,
        optional("FILE", "A table of vertices, for names and findings in the summary and report."),
    ] = None
    vertex: Annotated[str | None, optional("COLUMN", "The column of its IDs.")] = None
    category: Categories = None

    @property
    def paths(self) -> list[str]:
        return [self.attributes] if self.attributes else []

    @property
    def tables(self) -> tuple[str, ...]:
        return TABLES if self.attributes else ()

    def read_beside(self, data: Input, like: ReadReport | None) -> pd.DataFrame | None:
        """Call this before the work."""
        if self.attributes is None:
            if self.category or self.vertex:
                option = "--category" if self.category else "--vertex"
                raise InputError(f"{option} names a column of --attributes FILE; add that")
            return None
        table = data.attributes(self.attributes, self.category or [], like, self.vertex)
        return insight.read_attributes(table, self.category or ())

    def of(
        self, found: Result | History, table: pd.DataFrame | None, device: DeviceName
    ) -> Profiled | None:
        """A day on which no listed vertex shows up must not fail the job."""
        if table is None:
            return None
        if _count_matched(found.vertices, table) == 0:
            return Profiled({}, {"n_rows": len(table), "n_matched": 0})
        return Profiled.of(found, table, self.category, device)


def _count_matched(vertices: Frame, table: pd.DataFrame) -> int:
    if "window" in vertices.columns:
        vertices = vertices.drop_duplicates(
            [name for name in ("vertex", "side") if name in vertices]
        )
    return count_true(VertexIndex.from_table(vertices).codes_in(table) >= 0)


def _count_left_out(result: Result, profile: pd.DataFrame, table: pd.DataFrame) -> int:
    """Return how many vertices no attribute compares, other than those of a side that has none."""
    vertices, side = result.vertices, result._id_columns[1:]
    if (n_matched := _count_matched(vertices, table)) == 0:
        return 0
    if side and len(profile):
        vertices = vertices[vertices["side"].isin(profile["side"].unique().tolist())]
    groups = profile.drop_duplicates(["attribute", "partition", *side])
    return max(len(vertices) - max([n_matched, *groups.groupby("attribute")["size"].sum()]), 0)
