"""What is kept of each window, and the past that any window starts from."""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, pair_keys, to_host
from ..detection import Previous, Result
from ..lineage import EVENTS, STILL_THE_SAME, end_to_end, jaccard
from ..storage import to_json

BY_WINDOW = ("vertices", "communities", "events", "flows")
_COUNTS = ("n_vertices", "n_edges", "n_communities")
_SCORES = ("modularity", "stability", "mean_confidence")
_TEXT = "string[pyarrow]"


@dataclass(frozen=True, eq=False)
class Ledger:
    """Tables on the host, in order of their `window`, which is its place: 0, 1, 2 and so on.

    Beyond what a history shows, `vertices` has the `hash` of each one's links, and `windows` has
    what each `handed_on` to the next, as JSON.
    """

    tables: dict[str, pd.DataFrame]

    def __len__(self) -> int:
        return len(self.tables["windows"])

    def of(self, name: str, start: int, stop: int | None = None) -> pd.DataFrame:
        """Return a table's rows for one window, or a range of them."""
        table, stop = self.tables[name], start + 1 if stop is None else stop
        return table.iloc[slice(*table["window"].searchsorted([start, stop]))].reset_index(
            drop=True
        )

    def head(self, n_windows: int) -> "Ledger":
        return Ledger({name: self.of(name, 0, n_windows) for name in self.tables})

    def __add__(self, later: "Ledger") -> "Ledger":
        return _joined({name: [self.tables[name], table] for name, table in later.tables.items()})

    def previous(self, remember: int) -> Previous | None:
        """Return what the last window hands on, as a chain of `detect` over them all would."""
        windows, last = self.tables["windows"], len(self) - 1
        if (filled := windows[windows["rows"] > 0]).empty:
            return None
        start = last - remember
        events, sizes = self.of("events", start, last + 1), self.of("communities", start, last + 1)
        sizes = pd.Series(sizes["size"].to_numpy(), _keys(sizes))
        continued = events[(events["event"] == "continued") & (events["window"] > start)]
        before, after = _keys(continued, back=1), _keys(continued)
        alike = jaccard(continued["shared"], sizes[before].to_numpy(), sizes[after].to_numpy())
        members = self.of("vertices", start, last)
        members = members[~np.isin(_keys(members), before[alike >= STILL_THE_SAME])]
        remembered = members.assign(runs_ago=(last - members["window"]).astype(np.int32))
        remembered = remembered.sort_values("runs_ago", kind="stable")
        vertices = self.of("vertices", last)
        return Previous.of(
            vertices,
            remembered.drop(columns=["window", "confidence", "hash"]).reset_index(drop=True),
            vertices["hash"].to_numpy(copy=True),
            filled[["verdict", "n_edges"]].iloc[-1].to_dict()
            | json.loads(filled["handed_on"].iloc[-1])
            | {"next_partition": int(self.tables["communities"]["partition"].max()) + 1},
        )

    def summary(self) -> dict[str, Any]:
        verdicts, events = self.tables["windows"]["verdict"], self.tables["events"]["event"]
        flows = self.tables["flows"]
        return {
            "n_windows": len(self),
            "n_communities": self.tables["communities"]["partition"].nunique(),
            "verdicts": {v: int((verdicts == v).sum()) for v in ("clear", "weak", "none", "empty")},
            "events": {event: int((events == event).sum()) for event in EVENTS},
            "shared_vertices": int(flows["shared"].sum()),
            "kept_number": int(flows["shared"][flows["previous"] == flows["partition"]].sum()),
        }


@dataclass(eq=False)
class Entries:
    """A ledger in the making. It gathers on the host, so that a GPU holds one window at a time."""

    first: int
    _scores: list[dict[str, Any]] = field(default_factory=list)
    _parts: dict[str, dict[int, pd.DataFrame]] = field(
        default_factory=lambda: {name: {} for name in BY_WINDOW}
    )

    def add(self, result: Result, handed_on: Previous, n_rows: int) -> None:
        tables = {name: PANDAS.adopt(result._table(name)) for name in BY_WINDOW[1:]}
        extra = {
            "confidence": to_host(result.vertices["confidence"].values),
            "hash": to_host(handed_on.past.neighbourhoods),
        }
        tables["vertices"] = PANDAS.adopt(handed_on.past.vertices).assign(**extra)
        changes = result.summary["previous"] or {"shared_vertices": 0}
        shared = changes["shared_vertices"]
        scores = {name: result.summary[name] for name in (*_COUNTS, "verdict", *_SCORES)}
        scores["kept"] = changes["kept_number"] / shared if shared else None
        self._add(tables, {"rows": n_rows, **scores, "handed_on": to_json(handed_on.facts)})

    def add_silence(self, events: pd.DataFrame | None) -> None:
        counts, unknown = dict.fromkeys(["rows", *_COUNTS], 0), dict.fromkeys([*_SCORES, "kept"])
        scores = {**counts, "verdict": "empty", **unknown, "handed_on": ""}
        self._add({} if events is None else {"events": events}, scores)

    def ledger(self) -> Ledger:
        windows = pd.DataFrame(self._scores).astype(dict.fromkeys([*_SCORES, "kept"], float))
        tables = {"windows": [windows]}
        for name, parts in self._parts.items():
            tables[name] = [table := end_to_end([*parts.values()])]
            table.insert(0, "window", np.repeat([*parts], [*map(len, parts.values())]))
            parts.clear()
        return _joined(tables)

    def _add(self, tables: dict[str, pd.DataFrame], scores: dict[str, Any]) -> None:
        window = self.first + len(self._scores)
        self._scores.append({"window": window, **scores})
        for name, table in tables.items():
            self._parts[name][window] = table


def _joined(parts: dict[str, list[pd.DataFrame]]) -> Ledger:
    tables = {name: end_to_end(each) for name, each in parts.items()}
    # pandas 2 has two kinds of text, and joins them as objects.
    for name, column in ("windows", "verdict"), ("windows", "handed_on"), ("events", "event"):
        tables[name] = tables[name].astype({column: _TEXT})
    return Ledger(tables)


def _keys(table: pd.DataFrame, back: int = 0) -> np.ndarray:
    return pair_keys(table["window"].to_numpy() - back, table["partition"].to_numpy())
