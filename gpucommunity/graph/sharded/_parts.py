"""The parts of an input that workers read on their own: partitions, or slices of files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from ...backend import PANDAS, Frame, Frames
from ...errors import EmptyInputError, InputError
from ...tables import (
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
) -> tuple[dict[str, Any], Reader, Frames]:
    """Return the parts by name, the function that reads one, and the caller's kind of table."""
    if is_a(data, "dask", "DataFrame") or is_a(data, "dask_expr", "DataFrame"):
        frame = with_keys_as_columns(data, [*data._meta.index.names], options)
        chosen = choose_columns(open_table(frame, options), options)
        labels = {role: frame.columns[at] for role, at in chosen.positions.items()}
        parts = frame[[*labels.values()]].to_delayed()
        read = partial(_partition_rows, labels=labels, sides=chosen.sides, facts=chosen.facts)
        names = (f"partition {at:,}" for at in range(len(parts)))
        return dict(zip(names, parts, strict=True)), read, frames_of(frame._meta)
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
            return (
                {each.name: each for each in slices},
                partial(_file_rows, options=settled),
                PANDAS,
            )
    raise EmptyInputError("the files have no rows; check how they were written")


def _partition_rows(part: Frame, labels: dict[str, Any], **known: Any) -> Rows:
    part = PANDAS.adopt(part)
    return Rows(**{role: id_series(part[label]) for role, label in labels.items()}, **known)


def _settled(first: Slice, options: ReadOptions) -> ReadOptions | None:
    """Return options that read all the slices as the first one with rows is read."""
    if (rows := _file_rows(first, options)) is None:
        return None
    if rows.vertices is not None:
        raise InputError(f"shard=True (--shard) takes tables of edges, and {first.name} is none")
    columns = {"weight": False} | rows.facts["columns"]
    is_bare = all(name.isdecimal() for name in rows.facts["columns"].values())
    header = False if is_bare and options.header is None else options.header
    return replace(options, **columns, header=header, bipartite=bool(rows.sides))


def _file_rows(file: Slice, options: ReadOptions) -> Rows | None:
    try:
        rows = rows_of_files([file.open(options)], options)
    except EmptyInputError:
        return None
    skipped = rows.facts.get("skipped_lines", 0) - file.repeated_lines
    return replace(rows, facts={**rows.facts, "skipped_lines": skipped})
