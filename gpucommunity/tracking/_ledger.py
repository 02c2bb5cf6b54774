"""What is kept of each window while a log is tracked."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from ..backend import PANDAS, Frames
from ..detection import Previous, Result, end_to_end
from ..lineage import EVENTS, NOBODY
from ._history import BY_WINDOW, History
from ._rows import TimedRows
from ._windows import Windows

_COUNTS = ("n_vertices", "n_edges", "n_communities")
_SCORES = ("modularity", "stability", "mean_confidence")


class Ledger:
    """The tables gather on the host, so that a GPU holds one window's work at a time."""

    def __init__(self, windows: Windows, rows: TimedRows, earlier: History | None) -> None:
        self._windows, self._rows, self._earlier = windows, rows, earlier
        starts, ends = windows.bounds(rows.times)
        # The last window of a history may have lacked rows, so it is found again.
        self._n_closed = earlier.summary["n_windows"] - 1 if earlier else 0
        self._starts, self._ends = starts[self._n_closed :], ends[self._n_closed :]
        self.pending = [*zip(self._starts.tolist(), self._ends.tolist(), strict=True)]
        self.previous: Previous | None = earlier._before_last if earlier else None
        self._parts: dict[str, dict[int, pd.DataFrame]] = defaultdict(dict)
        self._scores: list[dict[str, Any]] = []
        self._devices: set[str] = set(earlier.summary["device"].split("+") if earlier else ())

    def add(self, result: Result) -> None:
        for name in BY_WINDOW:
            table = result._table(name)
            if name == "vertices":
                table = table[[*result._id_columns, "partition", "confidence"]]
            self._parts[name][len(self._scores)] = PANDAS.adopt(table).copy()
        self._devices.update(result.summary["device"].split("+"))
        changes = result.summary["previous"] or {"shared_vertices": 0}
        shared = changes["shared_vertices"]
        scores = {name: result.summary[name] for name in (*_COUNTS, "verdict", *_SCORES)}
        self._scores.append(scores | {"kept": changes["kept_number"] / shared if shared else None})
        if len(self._scores) < len(self.pending):
            self.previous = result._as_previous()
        else:
            self._latest = result

    def add_silence(self, remember: int) -> None:
        past = self.previous and self.previous.past
        if self.previous and past and len(past.vertices) + len(past.remembered):
            ended = np.unique(PANDAS.adopt(past.vertices["partition"])).astype(np.int32)
            ends = {"previous": ended, "partition": np.int32(NOBODY), "shared": np.int32(0)}
            events = pd.DataFrame({"event": "ended", **ends, "confidence": 1.0})
            self._parts["events"][len(self._scores)] = events.astype({"event": "string[pyarrow]"})
            self.previous = self.previous.after_silence(remember)
        self._scores.append(dict.fromkeys(_COUNTS, 0) | {"verdict": "empty"})

    def history(self, facts: dict[str, Any], frames: Frames) -> History:
        clock, starts = self._windows.clock, self._windows.clock.shown(self._starts)
        scores = pd.DataFrame(self._scores).astype(dict.fromkeys([*_SCORES, "kept"], float))
        spans = {"window": starts, "end": clock.shown(self._ends)}
        spans["rows"] = self._rows.counts(self._starts, self._ends)
        tables = {"windows": pd.concat([pd.DataFrame(spans), scores], axis=1)}
        for name in BY_WINDOW:
            parts = self._parts.pop(name)
            tables[name] = end_to_end([*parts.values()])
            tables[name].insert(0, "window", starts[[*parts]].repeat([*map(len, parts.values())]))
        if self._earlier is not None:
            for name, table in tables.items():
                old = PANDAS.adopt(self._earlier.tables[name])
                tables[name] = end_to_end([old[old["window"] < starts[0]], table])
        # pandas 2 has two kinds of text, and joins them as objects.
        for name, column in ("windows", "verdict"), ("events", "event"):
            tables[name] = tables[name].astype({column: "string[pyarrow]"})
        summary = _summary(tables, self._windows, self._rows) | facts
        summary["device"] = "+".join(sorted(self._devices))
        tables = {name: frames.adopt(table) for name, table in tables.items()}
        kept = self._rows.between(self._starts[-1]).to_save()
        return History(tables, summary, self._latest, kept, self.previous)


def _summary(tables: dict[str, pd.DataFrame], windows: Windows, rows: TimedRows) -> dict[str, Any]:
    scores, events = tables["windows"], tables["events"]["event"]
    verdicts, flows = scores["verdict"], tables["flows"]
    return {
        "n_windows": len(scores),
        "n_communities": tables["communities"]["partition"].nunique(),
        "verdicts": {v: int((verdicts == v).sum()) for v in ("clear", "weak", "none", "empty")},
        "events": {event: int((events == event).sum()) for event in EVENTS},
        "shared_vertices": int(flows["shared"].sum()),
        "kept_number": int(flows["shared"][flows["previous"] == flows["partition"]].sum()),
        "window": str(windows.window),
        "step": str(windows.step),
        "origin": windows.origin,
        "last_time": rows.times[-1].item(),
        "clock": asdict(windows.clock),
    }
