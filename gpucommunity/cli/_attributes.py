"""A file of vertex attributes, and what it shows about a result."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, get_args

import pandas as pd

from .. import insight
from ..backend import PANDAS, DeviceName, count_true
from ..detection import Result
from ..errors import InputError
from ..graph import VertexIndex, read_vertex_table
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
        summary = {
            "n_rows": len(table),
            "n_matched": _count_matched(result, table),
            "attributes": sorted(tables["profile"]["attribute"].unique()),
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

    def lines(self) -> list[str]:
        if not self.tables:
            return ["No row of the attributes names a vertex; check their IDs."]
        facts, top = self.summary, (rows := self.findings()).head(_PRINTED)
        matched = (
            f"{facts['n_matched']:,} of {counted(facts['n_rows'], 'row', 'rows')} of attributes"
        )
        found = counted(len(rows), "finding", "findings")
        places = [
            f"community {host}" if core < 0 else f"core {core} in community {host}"
            for core, host in zip(top["core"], top["partition"], strict=True)
        ]
        return [
            f"{matched} name a vertex, and give {found} beyond chance.",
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
        return read_vertex_table(self.attributes, encoding=encoding)

    def of(self, result: Result, table: pd.DataFrame | None, device: DeviceName) -> Profiled | None:
        """A day on which no listed vertex shows up must not fail the job."""
        if table is None:
            return None
        if _count_matched(result, table) == 0:
            return Profiled({}, None, {})
        return Profiled.of(result, table, self.category, device)


def _count_matched(result: Result, table: pd.DataFrame) -> int:
    return count_true(VertexIndex.from_table(result.vertices).codes_in(table) >= 0)
