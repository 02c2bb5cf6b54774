"""What a text file may hold in place of plain edges: a matrix, totals, times or a third word."""

import pandas as pd

from ...backend import PANDAS, Series
from ...errors import InputError
from ...tables import (
    NUMBER,
    SURE_NAMES,
    Table,
    are_numbers,
    as_numbers,
    fold,
    holds_numbers,
    in_doubt,
    integers_if_so_spelt,
    is_integer,
    is_number,
)
from .._rows import Rows
from ._columns import unclear_ends
from ._matrices import labelled_matrix_rows
from ._options import ReadOptions

_LEAST_TIMESTAMP = 19_000_101  # as YYYYMMDD; Unix times are larger
_LONG_RUN = 10  # of rising values, which chance hardly gives
_SAMPLE_ROWS = 1000


def matrix_rows(table: Table, options: ReadOptions) -> Rows | None:
    """Read a table of numbers whose first row and first column are labels."""
    assert table.text is not None
    (corner, *labels), firsts = table.text.names, [row[0] for row in table.text.layout.body.sample]
    has_ends = options.source is not None or len(SURE_NAMES & {*map(fold, labels)}) > 1
    is_labelled = {*firsts} <= {*labels} or not (corner or any(map(is_number, firsts)))
    if has_ends or not (table.named and is_labelled and len(labels) > 1 and firsts):
        return None
    columns = table.load(range(len(labels) + 1))
    first, *others = (PANDAS.adopt(columns.values(at)) for at in range(len(labels) + 1))
    cells = pd.concat(others)
    values, is_word = as_numbers(cells, options.decimal, columns.among_semicolons)
    if is_word is not None:
        if len(first) == len(labels) and {*firsts} <= {*labels}:
            cell = cells[is_word].iloc[0][:40]
            raise InputError(f"the matrix holds {cell!r}, which is not a number; fix it")
        return None
    ids = integers_if_so_spelt(pd.Series([*first, *labels])).array
    frame = pd.DataFrame(values.reshape(len(labels), -1).T, ids[: len(first)], ids[len(first) :])
    return labelled_matrix_rows(frame, options)


def without_totals(ends: list[Series], options: ReadOptions) -> list[Series]:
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
            return [
                half.reset_index(drop=True) for half in (ids[: len(source)], ids[len(source) :])
            ]
    rows = pd.concat([source, destination], axis=1)[is_whole]
    rows = rows[~(rows.iloc[:, 0].str.isdecimal() & rows.iloc[:, 1].str.isdecimal())]
    first, second = (~end.str.fullmatch(NUMBER) for _, end in rows.items())
    is_marked = rows.iloc[:, 0].str.match("[#%]")
    is_odd = first & (second | is_marked | (rows.index == len(source) - 1))
    if options.comment is None and is_odd.any() and (is_odd == first | second).all():
        raise in_doubt(" ".join(rows[is_odd].iloc[0]), "a second header, a total or a comment")
    return ends


def refuse_three_words(table: Table, options: ReadOptions) -> None:
    """A third column of words is no weight, and in `ann knows bo` it is an end."""
    assert table.text is not None
    columns = table.text.layout.body.columns
    if len(columns) == 3 and columns[2] and not are_numbers(columns[2]):
        first, second, third = map(set, columns)
        if options.weight is None or third & first or len(second) == 1 < len(third):
            raise unclear_ends(table.names)


def refuse_times(ends: list[Series], weight: Series, column: str) -> None:
    """Refuse three unnamed columns if the last may be times, or the first times or row numbers."""
    step = len(weight) // _SAMPLE_ROWS + 1
    first, second, third = (PANDAS.adopt(one.iloc[::step]) for one in (*ends, weight))
    if third.min() >= _LEAST_TIMESTAMP or _rises(third):
        raise InputError(
            f"column {column} may hold weights or times; pass weight={column} (--weight {column}) "
            "to use it, or weight=False (--unweighted) to count each row once"
        )
    if not (is_integer(first) and _rises(first) and (third % 1 == 0).all()):
        return
    counts = first.iloc[0] <= 1 and (first.diff().iloc[1:] == step).all()
    is_clock = first.median() > second.max() and second.isin(third).mean() > 0.5
    if counts or (is_clock and third.isin(second).mean() > 0.5):
        raise unclear_ends(["1", "2", "3"])


def _rises(values: pd.Series) -> bool:
    return values.is_monotonic_increasing and values.nunique() >= _LONG_RUN
