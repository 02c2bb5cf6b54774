"""`gpucommunity detect`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from typer import Exit, Option

from .. import detection
from ..errors import InputError
from ..storage import STATE, Basis, Saved, without_secrets
from ._attributes import Attributes
from ._options import Input, Output, Spread, optional
from ._repeating import is_same_place
from ._report import Report, detect_contents

NOT_CLEAR = 3
_START = "started_from"
_START_TABLE = f"{STATE}/{_START}"

Previous = Annotated[
    str | None,
    optional("DIR", "An earlier run's folder to carry on from; on the first day, an empty one."),
]


@dataclass(frozen=True)
class Detecting:
    """The keywords of `detect` that a later run inherits."""

    resolution: Annotated[
        str | None,
        optional("auto|NUMBER", "Higher values give smaller communities.  [default: auto]"),
    ] = None
    weighting: Annotated[
        detection.Weighting | None,
        Option(
            help="Weights as they are, damped by a log (auto), or not at all.", show_default=False
        ),
    ] = None
    method: Annotated[
        detection.Method | None,
        Option(help="sbm also finds groups that link to each other.", show_default=False),
    ] = None
    max_size: Annotated[str | None, optional("auto|N", "Divide any larger community.")] = None
    remember: Annotated[
        int | None, optional("N", "Runs within which a community can return.  [default: 30]")
    ] = None
    engine: Annotated[
        Literal["native", "cugraph"], Option(help="Whose code does the plain Louvain runs.")
    ] = "native"

    @property
    def keywords(self) -> dict[str, Any]:
        return asdict(self) | {
            "resolution": _auto_or(float, "--resolution", self.resolution),
            "max_size": _auto_or(int, "--max-size", self.max_size),
        }


class _Rewound(detection.Result):
    """A saved result that hands the next run what it was itself handed."""

    start: detection.Previous

    def _as_previous(self) -> detection.Previous:
        return getattr(self, "start", None) or super()._as_previous()


def detect(
    detecting: Detecting,
    data: Input,
    attributes: Attributes,
    compute: Spread,
    output: Output,
    report: Report,
    level: Annotated[int | None, optional("N", "Answer with this level; 0 is the finest.")] = None,
    n_communities: Annotated[str | None, optional("auto|N", "Answer with exactly so many.")] = None,
    previous: Previous = None,
    repeat: Annotated[
        bool, Option("--repeat", help="Do again the run that overwrote --previous.")
    ] = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a result that this run does not continue.")
    ] = False,
    strict: Annotated[bool, Option("--strict", help="Exit 3 unless the verdict is clear.")] = False,
) -> None:
    options = detecting.keywords | compute.keywords
    options["n_communities"] = _auto_or(int, "--n-communities", n_communities)
    names = *detection.TABLES, *attributes.tables, _START_TABLE
    output.check(names, data.paths + attributes.paths, report.wanted, kind="detect")
    saved = None if previous is None else detection.load_chain(previous, "detect")
    basis = saved.basis if saved else Basis.of(previous) if previous else Basis()
    earlier = _rewound(saved) if repeat else None
    if saved and not repeat:
        earlier = detection.Result._from_saved(saved)
    table = attributes.read_beside(data, earlier.input if earlier else None)
    with compute.open(data, like=earlier.input if earlier else None) as (graph, client):
        if table is not None:
            graph.index.codes_in(table)  # which refuses IDs in doubt before the work
        result = detection.detect(graph, level=level, previous=earlier, client=client, **options)
    if repeat and saved and saved.summary["fingerprint"] != result.summary["fingerprint"]:
        raise InputError(
            f"{str(saved.folder)!r} now holds the result of another graph; leave out --repeat to "
            "carry on from it"
        )

    profiled = attributes.of(result, table, compute.device)
    tables, summary = result._to_save()
    tables |= profiled.tables if profiled else {}
    # The save replaces what this run began from, without which it could not be repeated.
    if replaces := is_same_place(previous, output.folder):
        summary[_START] = None
        if earlier:
            tables[_START_TABLE], summary[_START] = earlier._as_previous().to_save()
    to_repeat = ["--repeat"] * (replaces and not repeat)
    page = report.page(detect_contents, result, profiled, to_repeat, graph, table)
    output.save("detect", tables, summary, page, basis, overwrite)
    lines = result.describe() + (profiled.lines() if profiled else [])
    facts = result.summary | ({"profile": profiled.facts()} if profiled else {})
    output.show(facts, lines + first_day_note(previous, saved))
    if strict and result.summary["verdict"] != "clear":
        raise Exit(NOT_CLEAR)


def first_day_note(folder: str | None, found: object) -> list[str]:
    if folder is None or found is not None:
        return []
    return [f"{without_secrets(folder)} was empty, so the numbers start here."]


def _rewound(saved: Saved | None) -> detection.Result | None:
    if saved is None or _START not in saved.summary:
        raise InputError(
            "--repeat needs a folder that was both --previous and -o of its run; leave it out"
        )
    if saved.summary[_START] is None:
        return None
    result = _Rewound._from_saved(saved)
    result.start = detection.Previous.from_saved(saved.tables[_START], saved.summary[_START])
    return result


def _auto_or(kind: type[float], option: str, text: str | None) -> float | str | None:
    try:
        return text if text in (None, "auto") else kind(text)
    except ValueError:
        number = "a whole number" if kind is int else "a number"
        raise InputError(f"{option} is {text!r}; pass auto or {number}") from None
