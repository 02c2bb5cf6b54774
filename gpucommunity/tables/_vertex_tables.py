"""A table with a row for each vertex: attributes, a list of IDs or a partition."""

import logging
import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..backend import PANDAS, Frame, Series
from ..errors import InputError
from ._fields import GAP, SAMPLE_ROWS, matches, parse_numbers, plain_numbers
from ._ids import TEXT, frames_of, from_arrow, holds_objects, is_integer, to_arrow
from ._open import open_table
from ._options import ColumnName, TableOptions
from ._table import Columns, Table
from ._words import (
    AMOUNTS,
    ID_NAMES,
    fold,
    is_bare,
    is_column_name,
    is_unnamed,
    listing,
    may_name_ids,
    words,
)

_log = logging.getLogger(__name__)

_COUNTERS = ("index", "level_0", "x", "row")
_MEASURES = AMOUNTS | {"age", "amount", "degree", "rank", "score"}
_CURRENCY = r"[A-Z]{0,2}\p{Sc}|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY)\b"
_AMOUNT = r"[-+]?((\d+|\d{1,3}([,.' \x{a0}\x{202f}]\d{3})+)([.,]\d+)?|[.,]\d+)([eE][-+]?\d+)?"
_LIKE_AN_AMOUNT = r"(\pL{1,3}\.? )?[^\pL\d]{0,3}\d[\d,'\x{2019} ]*(\.\d+)?[^\pL\d]?\pL{0,3}"
_WHOLE = r"(?:0|-?[1-9]\d*)(?:\.0)?"
_NEARLY_ALL = 0.8
_FEW = 10


def read_vertex_table(
    data: Any,
    vertex: ColumnName = None,
    categories: Collection[str] = (),
    *,
    of_labels: bool = False,
    **options: Any,
) -> Frame:
    """Return a frame whose IDs come first, as `vertex`. The options are those of `read_graph`.

    The IDs are the column that `vertex` names; else `vertex`, `id` or `node`; else the first, which
    may be a frame's index, unless it only numbers the rows. Other text becomes flags or amounts
    where it spells them, except in `categories` and in a table `of_labels`.

    The frame's `attrs` hold the doubts that only a graph can settle: the word in a first line that
    was `taken_for_header` or `taken_for_id`, and the `rivals` of the IDs' `column`.
    """
    table = open_table(data, TableOptions(names=(vertex, *categories), **options))
    names = [name for name in table.names if not is_unnamed(name)]
    if len({*names}) < len(names):
        raise InputError("two columns have the same name; rename one")
    if not table.names:
        raise InputError("the table has no columns; give it the vertices' IDs")
    as_spelt = {table.find(name, "categories") for name in categories}
    columns = table.load(range(len(table.names)))
    at, rivals = _find_ids(table, columns) if vertex is None else (table.find(vertex, "vertex"), [])
    others, faults = {}, []
    for place, name in enumerate(table.names):
        is_counter = is_unnamed(name) or (place < at and fold(name) in _COUNTERS[:2])
        if place == at or name == "vertex" or is_counter:
            continue
        try:
            others[name] = _typed(name, columns, place, of_labels or place in as_spelt)
        except InputError as error:
            others[name] = np.full(len(columns), np.nan)
            faults.append(f"in the column {name[:40]!r}, {error}")
    if faults and len(faults) == len(others.keys() - {"side"}):
        raise InputError(faults[0])
    for fault in faults:
        _log.warning("A column is left out: %s", fault)
    frames = PANDAS if rivals else columns.callers  # cuDF keeps no attrs
    frame = frames.table({"vertex": (ids := columns.ids(at)[0]), **others})
    if isinstance(frame, pd.DataFrame):
        frame.attrs = {"column": table.names[at], "rivals": rivals} | _first_line(table, at, ids)
        if table.names[at] == "vertex" and "rivals" in getattr(data, "attrs", ()):
            frame.attrs = data.attrs  # it was read before
    return frame


def _first_line(table: Table, at: int, ids: Series) -> dict[str, str]:
    if not table.text or table.options.header is not None or is_integer(ids) or len(ids) == 0:
        return {}
    if not table.named:
        return {"taken_for_id": ids.iloc[0]}
    name, known = table.names[at], (*ID_NAMES, *table.options.names[:1])
    is_sure = fold(name) in map(fold, known) or (ids == name).any()
    return {} if is_sure else {"taken_for_header": name}


