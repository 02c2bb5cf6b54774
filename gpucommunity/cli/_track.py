"""`gpucommunity track` and `rewind`."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated

from typer import Argument, Option

from .. import tracking
from ..backend import connect
from ..errors import InputError
from ..storage import load_folder
from ._attributes import Attributes
from ._detect import Detecting, Previous, first_day_note
from ._options import Input, Output, Spread, optional
from ._report import Report, track_contents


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
    until: Annotated[
        str | None, optional("TIME", "Refuse later rows; allow a long gap or the future up to it.")
    ] = None
    time_format: Annotated[
        str | None, optional("FORMAT", "Such as %d/%m/%Y; or s, ms, us, ns, excel or number.")
    ] = None
    time_zone: Annotated[str | None, optional("NAME", "Where days begin.  [default: UTC]")] = None
    assume_utc: Annotated[bool, Option("--assume-utc", help="Times without a zone are UTC.")] = (
        False
    )
    key: Annotated[
        list[str] | None, optional("COLUMN", "Identifies a row, so that any overlap is exact.")
    ] = None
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
    level: Annotated[int | None, optional("N", "Answer with this level; 0 is the finest.")] = None,
    previous: Previous = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a history that this run does not continue.")
    ] = False,
) -> None:
    if not data.file or data.example is not None:
        raise InputError("the examples have no times; give a FILE with a column of them")
    options = asdict(windowing) | detecting.keywords | compute.keywords
    tables = *tracking.TABLES, *attributes.tables
    output.check(tables, data.paths + attributes.paths, report.wanted, kind="track")
    earlier, basis = tracking.read_history(previous)
    like = earlier.input if earlier else None
    table, options = attributes.read_beside(data, like), options | data.options(like)
    with connect(compute.scheduler) as client:
        history = tracking.track(data.file, level=level, previous=earlier, client=client, **options)
    profiled = attributes.of(history, table, compute.device)
    saved, summary = history._to_save()
    saved |= profiled.tables if profiled else {}
    page = report.page(track_contents, history, profiled, table)
    output.save("track", saved, summary, page, basis, overwrite)
    lines = history.describe() + (profiled.lines() if profiled else [])
    facts = history.summary | ({"profile": profiled.facts()} if profiled else {})
    output.show(facts, lines + first_day_note(previous, earlier))


def rewind(
    saved: Annotated[str, Argument(metavar="DIR", help="A folder that track wrote.")],
    window: Annotated[str, Argument(metavar="WINDOW", help="The start of the first one to undo.")],
    output: Output,
) -> None:
    """Without -o, DIR itself is rewound."""
    output = replace(output, folder=output.folder or saved)
    history = tracking.History._from_saved(load_folder(saved, "track")).rewind(window)
    output.check(tracking.TABLES, [], kind="track")
    history.save(str(output.folder), csv=output.csv)
    output.show(history.summary, history._sentences()[0])
