"""Slices of a large file, which several processes can read apart."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any

from ..errors import EmptyInputError
from ..storage import Place
from ._columnar import ColumnarFile
from ._files import File, reading
from ._open import open_table
from ._options import TableOptions

_BYTES_A_SLICE = 2**25
_ROWS_A_SLICE = 2**21
_SEARCHED_BYTES = 2**20  # for the end of a line
_CLOSED_LINE = re.compile(rb'\n(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+\n')
"""A slice ends with one, since a quote that its last line opened would pass unnoticed."""
_JSON_LINE = re.compile(rb"\s*\{.*\}\s*\n")


@dataclass(frozen=True)
class Slice:
    """A whole file, some row groups of a Parquet file, or some lines of a text file."""

    place: Place
    keys: dict[str, str | None]
    row_groups: list[int] | None = None
    span: range | None = None  # of bytes
    layout: Any = None
    """That of a text file's first slice, by which the later ones are read."""
    ids_are_text: bool = False
    """Whether another slice has shown them to be, so that 7.0 is not 7."""

    @property
    def name(self) -> str:
        group = f" from row group {self.row_groups[0]:,}" if self.row_groups else ""
        return repr(str(self.place)) + (f" from byte {self.span.start:,}" if self.span else group)

    def open(self, options: TableOptions) -> File:
        file = File(self.place, self.keys, options.encoding)
        file.row_groups, file.layout = self.row_groups, self.layout
        if self.span is not None:
            with reading(self.place), _seekable(self.place) as stream:
                stream.seek(start := max(self.span.start - 1, 0))  # from the line break before it
                file._unpacked = stream.read(self.span.stop - start), file.suffix
        return file


def slices_of(whole: Slice, options: TableOptions) -> list[Slice]:
    """Divide a file, unless it is small, compressed, or can only be read from its start."""
    file = whole.open(options)
    with suppress(EmptyInputError), reading(whole.place):
        if not (file.opens_in_arrow and whole.place.is_file()):
            return [whole]
        if file.columnar_format == "parquet":
            starts = accumulate(ColumnarFile(file, options).rows_by_group()[:-1], initial=0)
            runs = groupby(enumerate(starts), lambda group: group[1] // _ROWS_A_SLICE)
            groups = [[at for at, _ in run] for _, run in runs]
            return [replace(whole, row_groups=g) for g in groups] if groups[1:] else [whole]
        if file.columnar_format is None and "a\n".encode(options.encoding).endswith(b"a\n"):
            return _slices_of_text(whole, options)
    return [whole]


def _slices_of_text(whole: Slice, options: TableOptions) -> list[Slice]:
    with _seekable(whole.place) as stream:
        bounds = {0, size := stream.seek(0, 2)}
        for offset in range(_BYTES_A_SLICE, size, _BYTES_A_SLICE):
            stream.seek(offset)
            if line := _CLOSED_LINE.search(stream.read(_SEARCHED_BYTES)):
                bounds.add(offset + line.end())
    if len(bounds) <= 2:
        return [whole]
    first, *others = (replace(whole, span=range(*pair)) for pair in pairwise(sorted(bounds)))
    file = first.open(options)
    if file.suffix == ".json" and not _JSON_LINE.match(file.text):
        return [whole]
    text = open_table([file], options).text  # which JSON lines have none of
    return [first, *(replace(each, layout=text and text.layout.continued()) for each in others)]


def _seekable(place: Place) -> Any:
    if isinstance(place, Path):
        return place.open("rb")
    return place.filesystem.open_input_file(place.path)
