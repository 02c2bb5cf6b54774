"""What `track` returns."""

from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd

from .. import detection, report
from ..backend import PANDAS, Frame, Picklable
from ..detection import Previous, Result, load_chain
from ..errors import InputError
from ..graph import Graph, ReadReport
from ..partition import table
from ..storage import Saved, save_folder
from ._describe import findings, input_notes
from ._rows import TimedRows
from ._windows import Windows

BY_WINDOW = ("vertices", "communities", "events", "flows")
_OPEN = ("open_vertices", "open_rows")
_LATEST = {f"latest_{name}": name for name in detection.TABLES}
TABLES = ("windows", *BY_WINDOW, *_OPEN, "started_from", *_LATEST)


class History(Picklable):
    """The communities of a log, window by window.

    In every table, `window` is the time at which the window starts.
    """

    windows = table(
        "windows",
        "One row a `window`: its `end`, its `rows`, `n_vertices`, `n_edges` and `n_communities`, "
        'its `verdict` (or "empty"), `modularity`, `stability` and `mean_confidence`, and the '
        "share of the vertices also in the window before that `kept` their number.",
    )
    vertices = table("vertices", "Each `window` and `vertex`, with `partition` and `confidence`.")
    communities = table("communities", "Each `window`, with the rows of `Result.communities`.")
    events = table("events", "Each `window` after the first, with the rows of `Result.events`.")
    flows = table("flows", "Each `window` after the first, with the rows of `Result.flows`.")

    def __init__(
        self,
        tables: dict[str, Frame],
        summary: dict[str, Any],
        latest: Result,
        open_tables: dict[str, pd.DataFrame],
        before_last: Previous | None,
    ) -> None:
        self.tables = tables
        """All its tables, by name."""
        self.summary = summary
        """Plain values: the counts, the options, and what was done to the last input."""
        self.latest = latest
        """The last window's whole `Result`, to explain, profile, export or predict with."""
        self._open_tables, self._before_last = open_tables, before_last

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        tables, summary = saved.tables, dict(saved.summary)
        own = {name: tables[saved_as] for saved_as, name in _LATEST.items()}
        latest = Result._from_saved(replace(saved, tables=own, summary=summary.pop("latest")))
        facts = summary.pop("started_from")
        return cls(
            {name: tables[name] for name in ("windows", *BY_WINDOW)},
            summary,
            latest,
            {name: tables[name] for name in _OPEN},
            facts and Previous.from_saved(tables["started_from"], facts),
        )

    def _to_save(self) -> tuple[dict[str, Frame], dict[str, Any]]:
        own, latest = self.latest._to_save()
        tables = self.tables | self._open_tables | {k: own[name] for k, name in _LATEST.items()}
        facts = None
        if self._before_last is not None:
            tables["started_from"], facts = self._before_last.to_save()
        return tables, self.summary | {"started_from": facts, "latest": latest}

    def save(self, path: str | PathLike[str], *, csv: bool = False) -> None:
        """Write a folder, all or nothing, that `load` reads and `track(previous=)` continues.

        It holds the last window's rows too. With `csv`, each table also gets a copy as CSV.
        """
        save_folder(path, "track", *self._to_save(), csv=csv)

    @cached_property
    def graph(self) -> Graph:
        """The graph of the last window, which `latest` was found from."""
        starts, ends = self._windows.bounds(self._open.times)
        return self._open.between(starts[-1], ends[-1]).graph()

    @property
    def input(self) -> ReadReport:
        """How the last input was read."""
        return ReadReport(**self.summary["input"])

    def plot(self, kind: str | None = None, *, ax: report.Axes = None) -> report.Axes:
        """Draw "flows" (the default), between the last windows, or "timeline", over them all."""
        spans, groups = self.windows, self.communities
        pictures: dict[str, report.Picture] = {
            "flows": partial(report.plot_streams, spans, groups, self.flows),
            "timeline": partial(report.plot_timeline, spans, groups, self.events),
        }
        return report.draw(pictures, kind, ax)

    def describe(self) -> list[str]:
        """Return the summary as a few plain sentences."""
        return [line for part in self._sentences() for line in part]

    def _sentences(self) -> tuple[list[str], list[str]]:
        return findings(self.summary), input_notes(self.summary)

    def _table(self, name: str) -> Frame:
        return self.tables[name]

    @property
    def _windows(self) -> Windows:
        return Windows.from_summary(self.summary)

    @cached_property
    def _open(self) -> TimedRows:
        """The rows from the last window's start on."""
        return TimedRows.from_saved(self._open_tables, self.input, self.summary["directed"])

    @property
    def _row_counts(self) -> np.ndarray:
        return PANDAS.adopt(self.windows).sort_values("window")["rows"].to_numpy()

    _repr_html_ = report.notebook_summary("windows")

    def __repr__(self) -> str:
        return "\n".join(self.describe())


def read_history(previous: Any) -> History | None:
    if isinstance(previous, str | PathLike):
        saved = load_chain(previous, "track")
        return History._from_saved(saved) if saved else None
    if not isinstance(previous, History | None):
        raise InputError(
            f"previous is a {type(previous).__name__}; pass a history from track, or its folder"
        )
    return previous
