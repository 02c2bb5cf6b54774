"""Headers among a text file's rows, and comments that might be rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from .._fields import is_number
from .._words import END_WORDS, USUAL_NAMES, fold
from ._layout import WHITESPACE, Layout, split


def header_words(layout: Layout) -> list[str]:
    """Return in lower case the file's own names and the usual ones, also as comments."""
    names = (name.lower().lstrip("#% ") for name in (*layout.names, *END_WORDS))
    return [mark + name for name in {*names} if not is_number(name) for mark in ("", "#", "%")]


def find_headers(
    columns: list[pa.ChunkedArray], names: list[str], layout: Layout, of_edges: bool
) -> np.ndarray:
    """Return the rows that are headers, in files that were joined or sorted."""
    if not of_edges:  # whose index has no name
        columns = [column for column, name in zip(columns, names, strict=True) if name]
        if not (columns and layout.named):
            return np.arange(0)
    ends, names, known = columns[:2], [*map(fold, filter(None, names))], header_words(layout)
    rows = np.flatnonzero(_is_among(ends[0], known))
    rows = rows[_is_among(ends[-1].take(rows), known) & (layout.named or rows > 0)]
    found = [*zip(*(column.take(rows).to_pylist() for column in columns), strict=True)]
    is_own = np.array([[*map(fold, row)] == names for row in found], bool)
    if not (of_edges and found):
        return rows[is_own]
    words = pa.array({word for row in found for word in row[:2]}, ends[0].type)
    are_ids = sum(pc.sum(pc.is_in(end, words)).as_py() for end in ends) > 2 * len(found)
    is_edge = np.array([are_ids or any(map(is_number, row[2:])) for row in found]) & ~is_own
    for (first, second, *others), own, edge in zip(found, is_own, is_edge, strict=True):
        usual = fold(first) in USUAL_NAMES["source"] and fold(second) in USUAL_NAMES["destination"]
        if (are_ids and not others) if own else not (edge or usual):
            raise in_doubt(f"{first} {second}", "a header")
    return rows[~is_edge]


def _is_among(fields: pa.ChunkedArray, words: list[str]) -> np.ndarray:
    # Looking up every field would add a tenth to the time, so rule most out by their end.
    endings = {case(word).encode()[-1] for word in words if word for case in (str.lower, str.upper)}
    is_ending = np.isin(np.arange(256), [*endings])
    found = np.concatenate([*(is_ending[_last_bytes(c)] for c in fields.chunks), is_ending[:0]])
    found[found] = pc.is_in(pc.utf8_lower(fields.filter(found)), pa.array(words, fields.type))
    return found


def _last_bytes(texts: pa.Array) -> np.ndarray:
    _, offsets, content = texts.buffers()
    stops = np.frombuffer(offsets, np.int64, len(texts), 8 * (texts.offset + 1))
    return np.frombuffer(content or b"\0", np.uint8)[stops - 1]


def refuse_rows_among(comments: list[str], layout: Layout) -> None:
    """Refuse a comment such as `# 1 fan,bob`, which has the fields of a row."""
    body, mark = layout.body, layout.separator
    for line in comments:
        row = split(line, mark)
        is_header = [*map(fold, row)] == [*map(fold, layout.names)]
        is_whole = line[0] in "#%" and len(row) == layout.width > 1 and all(row)
        if is_whole and not is_header and not body.clashes(row):
            is_prose = mark == WHITESPACE or f"{mark} " in line
            if row[1] in body.ids or not is_prose:
                raise in_doubt(line, "a comment")


def in_doubt(line: str, other: str) -> InputError:
    start = line[0] if line[0] in "#%" else line.split()[0][:40]
    return InputError(
        f"the line {line[:60]!r} may be a row or {other}; pass comment={start!r} (--comment "
        f"{start!r}) to skip the lines that start so, or comment='' (--comment '') to read them"
    )
