"""Printing. Text may quote the user's data, so none of it can act on a terminal."""

import sys
from collections.abc import Iterable
from typing import TextIO


def say(lines: Iterable[str]) -> None:
    _write(lines, sys.stdout)


def complain(message: str) -> None:
    _write([f"gpucommunity: error: {message}"], sys.stderr)


def _write(lines: Iterable[str], stream: TextIO | None) -> None:
    from ..report import printable  # which brings in pandas, and --help does without

    if stream is None:  # closed by the shell
        return
    text = "".join(f"{printable(line)}\n" for line in lines)
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
    stream.flush()
