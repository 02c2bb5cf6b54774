"""`track`: from a log to a history."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from os import PathLike
from typing import Any, Literal

import numpy as np
from pandas.api.types import is_list_like

from ..backend import (
    Client,
    Device,
    DeviceName,
    public_call,
    select_device,
    stream_key,
)
from ..detection import WORTH_IN_RUNS, Method, Options, Previous, Result, Weighting, detect_with
from ..errors import EmptyInputError, InputError
from ..graph import Graph, listing
from ..modularity import Engine
from ..options import check_choice, check_count
from ._following import follow
from ._history import History, read_history
from ._reading import in_time_order, input_facts, read_rows
from ._sifting import Late, refuse_after, refuse_strays, sift
from ._state import State
from ._times import Clock
from ._windows import Length, Windows, read_time


@public_call
def track(
    log: Any,
    *,
    time: str | int | None = None,
    window: str | float | timedelta | None = None,
    step: str | float | timedelta | None = None,
    start: Any = None,
    until: Any = None,
    time_format: str | None = None,
    time_zone: str | None = None,
    assume_utc: bool = False,
    previous: History | str | PathLike[str] | None = None,
    key: str | int | Sequence[str | int] | None = None,
    late: Late = "error",
    resolution: float | Literal["auto"] | None = None,
    weighting: Weighting | None = None,
    method: Method | None = None,
    level: int | None = None,
    max_size: int | Literal["auto"] | None = None,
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
        Rows of any kind that `read_graph` or `read_records` takes.
    time
        The column or edge attribute of the times: datetimes, their text, Unix times or any numbers.
    window
        How much of the log a window holds: "30min", "1h", "7D", "1W", "1mo", a `timedelta`, or a
        plain number in the times' own unit.
    step
        From one window's start to the next. By default it is `window`; less makes them overlap.
    start
        When the first window begins, by default at a round time. Earlier rows are left out.
    until
        The time past which no row may lie. Without it, a row from the future or after a long gap
        is refused.
    time_format
        A `strptime` pattern such as "%d/%m/%Y", the unit of Unix times ("s", "ms", "us" or "ns"),
        "excel" or "number". It is needed only where the times could be read in two ways.
    time_zone
        Where the days begin, for times with a zone. By default the column's own, or UTC.
    assume_utc
        Take times without a zone as UTC.
    previous
        A history to continue, or its folder; an empty folder stands for none. Its options and
        choice of columns carry over. `log` has the new rows, with or without the old ones.
    key
        The column or columns that identify a row, so that any overlap with earlier rows is exact.
    late
        Whether a new row in a window that `previous` has closed is an error or is dropped. It is
        always an error if every row is late.
    resolution, weighting, method, max_size, engine, client
        As for `detect`.
    level
        Answer with this level in every window, or with the coarsest where there are fewer.
    remember
        For how many windows a community that has gone can return under its number; 30 by default.
    random_state
        0 by default.
    **reading
        The options of `read_graph`, such as `source`, `destination`, `weight` and `bipartite`, or
        those of `read_records`, such as `entity` and `via`.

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
    history, basis = read_history(previous)
    earlier, known = (history._kept, history._kept.facts) if history else (None, {})
    options = Options(**known.get("options", {})).updated(
        method=method,
        resolution=resolution,
        weighting=weighting,
        max_size=max_size,
        remember=remember,
    )
    time, key = known.get("time") if time is None else time, _key_columns(key, known.get("key"))
    level = known.get("level") if level is None else check_count("level", level, least=0)
    random_state = known.get("random_state", 0) if random_state is None else random_state
    stream_key(random_state)  # refuses a bad one before the log is read
    settings = {"options": asdict(options), "level": level, "random_state": int(random_state)}
    lengths = _lengths(time, window, step, earlier)
    device_for = _device_chooser(device, client, engine)
    here = device if client is None else select_device(device, client).name

    try:
        edges = read_rows(log, time, key, reading | {"device": here}, earlier)
        batch, clock = in_time_order(
            edges, lengths[0], earlier, time_format, time_zone, assume_utc, key, time
        )
    except EmptyInputError:
        if history is None:
            raise
        nothing = {"input": known["input"] | {"rows": 0}, "left_out": {}}
        return History(replace(history._kept, facts=known | nothing), history._frames, basis)
    left_out = {"incomplete_rows": edges._count() - batch.rows.count()}
    windows = _windows(batch.rows.times, clock, lengths, start, time_zone, earlier)
    if has_start := known.get("has_start") or start is not None:
        whole, batch = batch, batch.since(windows.origin)
        left_out["early_rows"] = whole.rows.count() - batch.rows.count()
    sifted = sift(batch, earlier, windows, late)
    bounds = windows.bounds(sifted.times) if len(sifted.new) or not earlier else earlier.bounds
    if until is not None:
        refuse_after(until, batch.rows.times, clock)
    elif len(sifted.new):
        refuse_strays(sifted.new.times, known.get("last_time"), windows, options.remember)

    def detect_in(graph: Graph, before: Previous | None, start: float, tick: Any) -> Result:
        seed = stream_key(random_state, "window", repr(float(start)))
        return detect_with(graph, options, before, level, engine, seed, device_for(graph), tick)

    facts = known | settings | windows.summary() | {"digests_from": known.get("digests_from")}
    facts |= {"time": time, "key": key, "has_start": has_start, "directed": edges.directed}
    facts |= {"input": input_facts(edges), "left_out": left_out | sifted.left_out}
    is_redone = any(known.get(name) != value for name, value in settings.items())
    state = follow(earlier, sifted, bounds, facts, detect_in, progress, is_redone=is_redone)
    return History(state.with_fewer_digests(batch.rows.times[:1]), edges.index.frames, basis)


def _key_columns(given: Any, held: list[Any] | None) -> list[Any]:
    if given is None:
        return held or []
    columns = [*given] if is_list_like(given) else [given]
    if held and [*map(str, columns)] != [*map(str, held)]:
        raise _changed("key", given, listing([*map(str, held)]))
    return columns


def _windows(
    times: np.ndarray,
    clock: Clock,
    lengths: tuple[Length, Length],
    start: Any,
    zone: Any,
    earlier: State | None,
) -> Windows:
    if earlier and zone is not None and str(zone) != clock.zone:
        raise _changed("time_zone", zone, str(clock.zone))
    if earlier is None or not (earlier.ledger or earlier.facts["has_start"]):
        return Windows.over(times, clock, *lengths, start)
    windows = replace(earlier.windows, clock=clock)
    if start is not None and read_time("start= (--start)", start, clock) != windows.origin:
        raise _changed("start", start, clock.text(windows.origin))
    return windows


def _lengths(time: Any, window: Any, step: Any, earlier: State | None) -> tuple[Length, Length]:
    if earlier is not None:
        held = earlier.windows.window, earlier.windows.step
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
