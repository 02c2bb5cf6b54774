"""What `track` returns."""

from collections.abc import Collection
from functools import cached_property, partial
from os import PathLike
from typing import Any, Self
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from .. import report
from ..backend import PANDAS, DeviceName, Frame, Frames, Picklable, public_call
from ..detection import Result, load_chain
from ..errors import InputError
from ..graph import Graph, ReadReport
from ..insight import read_attributes
from ..partition import table
from ..storage import Basis, Saved, save_folder, without_private
from ._describe import findings, input_notes
from ._ledger import BY_WINDOW
from ._looking_back import Window, profile_windows
from ._reading import in_time_order, read_rows
from ._rows import TimedRows
from ._saving import from_saved, shown, to_save
from ._state import State, rewound
from ._windows import read_time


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

    def __init__(self, kept: State, frames: Frames, basis: Basis) -> None:
        self.summary = kept.ledger.summary() | kept.facts
        """Plain values: the counts, the options, and what was done to the last input."""
        self._kept, self._frames, self._basis = kept, frames, basis
        self._tables: dict[str, Frame] = {}

    @classmethod
    def _from_saved(cls, saved: Saved) -> Self:
        return cls(from_saved(saved), PANDAS, saved.basis)

    def _to_save(self) -> tuple[dict[str, Frame], dict[str, Any]]:
        tables, summary = to_save(self._kept)
        return tables, self.summary | summary

    @property
    def tables(self) -> dict[str, Frame]:
        """All its tables, by name."""
        return {name: self._table(name) for name in ("windows", *BY_WINDOW)}

    @property
    def latest(self) -> Result:
        """The last window's whole `Result`, to explain, profile, export or predict with."""
        if self._kept.latest is None:
            raise InputError(
                "a rewound history has only the tables of its last window; track some rows first, "
                "or read them with history.at(window)"
            )
        return self._kept.latest

    @cached_property
    def graph(self) -> Graph:
        """The graph of the last window, which `latest` was found from."""
        if (rows := self._kept.open_rows()) is None:
            raise InputError(
                "this history does not hold its last window's rows, as it was rewound or read "
                "records without keep_values=True (--keep-values); pass the log to graph_of, or "
                "as FILE to a command"
            )
        return self._last_graph(rows)

    @public_call
    def graph_of(self, log: Any, **reading: Any) -> Graph:
        """Return the graph of a log's rows in the last window. It is read as `track` would."""
        kept = self._kept
        rows = read_rows(log, kept.facts["time"], [], reading, kept)
        return self._last_graph(in_time_order(rows, kept.windows.window, kept)[0].rows)

    def _last_graph(self, rows: TimedRows) -> Graph:
        starts, ends = self._kept.bounds
        if len(rows := rows.between(starts[-1], ends[-1])) == 0:
            start = self._kept.windows.clock.text(starts[-1])
            raise InputError(f"no row is in the last window; pass the rows from {start} on")
        return rows.graph()

    @property
    def input(self) -> ReadReport:
        """How the last input was read."""
        return self._kept.report

    @public_call
    def at(self, window: Any) -> Window:
        """Return one window's partition, under the lasting numbers.

        Parameters
        ----------
        window
            Its start, as in the column `window`: a time, text such as "2024-05-03", or a number.

        Examples
        --------
        >>> from gpucommunity import datasets, track
        >>> history = track(datasets.messages(500).edges, time="day", window=1)
        >>> list(history.at(2).vertices)
        ['vertex', 'partition', 'confidence']
        """
        return Window.of(self._kept, self._place_of(window), self._frames)

    @public_call
    def rewind(self, window: Any) -> "History":
        """Return the history as it was before a window, to go on with that window's rows.

        It has no `latest` and no `graph` until then. This history stays as it is.

        Parameters
        ----------
        window
            As for `at`.

        Examples
        --------
        >>> from gpucommunity import datasets, track
        >>> log = datasets.messages(500).edges
        >>> history = track(log[log.day != 2], time="day", window=1)
        >>> track(log[log.day >= 2], previous=history.rewind(2)).windows["rows"].min() > 0
        np.True_
        """
        kept = rewound(self._kept, self._place_of(window))
        return History(kept, self._frames, self._basis.continued())

    @public_call
    def profile(
        self,
        table: Any,
        *,
        vertex: str | int | None = None,
        categories: Collection[str] = (),
        device: DeviceName = "auto",
        **options: Any,
    ) -> Frame:
        """Sum up the vertices' attributes by window and community, with the most striking first.

        Parameters
        ----------
        table, vertex, categories, options
            As for `Result.profile`.

        Returns
        -------
        table
            The `window`, and the columns of `Result.profile`. A community is set against the rest
            of its own window, and the `p_value` allows for the tests of all the windows.

        Examples
        --------
        >>> from gpucommunity import datasets, track
        >>> log, truth = datasets.messages(500)
        >>> ranked = track(log, time="day", window=1).profile(truth.vertex[truth.kind == "ring"])
        >>> list(ranked)[:3]
        ['window', 'partition', 'attribute']
        """
        table = read_attributes(table, categories, vertex, self._kept.report.records, **options)
        return self._dated(profile_windows(self._kept, table, categories, device))

    def save(
        self, path: str | PathLike[str], *, csv: bool = False, overwrite: bool = False
    ) -> None:
        """Write a folder, all or nothing, that `load` reads and `track(previous=)` continues.

        It holds the last window's rows too. With `csv`, each table also gets a copy as CSV. It
        takes `overwrite` to replace a history that this one was not made from.
        """
        save_folder(
            path, "track", *self._to_save(), csv=csv, basis=self._basis, overwrite=overwrite
        )

    def plot(
        self, kind: str | None = None, *, ax: report.Axes = None, title: str | None = None
    ) -> report.Axes:
        """Draw "flows" (the default), between the last windows, or "timeline", over them all."""
        spans, groups = self.windows, self.communities
        pictures: dict[str, report.Picture] = {
            "flows": partial(report.plot_streams, spans, groups, self.flows),
            "timeline": partial(report.plot_timeline, spans, groups, self.events),
        }
        return report.draw(pictures, kind, ax, title=title)

    def describe(self) -> list[str]:
        """Return the summary as a few plain sentences."""
        return findings(self.summary) + input_notes(self.summary)

    def _sentences(self) -> tuple[list[str], list[str]]:
        """Return the findings, and the notes on the input as far as they may be written down."""
        return findings(self.summary), input_notes(without_private(self.summary))

    def _table(self, name: str) -> Frame:
        if name not in self._tables:
            self._tables[name] = self._dated(self._kept.ledger.tables[name])
        return self._tables[name]

    def _dated(self, table: pd.DataFrame) -> Frame:
        table, zone = shown(self._kept, table), self._kept.windows.clock.zone
        if zone and self._frames is not PANDAS:
            # cuDF takes only the zones of zoneinfo, of which a fixed offset is none.
            known = ZoneInfo("UTC" if zone[0] in "+-" else zone)
            for name in {"window", "end"} & {*table}:
                table[name] = table[name].dt.tz_convert(known)
        return self._frames.adopt(table)

    def _place_of(self, window: Any) -> int:
        clock, (starts, _) = self._kept.windows.clock, self._kept.bounds
        time = read_time("the window", window, clock)
        if len(found := np.flatnonzero(starts == time)):
            return int(found[0])
        if len(starts) == 0:
            raise InputError("the history has no window; track some rows first")
        raise InputError(
            f"no window starts at {clock.text(time)}; the nearest start is "
            f"{clock.text(starts[np.abs(starts - time).argmin()])}"
        )

    _repr_html_ = report.notebook_summary("windows")

    def __repr__(self) -> str:
        return "\n".join(self.describe())


def read_history(previous: Any) -> tuple[History | None, Basis]:
    """Return the history to continue, if any, and the basis of the one that continues it."""
    if isinstance(previous, str | PathLike):
        if (saved := load_chain(previous, "track")) is None:
            return None, Basis.of(previous)
        previous = History._from_saved(saved)
    if not isinstance(previous, History | None):
        raise InputError(
            f"previous is a {type(previous).__name__}; pass a history from track, or its folder"
        )
    return previous, previous._basis.continued() if previous else Basis()
