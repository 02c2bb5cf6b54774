"""From a column of any type to numbered values."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ...backend import PANDAS, Array, Frames, Series, any_true
from ...errors import InputError
from ...tables import (
    MISSING_WORDS,
    TEXT,
    frames_of,
    is_blank,
    is_integer,
    listing,
    one_type,
    packed_if_text,
    refuse_rounded_text,
)
from .._numbering import number_ids, used_categories
from ._holders import Column


def number_entities(column: Series, name: str, frames: Frames) -> tuple[Column, bool]:
    """Also return whether IDs of several types became text."""
    given, is_given = _without_gaps(column)
    given, positions = used_categories(given, frames_of(given))
    try:
        (ids,), as_text = one_type([given], frames)
    except InputError as error:
        raise _named(error, "entity", name) from None
    return _numbered(ids, positions, is_given, frames), as_text


def number_values(column: Series, name: str, frames: Frames) -> Column:
    """Number anything that can be equal. Words for a missing value, such as "N/A", are gaps."""
    given, is_given = _without_gaps(column)
    given, positions = used_categories(given, frames_of(given))
    try:
        values, codes = _numbered(_as_ids(given, frames), positions, is_given, frames)
    except InputError as error:
        raise _named(error, "via", name) from None
    if is_integer(values):
        return Column(values, codes)
    is_word = frames.array(values.str.strip().str.lower().isin(MISSING_WORDS).astype(bool))
    return Column(
        values, frames.xp.where(is_word[codes], -1, codes) if any_true(is_word) else codes
    )


def spelled(column: Series, name: str, role: str) -> pd.Series:
    """Return a column as the same text, whichever type a day's table gives it. A gap is ""."""
    column = PANDAS.adopt(column).reset_index(drop=True)
    given, _ = _without_gaps(column)
    try:
        text = _as_ids(given, PANDAS).astype(TEXT)
    except InputError as error:
        raise _named(error, role, name) from None
    return text.set_axis(given.index).reindex(column.index, fill_value="")


def _without_gaps(column: Series) -> tuple[Series, Array]:
    column = packed_if_text(column)
    is_given = ~frames_of(column).array(is_blank(column).astype(bool))
    return column[is_given] if any_true(~is_given) else column, is_given


def _as_ids(given: Series, frames: Frames) -> Series:
    """Dates, flags and fractions are no IDs, but their text is."""
    if given.dtype.name == "category":
        given = given.astype(given.dtype.categories.dtype)
    kind = given.dtype.kind
    if kind == "M":  # pandas would spell each by what the others need
        times = pa.array(PANDAS.adopt(given)).cast(pa.timestamp("us"), safe=False)
        given = pd.Series(times.cast(pa.string()), dtype=TEXT).str.removesuffix(".000000")
        given = given.str.removesuffix(" 00:00:00")
    elif kind in "bm" or (kind == "f" and (given.round() != given).any()):
        given = PANDAS.adopt(given).astype(TEXT).str.removesuffix(".0")
    return one_type([given], frames)[0][0]


def _numbered(ids: Series, positions: Array | None, is_given: Array, frames: Frames) -> Column:
    (codes,), values = number_ids([ids], frames)
    if not is_integer(values):
        refuse_rounded_text(values)
    by_row = frames.xp.full(len(is_given), -1, np.int32)
    by_row[frames.beside(is_given)] = (
        codes if positions is None else codes[frames.beside(positions)]
    )
    return Column(values, by_row)


def _named(error: InputError, role: str, name: str) -> InputError:
    """The rules for IDs speak of the columns of edges."""
    fault = str(error).partition(", or choose other columns")[0]
    return InputError(f"in the column {listing([name])} of {role}= (--{role}), {fault}")
