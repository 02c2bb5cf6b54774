"""`read_records`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import pandas as pd

from ...backend import DeviceName, Series, any_true, count_true, public_call, to_host
from ...errors import InputError
from ...report import counted
from .._graph import Graph
from .._ids import frames_of, holds_objects
from .._report import ReadReport, listing
from .._rows import check_size
from .._vertices import VertexIndex
from ..readers import ColumnName, ReadOptions
from ._graph import RecordGraph, RecordLog
from ._holders import Column
from ._numbering import number_entities
from ._rules import Rules

Limit = int | Literal["auto"]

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
    missing: Literal["error", "drop"] = "error",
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
        With a vertex for each entity. A value that d entities share adds 1 / (d - 1) to the
        weight of each pair. `set_aside` lists the shared values that link nobody.

    Examples
    --------
    >>> accounts = {"account": [1, 2, 3, 4], "card": [7, 7, 7, None], "device": [5, 5, 6, 7]}
    >>> read_records(accounts, entity="account", via=["card", "device"]).edges
       source  destination  weight
    0       1            2     1.5
    1       1            3     0.5
    2       2            3     0.5
    """
    log = read_record_log(
        table,
        entity=entity,
        via=via,
        max_shared=max_shared,
        ignore=ignore,
        keep_values=keep_values,
        missing=missing,
        separator=separator,
        decimal=decimal,
        header=header,
        skip_lines=skip_lines,
        comment=comment,
        encoding=encoding,
        like=like,
        device=device,
    )
    return log.graph()


def read_record_log(data: Any, **given: Any) -> RecordLog:
    """Read the rows and number their entities. The options are those of `read_log`."""
    if isinstance(data, Graph):
        raise InputError("table is a Graph already; pass it straight to the call that needs it")
    rules = Rules.of(given.pop("like", None), **{n: given.pop(n, None) for n in RECORD_OPTIONS})
    for name in _EDGE_OPTIONS:
        if (value := given.pop(name, None)) is not None and (
            value is not False or name == "weight"
        ):
            raise InputError(f"{name}= (--{name}) is for edges, and these are records; drop it")
    options = ReadOptions(**given)
    data = data if hasattr(data, "iloc") else pd.DataFrame(data)
    ids, callers = data[rules.entity].reset_index(drop=True), frames_of(data)
    check_size(rows=len(ids))
    frames = options.device_for(ids).frames
    entities, ids_as_text = number_entities(ids, rules.entity, frames)
    if options.missing == "error" and any_true(no_id := entities.codes < 0):
        raise InputError(
            f"{counted(count_true(no_id), 'row has', 'rows have')} no {listing([rules.entity])}, "
            f"first at row {int(no_id.argmax())}; fill the gaps, or drop those rows with "
            "missing='drop' (--missing drop)"
        )
    own = _own_objects(ids, entities) if ids_as_text else entities.values
    report = ReadReport(rows=len(ids), missing=options.missing, **rules.facts({}, []))
    return RecordLog(
        index=VertexIndex(callers.series(own), callers),
        source=entities.codes,
        destination=entities.codes,
        weight=None,
        repeats=None,
        time=None if options.time is None else data[options.time].reset_index(drop=True),
        listed=[],
        directed=False,
        report=report,
        values=data[rules.via].reset_index(drop=True),
    )


def _own_objects(ids: Series, entities: Column) -> Series:
    """Return IDs that were numbered by their text, such as UUIDs, as the caller has them."""
    if not holds_objects(ids):
        return entities.values
    by_code = ids.set_axis(to_host(entities.codes)).drop(-1, errors="ignore")
    return by_code[~by_code.index.duplicated()].sort_index()
