"""Text in a picture: never read as a formula, and never on top of other text."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._fitting import LABEL, fit
from ._style import INK, LITERAL, SMALL_TEXT, Axes

_LONGEST = 22
_DIRECTIONS = np.exp(2j * np.pi * np.array([3, 0, 6, 9, 2, 4, 10, 8, 1, 5, 11, 7]) / 12)
_LEADS = (0, 10, 20, 32)
"""How far from its mark, in points, a name may move along a leading line."""


def drawable(name: object) -> str:
    """Return an ID cut short, with escapes for the characters that no chosen font has."""
    from matplotlib.font_manager import FontProperties, findfont, get_font

    families = FontProperties().get_family()
    fonts = [get_font(findfont(FontProperties(family=[family]))) for family in families]

    def shown(letter: str) -> str:
        known = letter.isprintable() and any(font.get_char_index(ord(letter)) for font in fonts)
        return letter if known else letter.encode("unicode_escape").decode()

    text = "".join(map(shown, str(name)[: _LONGEST + 1]))
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."


class Labels:
    """Writes labels in order of importance, and leaves out those with no room.

    Make it once the axes' limits are set. Places are complex numbers in data units.
    """

    def __init__(self, ax: Axes) -> None:
        fit(ax)
        self._ax, self._points_per_pixel = ax, 72 / ax.figure.dpi
        self._centres, self._reaches = np.empty(0, complex), np.empty(0, complex)
        self.points_per_unit = ax.transData.get_matrix()[0, 0] * self._points_per_pixel

    def write(self, name: object, place: complex, **style: Any) -> None:
        text, centre, reach = self._annotate(name, place, **style)
        if self._is_free(np.array([centre]), reach)[0]:
            self._take(centre, reach)
        else:
            text.remove()

    def beside(
        self,
        names: Mapping[int, object],
        places: np.ndarray,
        radii: np.ndarray,
        *,
        insist: bool = False,
    ) -> None:
        """Name some of the round marks, by row, from the nearest spot that covers none of them.

        Their `radii` are in points. To `insist` is to cover marks rather than leave a name out.
        """
        marks = self._ax.transData.transform(np.c_[places.real, places.imag]) @ [1, 1j]
        marks *= self._points_per_pixel
        directions, leads = np.tile(_DIRECTIONS, len(_LEADS)), np.repeat(_LEADS, len(_DIRECTIONS))
        for row, name in names.items():
            text, centre, reach = self._annotate(name, places[row], lead=radii[row])
            edge = directions / np.maximum(
                abs(directions.real) / reach.real, abs(directions.imag) / reach.imag
            )
            offsets = directions * (radii[row] + 1 + leads) + edge
            clear = (_gaps((centre + offsets)[:, None] - marks, reach) > radii - 1).all(axis=1)
            is_free = self._is_free(centre + offsets, reach)
            spots = np.flatnonzero(clear & is_free)
            if insist and len(spots) == 0:
                spots = np.flatnonzero(is_free & (leads > 0))
            if len(spots) == 0:
                text.remove()
                continue
            text.xyann = offsets[spots[0]].real, offsets[spots[0]].imag
            text.arrow_patch.set_visible(leads[spots[0]] > 0)
            self._take(centre + offsets[spots[0]], reach)

    def _annotate(
        self, name: object, place: complex, lead: float | None = None, **style: Any
    ) -> tuple[Any, complex, complex]:
        """Return the text with its centre, and the reach from there to a corner, in points."""
        from matplotlib.patheffects import withStroke
        from matplotlib.text import Text

        halo = [withStroke(linewidth=2.5, foreground="white")]
        usual = {"ha": "center", "va": "center", "size": SMALL_TEXT, "path_effects": halo}
        line = {"arrowstyle": "-", "color": INK, "linewidth": 0.6, "shrinkA": 0, "shrinkB": lead}
        text = self._ax.annotate(
            drawable(name),
            (place.real, place.imag),
            (0, 0),
            textcoords="offset points",
            arrowprops=None if lead is None else line,
            in_layout=False,
            gid=LABEL,
            zorder=5,
            **{"color": INK, **usual, **style, **LITERAL},
        )
        text.get_window_extent()  # places the text, whose own box leaves out the line
        return text, *self._measure(Text.get_window_extent(text).padded(1.5))

    def _measure(self, box: Any) -> tuple[complex, complex]:
        low, high = box.get_points() @ [1, 1j] * self._points_per_pixel
        return (low + high) / 2, (high - low) / 2

    def _is_free(self, centres: np.ndarray, reach: complex) -> np.ndarray:
        middle, room = self._measure(self._ax.bbox.padded(4))
        apart = _gaps(centres[:, None] - self._centres, reach + self._reaches) > 0
        return apart.all(axis=1) & (_gaps(centres - middle, room - reach) == 0)

    def _take(self, centre: complex, reach: complex) -> None:
        self._centres, self._reaches = np.r_[self._centres, centre], np.r_[self._reaches, reach]


def _gaps(points: np.ndarray, reach: Any) -> np.ndarray:
    """Return how far points lie outside a box around the origin."""
    across, down = abs(points.real) - reach.real, abs(points.imag) - reach.imag
    return np.hypot(np.maximum(across, 0), np.maximum(down, 0))
