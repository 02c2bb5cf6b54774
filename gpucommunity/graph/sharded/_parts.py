"""The parts of an input that workers read on their own: partitions, or slices of files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ...backend import PANDAS, Frame, Frames
from ...errors import EmptyInputError, InputError
from ...tables import (
    Slice,
    frames_of,
    id_series,
    is_dask,
    open_files,
    paths_in,
    slices_of,
    type_name,
)
from .._rows import Rows
from ..readers import ReadOptions, dask_columns, rows_of_files
from ._tasks import Tasks

Reader = Callable[[Any], Rows | None]


def parts_of(
    data: Any, options: ReadOptions, tasks: Tasks
) -> tuple[list[tuple[Any, str]], Reader, Frames]:
    """Return the named parts, the function that reads one, and the caller's kind of table."""
    if is_dask(data):
        frame, labels, chosen = dask_columns(data, options)
        read: Reader = partial(_partition_rows, labels=labels, chosen=chosen)
        named = [(part, f"partition {at:,}") for at, part in enumerate(frame.to_delayed())]
        return named, read, frames_of(frame._meta)
    if not (paths := paths_in(data)):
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


def _partition_rows(part: Frame, labels: dict[str, Any], chosen: Any) -> Rows:
    columns = {role: id_series(PANDAS.adopt(part[label])) for role, label in labels.items()}
    return Rows(**columns, sides=chosen.sides, facts=chosen.facts)


def _settled(first: Slice, options: ReadOptions) -> ReadOptions | None:
    """Return options that read all the slices as the first one with rows is read."""
    if (rows := _file_rows(first, options)) is None:
        return None
    if rows.vertices is not None:
        raise InputError(f"shard=True (--shard) takes tables of edges, and {first.name} is none")
    return replace(options, **rows.facts["columns"], bipartite=bool(rows.sides))


def _file_rows(part: Slice, options: ReadOptions) -> Rows | None:
    try:
        return rows_of_files([part.open(options)], replace(options, ids_are_text=part.ids_are_text))
    except EmptyInputError:
        return None
