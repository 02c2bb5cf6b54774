"""From an array, a sparse matrix, an AnnData, a table or a file to rows of numbers."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...backend import PANDAS, Array, Frames, Series, device_of
from ...errors import EmptyInputError, InputError
from ...tables import (
    ColumnName,
    Columns,
    Table,
    TableOptions,
    as_numbers,
    fold,
    id_series,
    is_a,
    is_blank,
    is_integer,
    is_unnamed,
    listing,
    may_name_ids,
    open_files,
    open_table,
    reading,
    to_arrow,
    type_name,
)

_MOST_GENES = 50  # beyond which scanpy, too, asks for principal components
_ID_NAMES = "vertex", "id", "node"
_CHOOSE = "name the IDs with id_column= (--id-column), or the coordinates with columns= (--columns)"


@dataclass(frozen=True)
class Source:
    """Which part of the input holds the points."""

    columns: Sequence[str | int] | None = None
    id_column: ColumnName = None
    use_rep: str | None = None


@dataclass(frozen=True)
class Points:
    values: Any
    """A row for each: a NumPy or CuPy array, or SciPy's sparse rows."""
    ids: Series | None = None
    """None if the rows are only counted."""
    source: Source = field(default_factory=Source)
    """What was read, whether the caller named it or not."""
    callers: Frames = PANDAS
    first_row: int = 0

    def refuse(self, rows: Array, fault: str, remedy: str) -> None:
        if len(rows := device_of(rows).xp.unique(rows)):
            first = int(rows[0])
            name = "" if self.ids is None else f" ({listing([str(self.ids.iloc[first])])})"
            raise InputError(
                f"{len(rows):,} {'row has' if len(rows) == 1 else 'rows have'} {fault}, first at "
                f"row {first + self.first_row:,}{name}; {remedy}"
            )


def points_of(
    data: Any, source: Source, earlier: Source, are_distances: bool, options: TableOptions
) -> Points:
    """Read points from where the caller says, or else from where earlier ones were."""
    if isinstance(data, str | PathLike) and str(data).endswith(".npy"):
        files = open_files([data], options)
        with reading(files[0].place):
            data = np.concatenate([np.lib.format.read_array(io.BytesIO(f.content)) for f in files])
    is_list = isinstance(data, list | tuple) and not (data and isinstance(data[0], str | PathLike))
    if is_a(data, "anndata", "AnnData"):
        points = _of_anndata(data, source.use_rep or earlier.use_rep, are_distances)
    elif is_list or hasattr(data, "tocsr") or hasattr(data, "dtype"):
        points = Points(data)
    else:
        columns = source.columns or (None if are_distances else earlier.columns)
        points = _of_table(data, Source(columns, source.id_column or earlier.id_column), options)
    for name, value in vars(source).items():
        if value is not None and getattr(points.source, name) is None:
            raise InputError(f"{name}= does not apply to a {type_name(data)}; leave it out")
    return replace(points, values=_as_floats(points.values))


def _as_floats(values: Any) -> Any:
    import scipy.sparse

    for load in "to_memory", "compute":
        values = getattr(values, load)() if hasattr(values, load) else values
    if hasattr(values, "tocsr"):
        values = values if scipy.sparse.issparse(values) else values.get()
        values = scipy.sparse.csr_array(values, copy=True)
        values.sum_duplicates()
    elif not is_a(values, "cupy", "ndarray"):
        try:
            values = np.ma.asarray(values)
            if values.mask.any():
                values = values.astype(float).filled(np.nan)
            elif values.dtype.kind == "O":  # such as a series of embeddings
                values = np.array(values.tolist(), float)
            values = np.asarray(values)
        except (TypeError, ValueError):
            raise InputError(
                "the points are not rows of numbers of one length; mend them"
            ) from None
    if values.shape[:1] == (0,):
        raise EmptyInputError("there are no points; check the input")
    if values.ndim != 2 or values.shape[1] == 0 or values.dtype.kind not in "biuf":
        raise InputError(
            f"the points have shape {values.shape} and type {values.dtype}; pass a row of real "
            "numbers for each point, as reshape(len(points), -1) gives"
        )
    is_narrow = np.can_cast(values.dtype, np.float32)
    return values.astype(np.float32 if is_narrow else np.float64, copy=False)


def _of_anndata(adata: Any, key: str | None, are_distances: bool) -> Points:
    if are_distances:
        key, kind, held = key or "distances", "obsp", adata.obsp
    else:
        key = key or ("X" if "X_pca" not in adata.obsm and adata.n_vars <= _MOST_GENES else "X_pca")
        kind, held = "obsm", {"X": adata.X} if key == "X" else adata.obsm
    if key not in held:
        raise InputError(
            f"the AnnData has no {key!r} in {kind}, which holds {listing([*held]) or 'nothing'}; "
            "compute it with scanpy, or name another with use_rep="
        )
    if not adata.obs_names.is_unique:
        raise InputError("the AnnData's obs_names repeat; call its obs_names_make_unique()")
    return Points(held[key], id_series(adata.obs_names), Source(use_rep=key))


