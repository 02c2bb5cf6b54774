"""Lines inside a text file's table that are no edges, and comments that might be."""

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from .._words import END_WORDS, USUAL_NAMES, fold
from ._columns import is_number
from ._csv import TextTable
from ._header import SURE_NAMES
from ._layout import WHITESPACE, split

_NUMBER = r"^[-+]?\d[\d.,]*([eE][-+]?\d+)?$"
_READ_ALL = "comment='' (--comment '')"


def are_header_words(ids: pa.ChunkedArray, table: TextTable) -> pa.ChunkedArray:
    """Return where an ID is a name in the file's header, or a usual one, in any letter case."""
    own = table.layout.names if table.layout.named else []
    names = {name.lower().lstrip("#% ") for name in (*own, *SURE_NAMES, *END_WORDS)}
    spellings = [mark + name for name in names if not is_number(name) for mark in ("", "#", "%")]
    return pc.is_in(pc.utf8_lower(ids), pa.array(spellings, ids.type))


def find_headers(
    ends: list[pa.ChunkedArray], weight: pa.ChunkedArray | None, names: list[str], table: TextTable
) -> list[int]:
    """Return the rows that are headers, as files have that were joined or sorted.

    `names` are the header's for the two ends.
    """
    source, destination = ends
    longest = 1 + max(len(name.encode()) for name in (*names, *SURE_NAMES))
    if table.options.comment == "" or (pc.min(pc.binary_length(source)).as_py() or 0) > longest:
        return []
    rows = pc.indices_nonzero(are_header_words(source, table).combine_chunks())
    rows = rows.filter(are_header_words(destination.take(rows), table).combine_chunks())
    suspects: dict[tuple[str, ...], list[int]] = {}
    for row in rows.to_pylist():
        is_first_edge = row == 0 and not table.layout.named
        if not (is_first_edge or (weight is not None and is_number(weight[row].as_py()))):
            suspects.setdefault(tuple(end[row].as_py() for end in ends), []).append(row)
    n_suspects = sum(map(len, suspects.values()))
    if not n_suspects:
        return []
    words = pa.array({word for pair in suspects for word in pair}, source.type)
    are_ids = sum(pc.sum(pc.is_in(end, words)).as_py() for end in ends) > 2 * n_suspects
    headers = []
    for (first, second), found in suspects.items():
        is_own = [fold(first), fold(second)] == [*map(fold, names)]
        is_usual = (
            fold(first) in USUAL_NAMES["source"] and fold(second) in USUAL_NAMES["destination"]
        )
        if (is_own or is_usual) and (weight is not None or not are_ids):
            headers += found
        elif is_own or not are_ids:
            raise _in_doubt(first, second, "a header")
    return headers


def refuse_odd_rows(
    source: pa.ChunkedArray, destination: pa.ChunkedArray, table: TextTable
) -> None:
    """Among numbers, `#1,2`, two words, or a word in the last row is likely something else."""
    if table.options.comment is not None or 2 * sum(map(is_number, source[:999].to_pylist())) < len(
        source[:999]
    ):
        return
    odd = pc.indices_nonzero(
        pc.invert(pc.and_(*map(pc.ascii_is_decimal, (source, destination)))).combine_chunks()
    )
    first, second = source.take(odd), destination.take(odd)
    is_word = [pc.invert(pc.match_substring_regex(end, _NUMBER)) for end in (first, second)]
    is_last = pc.equal(odd, len(source) - 1)
    is_marked = pc.match_substring_regex(first, "^[#%]")
    is_stray = pc.and_(is_word[0], pc.or_(pc.or_(is_word[1], is_last), is_marked))
    if pc.any(is_stray).as_py() and is_stray.equals(pc.or_(*is_word)):
        at = pc.index(is_stray, True).as_py()
        raise _in_doubt(
            first[at].as_py(), second[at].as_py(), "a second header, a total or a comment"
        )


def refuse_edges_among_comments(ends: list[pa.ChunkedArray], table: TextTable) -> None:
    """Refuse a comment such as `# 1 fan,bob`, which has the fields of an edge."""
    layout, mark = table.layout, table.layout.separator
    if table.options.comment is not None:
        return
    above = [] if layout.named else layout.above[table.options.skip_lines :]
    rows = {line: split(line, mark) for line in (*above, *table.comments) if line[0] in "#%"}
    fitting = {
        line: row
        for line, row in rows.items()
        if len(row) == layout.width
        and all(row)
        and not layout.body.clashes([f"'{row[0]}", *row[1:]])
    }
    others = pa.array([row[1] for row in fitting.values()], pa.large_string())
    met = (
        {*others.filter(pc.or_(*(pc.is_in(others, end) for end in ends))).to_pylist()}
        if fitting
        else set()
    )
    for line, row in fitting.items():
        if row[1] in met or (mark != WHITESPACE and f"{mark} " not in line):
            raise InputError(
                f"the line {line[:60]!r} may be a comment or an edge; pass comment={line[0]!r} "
                f"(--comment {line[0]!r}) to skip such lines, or {_READ_ALL} to read them"
            )


def _in_doubt(first: str, second: str, other: str) -> InputError:
    start = first[0] if first[0] in "#%" else first[:40]
    return InputError(
        f"the row {first[:40]!r}, {second[:40]!r} may be an edge or {other}; pass "
        f"comment={start!r} (--comment {start!r}) to skip the lines that start so, or "
        f"{_READ_ALL} to read every line"
    )
