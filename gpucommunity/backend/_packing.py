"""A kernel's arguments as one run of 8-byte words, which both builds take as it is."""

import struct
from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from ._sources import Parameter, signature

_NUMBER_FORMATS = {"i": "q", "u": "Q", "f": "d"}


class _Word(NamedTuple):
    place: int
    name: str
    of_struct: Callable[[Any], Any] | None
    array_of: np.dtype | None


class Layout:
    """Where each argument of one kernel goes."""

    def __init__(self, kernel: str) -> None:
        self._words: dict[str, list[_Word]] = {}
        formats = ""
        for name, parameter in signature(kernel).parameters.items():
            self._words[name] = []
            for path, leaf, dtype in _leaves(parameter):
                getter = attrgetter(".".join(path)) if path else None
                word = _Word(len(formats), leaf.name, getter, dtype if leaf.is_array else None)
                self._words[name].append(word)
                formats += "Q" if leaf.is_array else _NUMBER_FORMATS[dtype.kind]
        self._struct = struct.Struct(formats)

    def blank(self) -> list[Any]:
        return [None] * (self._struct.size // 8)

    def filled(
        self, words: list[Any], arguments: dict[str, Any], address: Callable[..., int]
    ) -> list[Any]:
        """Return the words with these arguments in their places, and each array as its address."""
        words = words.copy()
        for argument, whole in arguments.items():
            for place, name, of_struct, array_of in self._words[argument]:
                value = whole if of_struct is None else of_struct(whole)
                if array_of is not None:
                    value = 0 if value is None else address(value, array_of, name)
                words[place] = value
        return words

    def packed(self, words: list[Any]) -> bytes:
        try:
            return self._struct.pack(*words)
        except struct.error:
            for argument, own in self._words.items():
                if words[own[0].place] is None:
                    raise KeyError(argument) from None
            raise


layout_of = cache(Layout)


def _leaves(parameter: Parameter) -> Iterator[tuple[list[str], Parameter, np.dtype]]:
    """Yield each array or number in a parameter, with the fields that lead to it."""
    if parameter.dtype is not None:
        yield [], parameter, parameter.dtype
    for field in parameter.fields:
        for path, leaf, dtype in _leaves(field):
            yield [field.name, *path], leaf, dtype
