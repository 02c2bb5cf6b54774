"""`gpucommunity track`."""

from dataclasses import asdict, dataclass
from typing import Annotated

from typer import Option

from .. import tracking
from ..backend import connect
from ..errors import InputError
from ._attributes import Attributes
from ._contents import track_contents
from ._detect import Detecting, Previous, first_day_note
from ._options import Input, Output, Spread, optional
from ._report import Report


@dataclass(frozen=True)
class Windowing:
    """The keywords of `track` that cut the log into windows."""

    time: Annotated[str | None, optional("COLUMN", "The column of the times.")] = None
    window: Annotated[
        str | None, optional("LENGTH", "Such as 30min, 1h, 7D, 1W or 1mo, or a plain number.")
    ] = None
    step: Annotated[
        str | None, optional("LENGTH", "From one window's start to the next.  [default: window]")
    ] = None
    start: Annotated[str | None, optional("TIME", "When the first window begins.")] = None
    time_format: Annotated[
        str | None, optional("FORMAT", "Such as %d/%m/%Y; for Unix times s, ms, us or ns.")
    ] = None
    time_zone: Annotated[str | None, optional("NAME", "Where days begin.  [default: UTC]")] = None
    late: Annotated[
        tracking.Late, Option(help="For a new row in a window that --previous has closed.")
    ] = "error"


@dataclass(frozen=True)
class Continuing(Spread):
    """A history's seed carries over."""

    random_state: Annotated[
        int | None, optional("N", "One seed, one answer.  [default: 0]", "--random-state", "--seed")
    ] = None  # type: ignore[assignment]


def track(
    windowing: Windowing,
    detecting: Detecting,
    data: Input,
    attributes: Attributes,
    compute: Continuing,
    output: Output,
    report: Report,
    previous: Previous = None,
) -> None:
    if not data.file or data.example is not None:
        raise InputError("the examples have no times; give a FILE with a column of them")
    options = asdict(windowing) | detecting.keywords | compute.keywords
    tables = *tracking.TABLES, *attributes.tables
    output.check(tables, data.paths + attributes.paths, report.wanted, kind="track")
    earlier, table = tracking.read_history(previous), attributes.read(data.encoding)
    options |= data.options(earlier.input if earlier else None)
    with connect(compute.scheduler) as client:
        history = tracking.track(data.file, previous=earlier, client=client, **options)
    profiled = attributes.of(history.latest, table, compute.device)
    saved, summary = history._to_save()
    page = report.page(track_contents, history, profiled)
    output.save("track", saved | (profiled.tables if profiled else {}), summary, page)
    lines = history.describe() + (profiled.lines() if profiled else [])
    facts = history.summary | ({"profile": profiled.facts()} if profiled else {})
    output.show(facts, lines + first_day_note(previous, earlier))
