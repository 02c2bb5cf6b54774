"""What lies among a text file's rows and is none: padding, comments and repeated headers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from .._fields import is_number
from .._options import TableOptions
from .._words import END_WORDS, USUAL_NAMES, fold
from ._layout import WHITESPACE, Layout, comment_pattern, split

_CACHED_PAIRS = 2**17


def tidy(data: bytes, layout: Layout, options: TableOptions) -> tuple[bytes, int, list[str]]:
    """Return the text without padding and comments, the offset of its first row, and the comments.

    Tidying is slow, so quick searches rule it out for a clean file.
    """
    mark, start = layout.separator, layout.start
    if layout.above:  # which would pass for comments among the rows
        data, start = b"\n" + memoryview(data)[start:], 1
    padding = ("\t", "  ", "\n ", " \n") if mark == WHITESPACE else (f'{mark} "',)
    if b" " in (data[:1], data[-1:]) or any(_contains(data, sign.encode()) for sign in padding):
        data, start = _evenly_spaced(b"\n" + memoryview(data)[start:], mark), 1
    blanks = (f"\n{first}" for first in ('""', *f" \t{mark}" * (mark != WHITESPACE)))
    signs = options.comment or "#", "%", "`", "---" if options.of_edges else "\n-", *blanks
    if not any(_contains(data, sign.encode()) for sign in signs):
        return data, start, []
    data, comments = _without_comments(b"\n" + memoryview(data)[start:], layout, options)
    return data, 1, comments


def _contains(data: bytes, text: bytes) -> bool:
    """As `in`, which is slow for a short text: so first rule out its bytes, then its first two."""
    if not all(byte in data for byte in set(text)):
        return False
    if len(text) == 1:
        return True
    wanted = int.from_bytes(text[:2], "little")
    for start in 0, 1:
        pairs = np.frombuffer(data, "<u2", (len(data) - start) // 2, start)
        if any(wanted in pairs[at:][:_CACHED_PAIRS] for at in range(0, len(pairs), _CACHED_PAIRS)):
            return text in data
    return False


def _quoted_field(separator: str) -> bytes:
    in_a_field = rb"[^\s%b]" % re.escape(separator.encode())
    return rb'"(?<!%b")(?:[^"]++|"")*+"(?!%b)' % (in_a_field, in_a_field)


def _evenly_spaced(data: bytes, separator: str) -> bytes:
    """Remove the spaces that Arrow would take for empty fields, or that hide an opening quote."""
    mark = separator.encode()
    padding = re.compile(re.escape(mark) + b" +")
    data = data.replace(b"\t", b" ").rstrip(b" ") if separator == WHITESPACE else data
    parts = re.split(b"(%b)" % _quoted_field(separator), data)
    parts[::2] = (
        _single_spaced(part) if separator == WHITESPACE else padding.sub(lambda _: mark, part)
        for part in parts[::2]
    )
    return b"".join(parts)


def _single_spaced(text: bytes) -> bytes:
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \n", b"\n")


def _without_comments(
    data: bytes, layout: Layout, options: TableOptions
) -> tuple[bytes, list[str]]:
    """Remove comments, and rows of bare separators or spaces. Also return the comments."""
    mark = layout.separator.encode()
    blank = rb'(?:[ \t]|""|%b)++' % re.escape(mark)
    unwanted = rb"\n(?:%b|[ \t]*+(?P<comment>%b))(?=\n|\Z)" % (blank, comment_pattern(options))
    comments: list[str] = []
    if not re.search(unwanted, data):
        return data, comments

    def keep_quoted(match: re.Match[bytes]) -> bytes:
        if match["comment"] is not None:
            comments.append(match["comment"].decode())
        return match[0] if match[0].startswith(b'"') else b""

    either = unwanted + b"|" + _quoted_field(layout.separator) if b'"' in data else unwanted
    return re.sub(either, keep_quoted, data), comments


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
