"""`track`: from a log to a history."""

from collections.abc import Callable
from copy import copy
from dataclasses import asdict, replace
from datetime import timedelta
from os import PathLike
from typing import Any, Literal

from ..backend import (
    Client,
    Device,
    DeviceName,
    progress_bar,
    public_call,
    select_device,
    stream_key,
)
from ..detection import WORTH_IN_RUNS, Method, Options, Previous, Result, Weighting, detect_with
from ..errors import EmptyInputError, InputError
from ..graph import Graph
from ..modularity import Engine
from ..options import check_choice
from ._continuing import join
from ._history import History, read_history
from ._ledger import Ledger
from ._reading import in_time_order, input_facts, read_rows
from ._rows import Late
from ._windows import Length, Windows, read_start, refuse_counts_as_seconds


@public_call
def track(
    log: Any,
    *,
    time: str | int | None = None,
    window: str | float | timedelta | None = None,
    step: str | float | timedelta | None = None,
    start: Any = None,
    time_format: str | None = None,
    time_zone: str | None = None,
    previous: History | str | PathLike[str] | None = None,
    late: Late = "error",
    resolution: float | Literal["auto"] | None = None,
    weighting: Weighting | None = None,
    method: Method | None = None,
    max_size: int | None = None,
    remember: int | None = None,
    engine: Literal["native", "cugraph"] = "native",
    random_state: int | None = None,
    device: DeviceName = "auto",
    client: Client = None,
    progress: bool | None = None,
    **reading: Any,
) -> History:
    """Find the communities of a timestamped log, window after window, under lasting numbers.

    Parameters
    ----------
    log
        Rows of any kind that `read_graph` takes.
    time
        The column or edge attribute of the times: datetimes, their text, Unix times or any numbers.
    window
        How much of the log a window holds: "30min", "1h", "7D", "1W", "1mo", a `timedelta`, or a
        plain number in the times' own unit.
    step
        From one window's start to the next. By default it is `window`; less makes them overlap.
    start
        When the first window begins, by default at a round time. Earlier rows are left out.
    time_format
        A `strptime` pattern such as "%d/%m/%Y", or the unit of Unix times: "s", "ms", "us" or
        "ns". It is needed only where the times could be read in two ways.
    time_zone
        Where the days begin, for times with a zone. By default the column's own, or UTC.
    previous
        A history to continue, or its folder; an empty folder stands for none. Its options and
        choice of columns carry over. `log` has the new rows, with or without the old ones.
    late
        Whether a new row in a window that `previous` has closed is an error or is dropped.
    resolution, weighting, method, max_size, engine, client
        As for `detect`.
    remember
        For how many windows a community that has gone can return under its number; 30 by default.
    random_state
        0 by default.
    **reading
        The options of `read_graph`, such as `source`, `destination`, `weight` and `bipartite`.

    Returns
    -------
    History
        `.vertices` has each `window` and `vertex` with its `partition` and `confidence`, and
        `.events` says what changed.

    Examples
    --------
    >>> from gpucommunity import datasets
    >>> history = track(datasets.messages(500).edges, time="day", window=1)
    >>> history.windows["window"].tolist(), list(history.vertices)
    ([1, 2, 3], ['window', 'vertex', 'partition', 'confidence'])
    """
    check_choice("late", late, Late)
    check_choice("engine", engine, Engine)
    earlier = read_history(previous)
    known = earlier.summary if earlier else {}
    options = Options(**known.get("options", {})).updated(
        method=method,
        resolution=resolution,
        weighting=weighting,
        max_size=max_size,
        remember=remember,
    )
    time = known.get("time") if time is None else time
    random_state = known.get("random_state", 0) if random_state is None else random_state
    stream_key(random_state)  # refuses a bad one before the log is read
    lengths = _lengths(time, window, step, earlier)
    device_for = _device_chooser(device, client, engine)
    here = device if client is None else select_device(device, client).name

    try:
        edges = read_rows(log, time, reading | {"device": here}, earlier)
        rows, clock, notes = in_time_order(edges, lengths[0], time_format, time_zone, earlier)
    except EmptyInputError:
        if earlier is None:
            raise
        same = copy(earlier)
        same.summary = known | {"input": known["input"] | {"rows": 0}, "left_out": {}}
        return same
    if earlier is None:
        if time_format is None:
            refuse_counts_as_seconds(rows.times, clock, lengths[0])
        windows = Windows.over(rows.times, clock, *lengths, start)
    else:
        windows = replace(earlier._windows, clock=clock)
        if time_zone is not None and str(time_zone) != clock.zone:
            raise _changed("time_zone", time_zone, str(clock.zone))
        if start is not None and read_start(start, clock) != windows.origin:
            raise _changed("start", start, clock.text(windows.origin))
    has_start = known.get("has_start", start is not None)
    if has_start:
        notes["early_rows"] = int(rows.times.searchsorted(windows.origin))
        rows = rows.between(windows.origin)
    if earlier:
        rows, notes["repeated_rows"], notes["late_rows"] = join(earlier, rows, late)

    def detect_in(graph: Graph, before: Previous | None, start: float, tick: Any) -> Result:
        seed = stream_key(random_state, "window", repr(float(start)))
        return detect_with(graph, options, before, None, engine, seed, device_for(graph), tick)

    ledger = Ledger(windows, rows, earlier)
    with progress_bar("Tracking communities", len(ledger.pending), progress) as advance:
        for begin, end in ledger.pending:
            if len(held := rows.between(begin, end)):
                ledger.add(detect_in(held.graph(), ledger.previous, begin, lambda: advance(0)))
            else:
                ledger.add_silence(options.remember)
            advance(1)
    facts = {
        "time": time,
        "has_start": has_start,
        "options": asdict(options),
        "random_state": int(random_state),
        "directed": edges.directed,
        "input": input_facts(edges),
        "left_out": notes,
    }
    return ledger.history(facts, edges.index.frames)


def _lengths(time: Any, window: Any, step: Any, earlier: History | None) -> tuple[Length, Length]:
    if earlier is not None:
        held = earlier._windows.window, earlier._windows.step
        for name, given, length in zip(("window", "step"), (window, step), held, strict=True):
            if given is not None and Length.of(name, given) != length:
                raise _changed(name, given, str(length))
        return held
    if time is None or window is None:
        raise InputError(
            "there are no windows to track; name the column of the times with time= (--time), "
            "and give a length such as 1h or 7D as window= (--window)"
        )
    lengths = Length.of("window", window), Length.of("step", window if step is None else step)
    if bool(lengths[0].unit) != bool(lengths[1].unit):
        raise InputError(f"the window is {window!r} and the step {step!r}; give both a unit")
    return lengths


def _changed(name: str, given: Any, held: str) -> InputError:
    option = f"{name}= (--{name.replace('_', '-')})"
    return InputError(
        f"{option} is {given!r}, but the history's is {held}; omit it, or track the log afresh"
    )


def _device_chooser(name: DeviceName, client: Client, engine: Engine) -> Callable[[Graph], Device]:
    """Go by a window's size alone, and not by where the rows that came with it were read."""
    if name == "auto" and client is None and engine != "cugraph":
        return lambda graph: select_device(name, data=range(graph.n_edges), passes=WORTH_IN_RUNS)
    device = select_device(name, client)
    return lambda _: device