def _find_ids(table: Table, columns: Columns) -> tuple[int, list[str]]:
    """Return the place of the IDs, and the names of their rivals. That of row numbers is "".

    Text in the wrong column matches no vertex, but integers would join the wrong rows.
    """
    names, folded = table.names, {*map(fold, table.names)}
    name = next((n for n in (*table.options.usual_names, *ID_NAMES) if fold(n) in folded), None)
    at = 0 if name is None else table.find(name, "vertex")
    rivals: list[str] = []
    others = [other for other, name in enumerate(names) if other != at and not _may_count(name)]
    others = others or [*range(at + 1, len(names))][-1:]
    while name in (None, "id") and others and len(ids := _integers(at, columns)):
        if not _may_count(names[at]):
            is_dense = bool(ids.min() >= 0 and ids.max() <= 2 * len(ids))
            claims = (other for other in others if _has_claim(other, at, names, is_dense))
            return at, rivals + [names[each] for each in claims if _are_keys(each, columns)]
        if at not in columns.untyped and isinstance(columns.values(at).iloc[0], str):
            break  # as an AnnData names its cells
        from_0, from_1 = (np.array_equal(np.sort(ids), np.arange(len(ids)) + n) for n in (0, 1))
        after = names[others[0]]
        # pandas counts from 0, so its 1, 2, 3 were set on purpose. R counts so, in quotes.
        is_by_r = from_1 and table.text and table.text.starts_quoted and may_name_ids(after)
        is_named = may_name_ids(after) and len(after) > 1  # R heads any list with x
        is_unknown = (from_0 or from_1) and others[1:] and not is_column_name(after)
        if (
            not (is_named or is_by_r or is_unknown)
            or not _may_be_ids(columns.values(others[0]))
            or (from_1 and not is_by_r and _are_keys(others[0], columns))
        ):
            raise unclear_ids([names[at], *names[:at], *names[at + 1 :]])
        rivals, (at, *others) = [] if is_named else [""], others
    return at, []


def unclear_ids(names: list[str]) -> InputError:
    names = [name or "index" for name in names]
    return InputError(
        f"cannot tell which of {listing(names)} holds the IDs, as {names[0]!r} may only number the "
        "rows or be an amount; name it with vertex= (--vertex), or call the column vertex"
    )


def _has_claim(other: int, at: int, names: list[str], is_dense: bool) -> bool:
    """Whether another column may be the IDs. A database's own key is dense, but for deletions."""
    if is_dense:
        return not words(names[other]) & _MEASURES
    is_vague = is_bare(names[at]) or not may_name_ids(names[at])
    return is_vague and (other == 0 or may_name_ids(names[other]))


def _integers(at: int, columns: Columns, n_rows: int | None = None) -> np.ndarray:
    """Return none unless a column has only integers and gaps, above any row of totals."""
    with suppress(InputError):  # such as bytes
        if is_integer(column := PANDAS.adopt(columns.values(at).iloc[:n_rows]).dropna()):
            return column.to_numpy(np.float64)
        if len(column) and re.fullmatch(_WHOLE, str(column.iloc[0])):
            text = column.astype(str).astype(TEXT)
            if (is_whole := text.str.fullmatch(_WHOLE).to_numpy(bool))[:-1].all():
                return text[is_whole].astype(np.float64).to_numpy()
    return np.empty(0)


def _are_keys(at: int, columns: Columns) -> bool:
    return len(_integers(at, columns, SAMPLE_ROWS)) > 0 and _may_be_ids(columns.values(at))


def _may_count(name: str) -> bool:
    return is_unnamed(name) or fold(name) in _COUNTERS


def _may_be_ids(column: Series) -> bool:
    text = PANDAS.adopt(column.iloc[:SAMPLE_ROWS]).map(str).astype(TEXT)
    are_fractions = text.str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*").any()
    return not are_fractions and text.nunique() > _NEARLY_ALL * len(text)


def _typed(name: str, columns: Columns, at: int, as_spelt: bool) -> Series:
    """Return text with nulls for its gaps, and as flags or amounts where it is such."""
    stored = columns.stored[at]
    try:
        column = columns.values(at)
    except InputError:  # such as bytes, which stop no other column
        return stored.to_pandas()
    if isinstance(stored, pa.ChunkedArray) and pa.types.is_dictionary(stored.type):
        return column.astype("category")
    if not _is_text(column):
        return column
    column = column.astype(TEXT) if holds_objects(column) else column
    positions, distinct = column.factorize()
    text = pc.utf8_trim_whitespace(to_arrow(distinct).cast(pa.large_string()))
    positions = PANDAS.beside(positions)
    has_amounts = not (as_spelt or name == "side")
    is_plain = has_amounts and not (columns.decimal or columns.among_semicolons)
    if is_plain and (numbers := plain_numbers(text)) is not None:
        text = numbers
    elif pc.any(matches(text := _without_gaps(text), r"(?s).*\d.*")).as_py():
        counts = np.bincount(positions + 1, minlength=len(text) + 1)[1:]
        text = (has_amounts and _as_amounts(name, text, counts, columns)) or text
    elif not as_spelt and pc.all(matches(text, "(?i)true|false")).as_py():
        text = matches(text, "(?i)true")
    return frames_of(column).series(from_arrow(text.take(pa.array(positions, mask=positions < 0))))


