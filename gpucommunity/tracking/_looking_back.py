"""Any one window of a history, and the attributes of every window's communities."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from .. import insight
from ..backend import DeviceName, Frame, Frames, any_true, public_call, select_device
from ..errors import InputError
from ..graph import VertexIndex
from ..partition import Partition, table
from ._ledger import BY_WINDOW
from ._state import State


class Window(Partition):
    """One window of a `History`. Its `summary` is the window's row of `History.windows`."""

    vertices = table("vertices", "One row a `vertex`, with its `partition` and `confidence`.")
    communities = table("communities", "As `Result.communities`.")
    events = table("events", "As `Result.events`, since the window before.")
    flows = table("flows", "As `Result.flows`, since the window before.")
    _records: dict[str, Any] | None

    @classmethod
    def of(cls, state: State, place: int, frames: Frames) -> "Window":
        def own(name: str) -> pd.DataFrame:
            rows = state.ledger.of(name, place)
            return rows.drop(columns=["window", "hash", "handed_on"], errors="ignore")

        start, end = (state.windows.clock.text(times[place]) for times in state.bounds)
        (scores,) = own("windows").replace({np.nan: None}).to_dict("records")
        tables = {name: frames.adopt(own(name)) for name in BY_WINDOW}
        window = cls("window", tables, {"window": start, "end": end} | scores)
        window._records = state.report.records
        return window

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
        """Sum up the vertices' attributes by community, as `Result.profile` does."""
        table = insight.read_attributes(table, categories, vertex, self._records, **options)
        return _profile(self.vertices, table, categories, device)


def profile_windows(
    state: State, table: Frame, categories: Collection[str], device: DeviceName
) -> pd.DataFrame:
    """Return the profiles of the windows that the table has rows for, with `window` as a place."""
    parts = []
    for place, vertices in state.ledger.tables["vertices"].groupby("window"):
        vertices = vertices.reset_index(drop=True)
        if any_true(VertexIndex.from_table(vertices).codes_in(table) >= 0):
            parts.append(rows := _profile(vertices, table, categories, device))
            rows.insert(0, "window", place)
    if not parts:
        raise InputError("no vertex of any window has a row in the table; check its IDs")
    rows = pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
    rows = rows.sort_values("p_value", kind="stable", ignore_index=True)
    return rows.assign(p_value=np.minimum(rows["p_value"] * len(parts), 1.0))


def _profile(
    vertices: Frame, table: Frame, categories: Collection[str], device: DeviceName
) -> Frame:
    target = select_device(device, data=vertices["partition"])
    return insight.profile(vertices, vertices.head(0), table, "partition", categories, target)
