"""Taking from a text file's rows what a CSV parser would stumble over: padding and comments."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from .._options import TableOptions
from ._layout import WHITESPACE, Layout, comment_pattern

_CACHED_PAIRS = 2**17


def tidy(data: bytes, layout: Layout, options: TableOptions) -> tuple[bytes, int, list[str]]:
    """Return the text, the offset of its first row, and the comments that were among them."""
    start = layout.start
    if layout.above or _may_be_padded(data, layout):
        data, start = _evenly_spaced(b"\n" + memoryview(data)[start:], layout), 1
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


def _outside_quotes(change: Callable[[bytes], bytes], data: bytes, separator: str) -> bytes:
    parts = re.split(b"(%b)" % _quoted_field(separator), data)
    parts[::2] = map(change, parts[::2])
    return b"".join(parts)


def _evenly_spaced(data: bytes, layout: Layout) -> bytes:
    """Remove the spaces that Arrow would take for empty fields, or that hide an opening quote."""
    if layout.separator != WHITESPACE:
        mark = layout.separator.encode()
        if not _contains(data, mark + b' "'):
            return data
        padding = re.compile(re.escape(mark) + b" +")
        return _outside_quotes(partial(padding.sub, lambda _: mark), data, layout.separator)
    data = data.replace(b"\t", b" ")
    if any(_contains(data, padding) for padding in (b"  ", b"\n ", b" \n")):
        data = _outside_quotes(_single_spaced, data, WHITESPACE)
    return data.removesuffix(b" ")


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
