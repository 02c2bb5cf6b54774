"""Rows from a table or an array, unless it holds something other than edges."""

import re

import pandas as pd

from ...backend import PANDAS, Array, Series, any_true, device_of, to_host
from ...errors import InputError
from ...tables import (
    END_WORDS,
    NUMBER,
    SURE_NAMES,
    Table,
    as_numbers,
    fold,
    holds_numbers,
    id_series,
    in_doubt,
    integers_if_so_spelt,
    is_integer,
    is_number,
    open_table,
)
from .._rows import Rows, check_size
from ._columns import ENDS, choose_columns, unclear_ends
from ._matrices import labelled_matrix_rows
from ._options import ReadOptions

_LEAST_TIMESTAMP = 19_000_101  # as YYYYMMDD; Unix times are larger
_LONG_RUN = 10  # of rising values, which chance hardly gives
_SAMPLE_ROWS = 1000
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")


def table_rows(table: Table, options: ReadOptions) -> Rows:
    if table.text is None:
        check_size(rows=table.n_rows)
    elif matrix := _matrix_rows(table, table.text.layout.body.sample, options):
        return matrix
    above = table.text.layout.above if table.text else []
    two_sided = any(re.match(r"%\s*bip\b", line) for line in above)  # KONECT's mark
    chosen = choose_columns(table, options, two_sided)
    at = chosen.positions
    is_unaided = options.source is None and not options.like
    if table.text and is_unaided and not (table.named or options.time or options.extra):
        _refuse_three_words(table, table.text.layout.body.columns, options)

    columns = table.load([*at.values(), *chosen.extra])
    check_size(rows=len(columns))
    ends = columns.ids(*(at[role] for role in ENDS))
    weight, time = (columns.values(at[role]) if role in at else None for role in ("weight", "time"))
    if is_unaided and not SURE_NAMES & {*map(fold, table.names)}:
        _refuse_points(ends)
    if table.text is None:
        _refuse_header(table, ends)
    elif not options.ids_are_text:
        ends = _without_totals(ends, options)
    if table.text and is_unaided and not table.named and "weight" in at and options.weight is None:
        _refuse_times(ends, weight, table.names[at["weight"]])
    return Rows(
        ends[0],
        ends[1],
        weight,
        time,
        extra=[columns.ids(place)[0] for place in chosen.extra],
        among_semicolons=columns.among_semicolons,
        sides=chosen.sides,
        callers=columns.callers,
        files=columns.files,
        facts=chosen.facts | {"skipped_lines": columns.skipped_lines},
    )


def array_rows(array: Array, options: ReadOptions) -> Rows:
    """Read a NumPy or CuPy array with a row for each edge."""
    width = array.shape[1] if array.ndim == 2 else 0
    if len(array) == width or width - (options.time is not None) - len(options.extra) not in (2, 3):
        raise InputError(
            f"an array of shape {array.shape} is not clearly a list of edges; for points or "
            "distances use read_points, and else pass pairs or triples in a list, a table with "
            "named columns, or a matrix of strengths as scipy.sparse.coo_array"
        )
    chosen = choose_columns(open_table(to_host(array[:0]), options), options)
    source, destination, *others = (array[:, at] for at in chosen.positions.values())
    xp = device_of(array).xp
    stays = xp.__name__ != "numpy" and not (chosen.sides or options.time or options.extra)
    if not stays or any_true((source != source) | (destination != destination)):
        return table_rows(open_table(to_host(array), options), options)
    # Only the distinct IDs leave the GPU.
    ids, positions = xp.unique(xp.concatenate([source, destination]), return_inverse=True)
    source, destination = positions.reshape(2, -1)
    weight = others[0] if others else None
    return Rows(source, destination, weight, vertices=id_series(ids), facts=chosen.facts)


def _matrix_rows(table: Table, sample: list[list[str]], options: ReadOptions) -> Rows | None:
    """Read text whose first row and first column may be labels as a frame with those would be."""
    (corner, *labels), firsts = table.names[: table.keys.start], {row[0] for row in sample}
    has_ends = options.source is not None or len(SURE_NAMES & {*map(fold, labels)}) > 1
    is_labelled = firsts <= {*labels} or not (corner or any(map(is_number, firsts)))
    if has_ends or not (table.named and is_labelled and len(labels) > 1 and firsts):
        return None
    columns = table.load(range(len(labels) + 1))
    first, *others = (PANDAS.adopt(columns.values(at)) for at in range(len(labels) + 1))
    cells = pd.concat(others)
    values, is_word = as_numbers(cells, options.decimal, columns.among_semicolons)
    if is_word is not None:
        if len(first) == len(labels) and firsts <= {*labels}:
            cell = cells[is_word].iloc[0][:40]
            raise InputError(f"the matrix holds {cell!r}, which is not a number; fix it")
        return None
    ids = integers_if_so_spelt(pd.Series([*first, *labels])).array
    frame = pd.DataFrame(values.reshape(len(labels), -1).T, ids[: len(first)], ids[len(first) :])
    return labelled_matrix_rows(frame, options)


