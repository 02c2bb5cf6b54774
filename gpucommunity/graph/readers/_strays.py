"""Lines inside a text file's table that are no edges, and comments that might be."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from .._fields import NUMBER, matches
from .._words import END_WORDS, USUAL_NAMES, fold
from ._columns import are_numbers, is_number
from ._layout import WHITESPACE, Layout, split

_SAMPLE_ROWS = 1000


def are_header_words(ids: pa.ChunkedArray, names: list[str]) -> np.ndarray:
    """Return where an ID is one of these names or a usual one, in any letter case."""
    words = {name.lower().lstrip("#% ") for name in (*names, *END_WORDS) if not is_number(name)}
    spellings = [mark + word for word in words for mark in ("", "#", "%")]
    # Looking up every ID would add a tenth to the time of reading, so rule most out by their end.
    endings = {case(word).encode()[-1] for word in words if word for case in (str.lower, str.upper)}
    is_ending = np.isin(np.arange(256), [*endings])
    found = np.concatenate(
        [is_ending[_last_bytes(chunk)] for chunk in ids.chunks] + [is_ending[:0]]
    )
    found[found] = pc.is_in(pc.utf8_lower(ids.filter(found)), pa.array(spellings, ids.type))
    return found


def _last_bytes(texts: pa.Array) -> np.ndarray:
    _, offsets, content = texts.buffers()
    stops = np.frombuffer(offsets, np.int64, len(texts), 8 * (texts.offset + 1))
    return np.frombuffer(content or b"\0", np.uint8)[stops - 1]


def find_headers(text: dict[str, pa.ChunkedArray], names: list[str], layout: Layout) -> np.ndarray:
    """Return the rows that are headers, in files that were joined or sorted."""
    ends, weight = (text["source"], text["destination"]), text.get("weight")
    rows = np.flatnonzero(are_header_words(ends[0], layout.names))
    rows = rows[are_header_words(ends[1].take(rows), layout.names) & (layout.named or rows > 0)]
    if weight is not None:
        rows = rows[[not is_number(value) for value in weight.take(rows).to_pylist()]]
    pairs = [*zip(*(end.take(rows).to_pylist() for end in ends), strict=True)]
    if not pairs:
        return rows
    words = pa.array({word for pair in pairs for word in pair}, ends[0].type)
    n_uses = sum(pc.sum(pc.is_in(end, words)).as_py() for end in ends)
    are_ids = weight is None and n_uses > 2 * len(pairs)
    for pair in dict.fromkeys(pairs):
        first, second = map(fold, pair)
        is_own = [first, second] == [*map(fold, names)]
        is_usual = first in USUAL_NAMES["source"] and second in USUAL_NAMES["destination"]
        if is_own if are_ids else not (is_own or is_usual):
            raise _in_doubt(" ".join(pair), pair[0], "a header")
    return rows[:0] if are_ids else rows


def refuse_odd_rows(source: pa.ChunkedArray, destination: pa.ChunkedArray) -> None:
    """Among numbers, two words, `#1,2` or a word in the last row is likely something else."""
    ends = source, destination
    if not are_numbers(id_ for end in ends for id_ in end[:_SAMPLE_ROWS].to_pylist()):
        return
    rows = np.flatnonzero(~pc.and_(*map(pc.ascii_is_decimal, ends)).fill_null(True).to_numpy())
    first, second = (~matches(end.take(rows), NUMBER).to_numpy() for end in ends)
    is_marked = matches(source.take(rows), "[#%].*").to_numpy()
    is_odd = first & (second | is_marked | (rows == len(source) - 1))
    if is_odd.any() and (is_odd == first | second).all():
        one, other = (str(end[int(rows[is_odd][0])]) for end in ends)
        raise _in_doubt(f"{one} {other}", one, "a second header, a total or a comment")


def refuse_edges_among(comments: list[str], layout: Layout) -> None:
    """Refuse a comment such as `# 1 fan,bob`, which has the fields of an edge."""
    body, mark = layout.body, layout.separator
    for line in comments:
        row = split(line, mark)
        is_header = [*map(fold, row)] == [*map(fold, layout.names)]
        is_whole = line[0] in "#%" and len(row) == layout.width and all(row)
        if is_whole and not is_header and not body.clashes(row):
            is_prose = mark == WHITESPACE or f"{mark} " in line
            if row[1] in body.ids or not is_prose:
                raise _in_doubt(line, line, "a comment")


def _in_doubt(line: str, first: str, other: str) -> InputError:
    start = first[0] if first[0] in "#%" else first[:40]
    return InputError(
        f"the line {line[:60]!r} may be an edge or {other}; pass comment={start!r} (--comment "
        f"{start!r}) to skip the lines that start so, or comment='' (--comment '') to read them"
    )