def _is_text(column: Series) -> bool:
    """Also a mixture of text and numbers, as a spreadsheet gives."""
    if not holds_objects(column):
        return bool(re.match(r"object|str|large_string", column.dtype.name))
    held = pd.api.types.infer_dtype(column)
    is_mixed = held in ("mixed", "mixed-integer")
    return held == "string" or (is_mixed and not column.map(pd.api.types.is_list_like).any())


def _without_gaps(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Among DE and EU, NA is Namibia or North America, and beside a plus, a dash is a minus."""
    others = {*text[:SAMPLE_ROWS].to_pylist()} - {"NA", "NO", ""}
    are_codes = 2 in map(len, others) and all(re.fullmatch("[A-Z]{2,5}", code) for code in others)
    kept = pa.array(["NA"] * are_codes + ["-"] * ("+" in others), text.type)
    is_gap = pc.and_not(matches(text, GAP), pc.is_in(text, kept))
    return pc.if_else(is_gap, pa.scalar(None, text.type), text)


def _as_amounts(
    name: str, text: pa.ChunkedArray, counts: np.ndarray, columns: Columns
) -> pa.ChunkedArray | None:
    """Read distinct fields as numbers if nearly all of them are, or those of nearly all rows."""
    # One unit such as kg marks amounts, unless they are as few as 3G, 4G and 5G. Beside bare
    # numbers it is a scale: 1.2K is more than 950, and 12% less than 0.5.
    units = _distinct_matches(text, r"\d ?(?P<unit>[\pL\x{b0}]+)$") if len(text) > _FEW else []
    units = ["%", *(f"{each}$" for each in units if len(units) == 1)]
    has_bare = pc.any(pc.and_not(matches(text, _AMOUNT), matches(text, "[0.,]+"))).as_py()
    unit = "|".join([_CURRENCY, *([] if has_bare else units)])
    bare = pc.replace_substring_regex(text, rf"[\s\x{{a0}}]*(?:{unit})\s*", "")
    bare = pc.replace_substring_regex(bare, r"^\((.*)\)$|^\x{2212}(.*)", r"-\1\2")
    is_given = ~matches(bare, f"(?i){GAP}").fill_null(True).to_numpy()
    is_number = matches(bare, _AMOUNT).fill_null(False).to_numpy()
    bare = pc.if_else(is_number, bare, pa.scalar(None, bare.type))
    shares = (weights @ is_number / max(weights @ is_given, 1) for weights in (counts, counts**0))
    if max(shares) < _NEARLY_ALL:
        is_like = matches(text, _LIKE_AN_AMOUNT).fill_null(False).to_numpy()
        if len(text) > _FEW and is_like.sum() >= _NEARLY_ALL * is_given.sum():
            _log.warning(
                "%r is taken for categories, as values such as %r cannot be read as amounts. Write "
                "amounts as plain numbers, or name it in categories= (--category)",
                name,
                text.filter(is_given & ~is_number)[0].as_py()[:40],
            )
        return None
    if not pc.all(matches(bare, r"[-+]?\d+")).as_py():
        numbers = parse_numbers(bare, columns.decimal, columns.among_semicolons)
    elif pc.any(matches(bare, r"0\d+|\+\d{7,}|-?\d{19,}")).as_py():
        return None  # codes, such as those of post offices and telephones
    else:
        numbers = pc.utf8_ltrim(bare, "+").cast(pa.int64())
    if numbers.type == text.type:
        raise InputError("the amounts are written in several ways; write all alike")
    if len(currencies := _distinct_matches(text, f"(?P<unit>{_CURRENCY})")) > 1:
        _log.warning("The amounts of %r are in several currencies: %s", name, listing(currencies))
    if (is_word := is_given & ~is_number).any():
        _log.warning(
            "%r holds amounts, so its other values count as gaps: %s. If all are categories, name "
            "it in categories= (--category)",
            name,
            listing(text.filter(is_word)[:5].to_pylist()),
        )
    return numbers


def _distinct_matches(text: pa.ChunkedArray, pattern: str) -> list[str]:
    return pc.struct_field(pc.extract_regex(text, pattern), 0).drop_null().unique().to_pylist()