def _of_table(data: Any, source: Source, options: TableOptions) -> Points:
    names = source.id_column, *(source.columns or ())
    table = _opened(data, replace(options, names=names))
    chosen = [table.find(name, "columns") for name in source.columns or ()]
    if source.id_column is None:
        id_at = _find_ids(table, [at for at in range(len(table.names)) if at not in chosen])
    else:
        id_at = table.find(source.id_column, "id-column")
    chosen = chosen or [
        at for at in range(table.keys.start) if at != id_at and not is_unnamed(table.names[at])
    ]
    if not chosen:
        raise InputError(f"the table has no column of coordinates; {_CHOOSE}")
    columns = table.load(chosen if id_at is None else [id_at, *chosen])
    if len(columns) == 0:
        raise EmptyInputError("there are no points; check the input")
    is_open = source.id_column is None and (id_at is None or is_unnamed(table.names[id_at]))
    if is_open and not source.columns and chosen[1:] and _holds_words(table, columns, chosen[0]):
        id_at, *chosen = chosen
    parts = [_coordinates(table, columns, at, bool(source.columns)) for at in chosen]
    device = options.device_for(parts[0])
    values = device.xp.column_stack([*map(device.asarray, parts)])

    ids, id_column = None, None
    if id_at is not None:
        (ids,) = columns.ids(id_at)
        if fold(last := str(ids.iloc[-1])) in ("total", "grandtotal"):
            raise InputError(f"the last row, {last!r}, is no point; remove it or rename it")
        if source.id_column is not None or not is_unnamed(table.names[id_at]):
            id_column = table.names[id_at] or "index"
        elif _only_count(PANDAS.adopt(ids)):
            ids = None
    read = Source([table.names[at] for at in chosen], id_column)
    return Points(values, ids, read, columns.callers, first_row=int(bool(columns.files)))


def _opened(data: Any, options: TableOptions) -> Table:
    """pandas heads the columns of an array with 0, 1, 2, which must not pass for a point."""
    table = open_table(data, options)
    if table.text is None or table.named or options.header is not None:
        return table
    first, *others = table.text.layout.body.sample
    if first != [*map(str, range(len(first)))]:
        return table
    if any(field.lstrip("-").isdecimal() for row in others for field in row):
        raise InputError(
            "cannot tell whether the first row numbers the columns or is a point; pass "
            "header=True (--header) or header=False (--no-header)"
        )
    return open_table(data, replace(options, header=True))


def _find_ids(table: Table, spare: list[int]) -> int | None:
    """Return the column with the usual name of IDs, or else an index."""
    usual = (at for name in _ID_NAMES for at in spare if fold(table.names[at]) == name)
    return next(usual, 0 if spare[:1] == [0] and is_unnamed(table.names[0]) else None)


def _only_count(index: Series) -> bool:
    """Whether an index is the default one, or is no IDs: times, or repeats as after `concat`."""
    if index.dtype.kind in "fmM" or not index.is_unique or is_blank(index).any():
        return True
    return is_integer(index) and np.array_equal(index, np.arange(len(index)))


def _holds_words(table: Table, columns: Columns, at: int) -> bool:
    is_plain = not _holds_lists(columns, at) and columns.values(at).dtype.kind not in "biufmMc"
    return is_plain and not table.holds_numbers(at)


def _holds_lists(columns: Columns, at: int) -> bool:
    kind = to_arrow(columns.stored[at][:1]).type
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def _coordinates(table: Table, columns: Columns, at: int, is_chosen: bool) -> Array:
    """Return a column of numbers or, of a column of lists such as embeddings, several."""
    name = listing([table.names[at]])
    if _holds_lists(columns, at):
        lists = to_arrow(columns.stored[at])
        if lists.null_count or len(pc.unique(pc.list_value_length(lists))) > 1:
            raise InputError(
                f"the lists of {name} differ in length, or some are missing; mend them"
            )
        return _as_floats(pc.list_flatten(lists).to_numpy().reshape(len(lists), -1))
    column = columns.values(at)
    if column.dtype.kind in "mMc":
        raise InputError(f"the column {name} is of type {column.dtype}; convert it, or {_CHOOSE}")
    numbers, is_word = as_numbers(column, columns.decimal, columns.among_semicolons)
    if is_word is not None and is_word.any():
        row = int(is_word.argmax())
        raise InputError(
            f"the column {name} holds {str(column.iloc[row])[:40]!r} at {columns.place(row)}, "
            f"which is no number; mend it, or {_CHOOSE}"
        )
    if not is_chosen and _may_be_ids(table.names[at], numbers):
        raise InputError(f"the column {name} may hold IDs or coordinates; {_CHOOSE}")
    return numbers


def _may_be_ids(name: str, numbers: Array) -> bool:
    """Whether a column such as `user_id` has a whole number of its own for each row."""
    is_named = len(name) > 2 and not name[-1].isdecimal() and may_name_ids(name)
    xp = device_of(numbers).xp
    return is_named and (numbers % 1 == 0).all() and len(xp.unique(numbers)) == len(numbers)
