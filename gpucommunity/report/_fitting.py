"""Making a picture's text fit its axes, whatever their size and matplotlib's font size."""

import textwrap
from collections.abc import Iterable
from typing import Any

from ._style import NOTE, Axes, legend, set_heading

LABEL = "label"
"""The `gid` of text inside a picture, which gives way to any written before it."""


def fit(ax: Axes) -> Axes:
    """Wrap the heading, axis labels and legend, and hide text that would lie on other text."""
    for _ in range(2):  # the axes' size depends on the wrapping, and the reverse
        _wrap_all(ax)
        if engine := ax.figure.get_layout_engine():
            engine.execute(ax.figure.figure)
        ax.apply_aspect()
    for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
        _hide_collisions(axis.get_ticklabels(), margin=1 if axis is ax.yaxis else 3)
    _hide_collisions([text for text in ax.texts if text.get_gid() == LABEL], margin=0)
    return ax


def retitle(ax: Axes, title: str) -> Axes:
    """Replace the title. An empty one takes the note with it."""
    note = _note(ax)
    note.set_text(note.get_text() if title else "")
    set_heading(ax, title, note)
    return fit(ax)


def take_heading(ax: Axes) -> tuple[str, str]:
    """Remove the title and the note, and return them."""
    title, note = (text.replace("\n", " ") for text in (ax.get_title("left"), _note(ax).get_text()))
    _note(ax).set_text("")
    set_heading(ax, "", _note(ax))
    return title, note


def _note(ax: Axes) -> Any:
    return next(text for text in reversed(ax.texts) if text.get_gid() == NOTE)


def _wrap_all(ax: Axes) -> None:
    width, note = ax.bbox.width, _note(ax)
    _wrap(note, width)
    _wrap(set_heading(ax, ax.get_title("left"), note), width)
    for each in ax, *ax.child_axes, *_twins(ax):
        _wrap(each.xaxis.label, width)
        _wrap(each.yaxis.label, ax.bbox.height)
    if ax.get_legend() is not None:
        handles = ax.get_legend().legend_handles
        for n_columns in range(len(handles), 0, -1):
            if legend(ax, handles, n_columns).get_window_extent().width <= width:
                break


def _twins(ax: Axes) -> list[Axes]:
    shared = ax.get_shared_x_axes().get_siblings(ax)
    return [each for each in shared if each is not ax and each.bbox.bounds == ax.bbox.bounds]


def _wrap(text: Any, room: float) -> None:
    """Break text between words until it is no longer than so many pixels."""

    def length() -> float:
        box = text.get_window_extent()
        return box.height if text.get_rotation() else box.width

    words = text.get_text()
    if length() > room:
        longest = max(map(len, words.splitlines()))
        for letters in range(int(1.1 * longest * room / length()), 0, -1):
            text.set_text(textwrap.fill(words, letters, break_long_words=False))
            if length() <= room:
                break


def _hide_collisions(texts: Iterable[Any], margin: float) -> None:
    from matplotlib.text import Text

    taken: list[Any] = []
    for text in texts:
        text.get_window_extent()  # places an annotation, whose own box leaves out its line
        box = Text.get_window_extent(text).padded(margin)
        if box.count_overlaps(taken):
            text.set_visible(False)
        elif text.get_visible() and text.get_text():
            taken.append(box)
