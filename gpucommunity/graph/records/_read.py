"""`read_records`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ...backend import DeviceName, Series, any_true, count_true, public_call, to_host
from ...errors import InputError
from ...options import check_choice
from ...report import counted
from ...tables import ColumnName, TableOptions, holds_objects, listing, open_table
from .._graph import Graph
from .._report import ReadReport
from .._rows import check_size
from .._vertices import VertexIndex
from ._graph import RecordGraph, RecordLog
from ._holders import Column
from ._numbering import number_entities
from ._rules import Rules

Limit = int | Literal["auto"]
Missing = Literal["error", "drop"]

RECORD_OPTIONS = ("entity", "via", "max_shared", "ignore", "keep_values")
_EDGE_OPTIONS = ("source", "destination", "weight", "vertices", "directed", "bipartite")


@public_call
def read_records(
    table: Any,
    *,
    entity: ColumnName = None,
    via: ColumnName | Iterable[str | int] = None,
    max_shared: Limit | Mapping[str, Limit] | None = None,
    ignore: Iterable[Any] | Mapping[str, Any] | None = None,
    keep_values: bool | None = None,
    missing: Missing = "error",
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
    comment: str | None = None,
    encoding: str = "utf-8",
    like: ReadReport | None = None,
    device: DeviceName = "auto",
) -> RecordGraph:
    """Link the entities that share values, such as accounts that share a card or a device.

    Values link only within their column, and a gap links nobody. Hubs, such as placeholders and
    public IP addresses, are found from the data and set aside.

    Parameters
    ----------
    table
        Any table or files that `read_graph` takes. An entity may have many rows.
    entity
        The column of the IDs, which become the vertices.
    via
        The columns whose values link.
    max_shared
        Set aside just the values that more entities hold: a count, or one for some columns by
        name. "auto" (the default) goes by the data.
    ignore
        More values to set aside: a list, or a list for some columns by name.
    keep_values
        Let saved folders and reports hold the values. They can be personal data, so by default
        they stay in memory.
    missing
        Whether a row that lacks an ID is an error or is dropped.
    separator, decimal, header, skip_lines, comment, encoding, device
        As for `read_graph`.
    like
        An earlier graph's `report` or result's `input`, whose choices are the defaults.

    Returns
    -------
    Graph
        With a vertex for each entity. A value that d entities share adds 1 / sqrt(d - 1) to
        the weight of each pair. `set_aside` lists the shared values that link nobody.

    Examples
    --------
    >>> accounts = {"account": [1, 2, 3, 4], "card": [7, 7, 7, None], "device": [5, 5, 6, 7]}
    >>> read_records(accounts, entity="account", via=["card", "device"]).edges.round(1)
       source  destination  weight
    0       1            2     1.7
    1       1            3     0.7
    2       2            3     0.7
    """
    return read_record_log(**locals()).graph()


def read_record_log(table: Any, **given: Any) -> RecordLog:
    """Read the rows and number their entities. The options are those of `read_log`."""
    if isinstance(table, Graph):
        raise InputError("table is a Graph already; pass it straight to the call that needs it")
    rules = Rules.of(given.pop("like", None), **{n: given.pop(n, None) for n in RECORD_OPTIONS})
    for name in _EDGE_OPTIONS:
        if (value := given.pop(name, None)) is not None and (
            value is not False or name == "weight"
        ):
            raise InputError(f"{name}= (--{name}) is for edges, and these are records; drop it")
    time, extra = given.pop("time", None), [*given.pop("extra", ())]
    check_choice("missing", missing := given.pop("missing", "error"), Missing)
    options = TableOptions(names=(rules.entity, *rules.via, time, *extra), **given)
    table = open_table(table, options)
    entity_at = table.find(rules.entity, "entity")
    via_at = {name: table.find(name, "via") for name in rules.via}
    time_at = [] if time is None else [table.find(time, "time")]
    extra_at = [table.find(name, "key") for name in extra]
    columns = table.load([entity_at, *via_at.values(), *time_at, *extra_at])
    check_size(rows=len(columns))

    (ids,), callers = columns.ids(entity_at), columns.callers
    frames = options.device_for(ids).frames
    entities, ids_as_text = number_entities(ids, rules.entity, frames)
    if missing == "error" and any_true(no_id := entities.codes < 0):
        raise InputError(
            f"{counted(count_true(no_id), 'row has', 'rows have')} no {listing([rules.entity])}, "
            f"first at {columns.place(int(no_id.argmax()))}; fill the gaps, or drop those rows "
            "with missing='drop' (--missing drop)"
        )
    own = _own_objects(ids, entities) if ids_as_text else entities.values
    return RecordLog(
        index=VertexIndex(callers.series(own), callers),
        source=entities.codes,
        destination=entities.codes,
        weight=None,
        repeats=None,
        time=columns.values(*time_at) if time_at else None,
        extra=[columns.ids(at)[0] for at in extra_at],
        listed=[],
        directed=False,
        report=ReadReport(
            rows=len(columns),
            skipped_lines=columns.skipped_lines,
            missing=missing,
            records=rules.facts({}, []),
        ),
        values={name: columns.ids(at)[0] for name, at in via_at.items()},
    )


def _own_objects(ids: Series, entities: Column) -> Series:
    """Return IDs that were numbered by their text, such as UUIDs, as the caller has them."""
    if not holds_objects(ids):
        return entities.values
    by_code = ids.set_axis(to_host(entities.codes)).drop(-1, errors="ignore")
    return by_code[~by_code.index.duplicated()].sort_index()
