"""Making a picture's text fit its axes, whatever their size and matplotlib's font size."""

import textwrap
from collections.abc import Iterable
from typing import Any

from ._style import LEGEND, NOTE, Axes, legend, set_heading

LABEL = "label"
"""The `gid` of text inside a picture, which gives way to any written before it."""


def fit(ax: Axes) -> Axes:
    """Wrap the heading, axis labels and legend, and hide text that would lie on other text."""
    # A new picture changes the room that the figure's earlier ones have.
    pictures = [each for each in ax.figure.axes if each is ax or _note(each)]
    for _ in range(2):  # the axes' size depends on the wrapping, and the reverse
        for each in pictures:
            _wrap_all(each)
        if engine := ax.figure.get_layout_engine():
            engine.execute(ax.figure.figure)
        for each in pictures:
            each.apply_aspect()
    for each in pictures:
        _thin_out(each)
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
    return next((text for text in reversed(ax.texts) if text.get_gid() == NOTE), None)


def _wrap_all(ax: Axes) -> None:
    width, note = ax.bbox.width, _note(ax)
    _wrap(note, width)
    if title := ax.get_title("left"):
        _wrap(set_heading(ax, title, note), width)
    for each in ax, *ax.child_axes, *_twins(ax):
        _wrap(each.xaxis.label, width)
        _wrap(each.yaxis.label, ax.bbox.height)
    if (old := ax.get_legend()) is not None and old.get_gid() == LEGEND:
        handles = old.legend_handles
        for handle, text in zip(handles, old.get_texts(), strict=True):
            handle.set_label(text.get_text())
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


def _thin_out(ax: Axes) -> None:
    if ax.axison:
        _hide_collisions(ax.get_xticklabels(), [], margin=3)
        _hide_collisions(ax.get_yticklabels(), [], margin=1)
    fixed = [each.get_window_extent() for each in (_note(ax), ax.get_legend()) if each]
    _hide_collisions([text for text in ax.texts if text.get_gid() == LABEL], fixed, margin=0)


def _hide_collisions(texts: Iterable[Any], taken: list[Any], margin: float) -> None:
    from matplotlib.text import Text

    for text in texts:
        text.get_window_extent()  # places an annotation, whose own box leaves out its line
        box = Text.get_window_extent(text).padded(margin)
        if box.count_overlaps(taken):
            text.set_visible(False)
        elif text.get_visible() and text.get_text():
            taken.append(box)