def _refuse_header(table: Table, ends: list[Series]) -> None:
    """Refuse a header among the rows, as `csv.reader` or `read_csv(header=None)` leaves it."""
    if all(map(str.isdecimal, table.names)) and len(ends[0]) and ends[0].dtype.kind in "OU":
        first, second = (str(end.iloc[0]) for end in ends)
        if len(first) > 1 and {fold(first), fold(second)} <= END_WORDS and first != second:
            raise InputError(
                f"the first row, {first!r} and {second!r}, looks like a header; remove it or, if "
                "it is an edge, pass a table with named columns"
            )


def _refuse_points(ends: list[Series]) -> None:
    """Refuse ends that are mostly fractions and hardly recur, as coordinates are."""
    sample = [str(value) for end in ends for value in PANDAS.adopt(end.iloc[:200])]
    fractions = {value for value in sample if _FRACTION.fullmatch(value)}
    if len(fractions) > max(0.8 * len(sample), 10):
        raise InputError(
            f"the rows hold fractions such as {min(fractions)[:40]}, as points do; use read_points "
            "or --points or, if they are IDs, name source= (--source)"
        )


def _without_totals(ends: list[Series], options: ReadOptions) -> list[Series]:
    """Keep a row that is no edge from turning integer IDs into text.

    One such as `Total,,15` may be dropped. Two words, `#1,2` or a word in the last row is refused.
    """
    if is_integer(ends[0]) or not holds_numbers(pd.concat(PANDAS.adopt(e.head(99)) for e in ends)):
        return ends
    source, destination = map(PANDAS.adopt, ends)
    is_whole = source.notna() & destination.notna()
    if options.missing == "drop" and not is_whole.all():
        ids = integers_if_so_spelt(pd.concat([source.where(is_whole), destination.where(is_whole)]))
        if is_integer(ids):
            return [id_series(ids[: len(source)]), id_series(ids[len(source) :])]
    odd = is_whole & ~(source.str.isdecimal() & destination.str.isdecimal())
    first, second = (~end[odd].str.fullmatch(NUMBER) for end in (source, destination))
    is_stray = first & (second | source[odd].str.match("[#%]") | (first.index == len(source) - 1))
    if options.comment is None and is_stray.any() and (is_stray == first | second).all():
        line = f"{source[at := is_stray.idxmax()]} {destination[at]}"
        raise in_doubt(line, "a second header, a total or a comment")
    return ends


def _refuse_three_words(table: Table, columns: list[list[str]], options: ReadOptions) -> None:
    """A third column of words is no weight, and in `ann knows bo` it is an end."""
    if len(columns) == 3 and columns[2] and not table.holds_numbers(2):
        first, second, third = map(set, columns)
        if options.weight is None or third & first or len(second) == 1 < len(third):
            raise unclear_ends(table.names)


def _refuse_times(ends: list[Series], weight: Series, column: str) -> None:
    """Refuse three unnamed columns if the last may be times, or the first times or row numbers."""
    step = len(weight) // _SAMPLE_ROWS + 1
    first, second, third = (PANDAS.adopt(one.iloc[::step]) for one in (*ends, weight))
    third = pd.to_numeric(third.astype(str).str.replace(",", "."), errors="coerce").astype(float)
    if third.min() >= _LEAST_TIMESTAMP or _rises(third):
        raise InputError(
            f"column {column} may hold weights or times; pass weight={column} (--weight {column}) "
            "to use it, or weight=False (--unweighted) to count each row once"
        )
    if is_integer(first) and _rises(first) and (third % 1 == 0).all():
        counts = first.iloc[0] <= 1 and (first.diff().iloc[1:] == step).all()
        are_ends = min(second.isin(third).mean(), third.isin(second).mean()) > 0.5
        if counts or (are_ends and first.median() > second.max()):
            raise unclear_ends(["1", "2", "3"])


def _rises(values: pd.Series) -> bool:
    return values.is_monotonic_increasing and values.nunique() >= _LONG_RUN
