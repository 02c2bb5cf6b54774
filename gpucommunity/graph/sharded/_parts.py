"""The parts of an input that workers read on their own: partitions, or slices of files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from ...backend import PANDAS, Frame, Frames, Series
from ...errors import EmptyInputError, InputError
from ...tables import (
    TEXT,
    Slice,
    frames_of,
    id_series,
    is_a,
    open_files,
    open_table,
    slices_of,
    type_name,
    with_keys_as_columns,
)
from .._rows import Rows
from ..readers import ReadOptions, choose_columns, rows_of_files
from ._tasks import Tasks

Reader = Callable[[Any], Rows | None]


def parts_of(
    data: Any, options: ReadOptions, tasks: Tasks
) -> tuple[list[tuple[Any, str]], Reader, Frames]:
    """Return the named parts, the function that reads one, and the caller's kind of table."""
    if is_a(data, "dask", "DataFrame") or is_a(data, "dask_expr", "DataFrame"):
        frame = with_keys_as_columns(data, [*data._meta.index.names], options)
        chosen = choose_columns(open_table(frame, options), options)
        labels = {role: frame.columns[at] for role, at in chosen.positions.items()}
        parts = frame[[*labels.values()]].to_delayed()
        read: Reader = partial(_partition_rows, labels=labels, chosen=chosen, options=options)
        named = [(part, f"partition {at:,}") for at, part in enumerate(parts)]
        return named, read, frames_of(frame._meta)
    paths = data if isinstance(data, list | tuple) and data else [data]
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise InputError(
            f"shard=True takes a Dask frame, paths or URLs, and this is a {type_name(data)}; "
            "what is in one process's memory needs no shards"
        )
    files = [Slice(file.place.absolute(), file.keys) for file in open_files(paths, options)]
    by_file = tasks.gather(tasks.map(partial(slices_of, options=options), files))
    slices = [each for file in by_file for each in file]
    for first in slices:
        if settled := tasks.result(tasks.submit(partial(_settled, options=options), first)):
            read = partial(_file_rows, options=settled)
            return [(each, each.name) for each in slices], read, PANDAS
    raise EmptyInputError("the files have no rows; check how they were written")


def _partition_rows(part: Frame, labels: dict[str, Any], chosen: Any, options: ReadOptions) -> Rows:
    columns = {role: id_series(PANDAS.adopt(part[label])) for role, label in labels.items()}
    if "weight" in columns and options.decimal is None:
        _refuse_unclear_marks(columns["weight"])
    return Rows(**columns, sides=chosen.sides, facts=chosen.facts)


def _settled(first: Slice, options: ReadOptions) -> ReadOptions | None:
    """Return options that read all the slices as the first one with rows is read."""
    if (rows := _file_rows(first, options)) is None:
        return None
    if rows.vertices is not None:
        raise InputError(f"shard=True (--shard) takes tables of edges, and {first.name} is none")
    return replace(options, **rows.facts["columns"], bipartite=bool(rows.sides))


def _file_rows(part: Slice, options: ReadOptions) -> Rows | None:
    files, options = [part.open(options)], replace(options, **part.layout)
    try:
        rows = rows_of_files(files, options)
    except EmptyInputError:
        return None
    if options.decimal is None and (name := rows.facts.get("columns", {}).get("weight")):
        table = open_table(files, options)
        at = table.find(name, "weight")
        _refuse_unclear_marks(table.load([at]).values(at))
    if part.ids_are_text and (table := open_table(files, options)).text:
        ends = {end: table.find(getattr(options, end), end) for end in ("source", "destination")}
        columns = table.load(ends.values())
        rows = replace(rows, **{end: columns.values(at) for end, at in ends.items()})
    skipped = rows.facts.get("skipped_lines", 0) - part.repeated_lines
    return replace(rows, facts={**rows.facts, "skipped_lines": skipped})


def _refuse_unclear_marks(weight: Series) -> None:
    """A part that has 2,5 or 1.200.000 would read 1.200 as 1200, and the others as 1.2."""
    if weight.dtype.kind not in "biuf" and weight.astype(TEXT).str.contains(r",|\.\d+\.").any():
        raise InputError(
            "a weight has a comma or two points; name the decimal mark with decimal= (--decimal)"
        )
