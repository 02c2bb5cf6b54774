"""Finding the windows that new rows add to a history."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..backend import progress_bar
from ..detection import Previous, Result
from ..errors import InputError
from ..graph import Graph
from ..lineage import after_silence
from ._ledger import Entries
from ._rows import TimedRows
from ._sifting import Sifted
from ._state import State

Detector = Callable[[Graph, Previous | None, float, Callable[[], None]], Result]
_KEEPING = ", and keep_values=True (--keep-values) if the folder may hold them from now on"


def follow(
    earlier: State | None,
    sifted: Sifted,
    bounds: tuple[np.ndarray, np.ndarray],
    facts: dict[str, Any],
    detect_in: Detector,
    progress: bool | None,
    *,
    is_redone: bool,
) -> State:
    """`is_redone` asks for the last window to be found again even if it gains no row."""
    first, rows = _work_left(earlier, sifted, is_redone)
    known = {"digests": sifted.digests, "batches": sifted.batches}
    facts = facts | {"last_time": sifted.times[-1].item() if len(sifted.times) else None}
    spans = [*zip(*(times[first:].tolist() for times in bounds), strict=True)]
    if earlier and not spans:
        return replace(earlier, facts=facts, **known)

    closed, remember = earlier.ledger.head(first) if earlier else None, facts["options"]["remember"]
    previous, entries = closed.previous(remember) if closed else None, Entries(first)
    devices = {*facts["device"].split("+")} if closed else set()
    with progress_bar("Tracking communities", len(spans), progress) as advance:
        for start, end in spans:
            result = events = None  # so that one window's work is held at a time
            if len(held := rows.between(start, end)):
                result = detect_in(held.graph(), previous, start, lambda: advance(0))
                entries.add(result, previous := result._as_previous(), held.count())
                devices.update(result.summary["device"].split("+"))
            else:
                if previous and len(previous.past.vertices) + len(previous.past.remembered):
                    past, events = after_silence(previous.past, remember)
                    previous = previous._replace(past=past)
                entries.add_silence(events)
            advance(1)
    if result is not None:  # of records, the summary names the last window's hubs
        facts["input"] = facts["input"] | {"records": result.input.records}
    return State(
        ledger=closed + entries.ledger() if closed else entries.ledger(),
        facts=facts | {"device": "+".join(sorted(devices)), "rewound_to": None},
        open_tables=rows.between(spans[-1][0]).to_save(),
        latest=result,
        **known,
    )


def _work_left(earlier: State | None, sifted: Sifted, is_redone: bool) -> tuple[int, TimedRows]:
    """Return the place of the first window to find, and all the rows from its start on."""
    new = sifted.new
    if earlier is None or (n_windows := len(earlier.ledger)) == 0:
        return 0, new
    (starts, ends), kept = earlier.windows.first(n_windows + 1), earlier.open_rows()
    old = kept or sifted.had

    def has_rows_from(start: float) -> bool:
        return len(old.between(start)) >= (earlier.digests["time"] >= start).sum()

    # Finding it again also gives back the rows, and the result, that a history did not keep.
    is_wanted = is_redone or not (kept or new)
    can_redo = starts[-2] >= earlier.digests_from and has_rows_from(starts[-2])
    first = n_windows - bool((new.times[:1] < ends[-2]).any() or (is_wanted and can_redo))
    if first == n_windows and not new:
        return first, new
    if not has_rows_from(starts[first]):
        start = earlier.windows.clock.text(starts[first])
        raise InputError(
            f"the history does not hold its rows from {start} on, which share a window with these; "
            "pass them all again, with the new ones" + _KEEPING * bool(earlier.report.records)
        )
    needed = old.between(starts[first])
    return first, new.after(needed) if needed else new
