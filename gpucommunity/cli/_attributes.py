"""A file of vertex attributes, and what it shows about a result."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, get_args

import pandas as pd

from .. import insight
from ..backend import PANDAS, DeviceName, count_true
from ..detection import Result
from ..errors import InputError
from ..graph import VertexIndex, listing, read_vertex_table
from ..report import counted
from ._options import optional

TABLES = ("profile", "core_profile")
Categories = Annotated[
    list[str] | None, optional("COLUMN", "An attribute whose numbers are codes, not amounts.")
]
_PRINTED, _NEARLY_ALL = 5, 0.8


class Profiled(NamedTuple):
    tables: dict[str, pd.DataFrame]
    names: pd.Series | None
    summary: dict[str, Any]

    @classmethod
    def of(
        cls, result: Result, table: pd.DataFrame, categories: list[str] | None, device: DeviceName
    ) -> "Profiled":
        tables = {
            name: PANDAS.adopt(
                result.profile(table, by=by, categories=categories or (), device=device)
            )
            for name, by in zip(TABLES, get_args(insight.Grouping), strict=True)
        }
        rows = tables["profile"]
        tested, n_matched = sorted(rows["attribute"].unique()), _count_matched(result, table)
        summary = {
            "n_rows": len(table),
            "n_matched": n_matched,
            "n_left_out": _count_left_out(result, rows, n_matched),
            "attributes": tested,
            "untested": [name for name in table if name not in (*result._id_columns, *tested)],
        }
        return cls(tables, insight.names_in(table, result.vertices), summary)

    def findings(self) -> pd.DataFrame:
        """Return those of communities and cores together, the strongest first.

        A core that is nearly all of its community would only say the same again.
        """
        wide, narrow = (t[t["p_value"] < insight.FINDING] for t in self.tables.values())
        keys = [name for name in ("partition", "side", "attribute", "value") if name in wide]
        host_size = narrow[keys].merge(wide, "left", keys)["size"].to_numpy()
        parts = [wide.assign(core=-1), narrow[~(narrow["size"] >= _NEARLY_ALL * host_size)]]
        rows = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
        return rows.sort_values("p_value", kind="stable", ignore_index=True)

    def facts(self) -> dict[str, Any]:
        rows = self.findings().to_dict("records") if self.tables else []
        return self.summary | {"findings": rows}

    def overview(self) -> list[str]:
        """Say also what was not tested, so that no finding is not taken for an all-clear."""
        if not self.tables:
            return ["No row of the attributes names a vertex; check their IDs."]
        facts, found = self.summary, counted(len(self.findings()), "finding", "findings")
        matched = f"{facts['n_matched']:,} of {counted(facts['n_rows'], 'row', 'rows')}"
        lines = [f"{matched} of attributes name a vertex, and give {found} beyond chance."]
        if facts["untested"]:
            lines.append(f"Not tested, as no value repeats: {listing(facts['untested'])}.")
        if facts["n_left_out"] > facts["n_matched"]:
            lines.append(
                f"The other {facts['n_left_out']:,} vertices are left out. To see where those "
                "with a row gather, give their IDs alone."
            )
        return lines

    def lines(self) -> list[str]:
        if not self.tables:
            return self.overview()
        top = self.findings().head(_PRINTED)
        places = [
            f"community {host}" if core < 0 else f"core {core} in community {host}"
            for core, host in zip(top["core"], top["partition"], strict=True)
        ]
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
    category: Categories = None

    @property
    def paths(self) -> list[str]:
        return [self.attributes] if self.attributes else []

    @property
    def tables(self) -> tuple[str, ...]:
        return TABLES if self.attributes else ()

    def read(self, encoding: str) -> pd.DataFrame | None:
        """Call this before the work."""
        if self.attributes is None:
            if self.category:
                raise InputError("--category names a column of --attributes FILE; add that")
            return None
        table = read_vertex_table(self.attributes, encoding=encoding)
        return insight.read_attributes(table, self.category or ())

    def of(self, result: Result, table: pd.DataFrame | None, device: DeviceName) -> Profiled | None:
        """A day on which no listed vertex shows up must not fail the job."""
        if table is None:
            return None
        if _count_matched(result, table) == 0:
            return Profiled({}, None, {"n_rows": len(table), "n_matched": 0})
        return Profiled.of(result, table, self.category, device)


def _count_matched(result: Result, table: pd.DataFrame) -> int:
    return count_true(VertexIndex.from_table(result.vertices).codes_in(table) >= 0)


def _count_left_out(result: Result, profile: pd.DataFrame, n_matched: int) -> int:
    """Return how many vertices no attribute compares, other than those of a side that has none."""
    vertices, side = result.vertices, result._id_columns[1:]
    if side and len(profile):
        vertices = vertices[vertices["side"].isin(profile["side"].unique().tolist())]
    groups = profile.drop_duplicates(["attribute", "partition", *side])
    return max(len(vertices) - max([n_matched, *groups.groupby("attribute")["size"].sum()]), 0)
