"""The report: one HTML page that needs no other file and no network, and reads without scripts."""

import base64
import hashlib
import io
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import NamedTuple

from ._data import PageData, encoded
from ._fitting import take_heading
from ._holding import held
from ._html import Table, render, table_of
from ._sections import MOST_ROWS, Section, fallback_sections
from ._style import MAP_INCHES, Picture
from ._words import printable

_WIDE_KINDS = ("network", "communities", "flows", "pies", "levels", "timeline")
_HALF_PAGE_INCHES, _PHONE_INCHES, _BAND_INCHES = (4.8, 3.5), (5.4, 4.8), (8.4, 2.8)
_DOTS_PER_INCH = 170
_IMPORT_OR_EXPORT = re.compile(r"^(import [^;]*;\n|export )", re.MULTILINE)


class _Image(NamedTuple):
    title: str
    note: str
    png: str
    phone_png: str = ""
    """A picture as wide as the page is drawn again for a narrow one."""


def page(
    *,
    lines: Sequence[str],
    is_sound: bool,
    pictures: Mapping[str, Picture],
    sections: Sequence[Section],
    data: PageData,
    input_lines: Sequence[str],
    command: Sequence[str],
    cautions: Sequence[str] = (),
    method_lines: Sequence[str] = (),
) -> str:
    """Return the report.

    Parameters
    ----------
    lines
        The verdict, then what must be read with it.
    is_sound
        Whether the verdict is good news, or a caution.
    pictures
        By kind.
    sections
        The tables that this command adds to those made from `data`.
    input_lines
        What was read, then each thing that was done to it.
    command, cautions
        The words of the command that repeats the run, and what else that takes.
    method_lines
        What supports the verdict, to stand with the pictures.
    """
    images = [_image(picture, kind) for kind, picture in pictures.items()]
    kept, cuts = held(data)
    return render(
        "report",
        lines=[*map(printable, lines)],
        is_sound=is_sound,
        images=sorted(images, key=lambda image: not image.phone_png),
        fallbacks=_tops(fallback_sections(data)),
        sections=_tops(sections),
        input_lines=[*map(printable, input_lines)],
        method_lines=[*map(printable, method_lines)],
        cuts=cuts,
        data=encoded(kept),
        script=_script(),
        script_hash=_script_hash(),
        command=" ".join(map(_quoted, command)),
        cautions=cautions,
        version=version("gpucommunity"),
    )


def _tops(sections: Sequence[Section]) -> list[tuple[Section, Table]]:
    return [(each, table_of(each.table, MOST_ROWS)) for each in sections]


def _image(picture: Picture, kind: str) -> _Image:
    if kind not in _WIDE_KINDS:
        return _render(picture, _HALF_PAGE_INCHES)
    wide, narrow = (
        (_BAND_INCHES, _HALF_PAGE_INCHES) if kind == "levels" else (MAP_INCHES, _PHONE_INCHES)
    )
    return _render(picture, wide)._replace(phone_png=_render(picture, narrow).png)


def _render(picture: Picture, inches: tuple[float, float]) -> _Image:
    """Draw a picture, and move its heading to the page, where it wraps and can be read aloud."""
    from matplotlib.figure import Figure

    figure = Figure(inches, layout="constrained")
    title, note = take_heading(picture(ax=figure.add_subplot()))
    figure.savefig(png := io.BytesIO(), format="png", dpi=_DOTS_PER_INCH)
    return _Image(title, note, base64.b64encode(png.getvalue()).decode())


def _quoted(word: str) -> str:
    """Quote a word for a shell. A page would lose control characters, so they go as bytes."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"


@cache
def _script() -> str:
    """Return the modules in `templates/script` as one, so no two may declare the same name."""
    folder = files(__package__) / "templates" / "script"
    names = sorted(each.name for each in folder.iterdir() if each.name.endswith(".js"))
    names.sort(key="main.js".__eq__)
    return "\n".join(
        _IMPORT_OR_EXPORT.sub("", (folder / name).read_text("utf-8")) for name in names
    )


def _script_hash() -> str:
    """Return what lets this script, and no other, run under the page's security policy."""
    return f"sha256-{base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode()}"
