"""Taking from a text file's rows what a CSV parser would stumble over: padding and comments."""

import re

import numpy as np

from .._options import TableOptions
from ._layout import WHITESPACE, Layout, comment_pattern

_CACHED_PAIRS = 2**17


def tidy(data: bytes, layout: Layout, options: TableOptions) -> tuple[bytes, int, list[str]]:
    """Return the text, the offset of its first row, and the comments that were among them."""
    start = layout.start
    if layout.above:  # which would pass for comments among the rows
        data, start = b"\n" + memoryview(data)[start:], 1
    if _may_be_padded(data, layout):
        data, start = _evenly_spaced(b"\n" + memoryview(data)[start:], layout.separator), 1
    if not _may_have_comments(data, layout, options):
        return data, start, []
    data, comments = _without_comments(b"\n" + memoryview(data)[start:], layout, options)
    return data, 1, comments


def _may_be_padded(data: bytes, layout: Layout) -> bool:
    """Tidying is slow, so quick searches rule it out for a clean file."""
    if layout.separator != WHITESPACE:
        return _contains(data, layout.separator.encode() + b' "')
    signs = b"\t", b"  ", b"\n ", b" \n"
    return b" " in (data[:1], data[-1:]) or any(_contains(data, sign) for sign in signs)


def _may_have_comments(data: bytes, layout: Layout, options: TableOptions) -> bool:
    blanks = {'""'} if layout.separator == WHITESPACE else {'""', " ", "\t", layout.separator}
    signs = (options.comment or "#", "%", "`", "---", *(f"\n{start}" for start in blanks))
    return any(_contains(data, sign.encode()) for sign in signs)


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
