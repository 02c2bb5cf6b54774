"""The command that repeats a run, from any folder and on any machine."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from typer import Context

from ..storage import Url, place_of, without_secrets

_PATHS = ("FILE", "DIR")


class Repetition(NamedTuple):
    command: list[str]
    cautions: list[str]


def repetition(context: Context, device: str, extra: Sequence[str] = ()) -> Repetition:
    """Return the options as given, with full paths, no secrets, and the device that was used."""
    given = dict(context.params)
    if given["device"] == "auto" and device in ("cpu", "gpu"):
        given["device"] = device
    is_personal = given.get("ignore") and not given["keep_values"]
    if is_personal:
        given["ignore"] = None
    options = sorted(context.command.params, key=lambda each: each.param_type_name == "option")
    words = [word for option in options for word in _words(option, given)]
    command = ["gpucommunity", str(context.info_name), *map(without_secrets, words), *extra]
    cautions = {
        "Passwords and queries were left out of its URLs; put them back.": any(
            word != without_secrets(word) for word in words
        ),
        "The values of --ignore were left out; put them back.": is_personal,
        "The input came through a pipe; send the same again.": any(
            word.startswith(("/dev/", "/proc/")) for word in words
        ),
        "cuGraph's answers need not repeat exactly.": given.get("engine") == "cugraph",
    }
    return Repetition(command, [caution for caution, applies in cautions.items() if applies])


def _words(option: Any, given: dict[str, Any]) -> Iterator[str]:
    value = given.get(option.name)
    if value is None or value == option.default:
        return
    if isinstance(value, bool):
        yield option.opts[0] if value else option.secondary_opts[0]
        return
    for each in value if isinstance(value, list | tuple) else [value]:
        if option.param_type_name == "option":
            yield option.opts[0]
        yield _in_full(each) if option.metavar in _PATHS else str(each)


def _in_full(path: str) -> str:
    place = place_of(path)
    return path if isinstance(place, Url) else str(place.absolute())


def is_same_place(first: str | None, second: str | None) -> bool:
    if not (first and second):
        return False
    ours, theirs = (
        Path(os.path.realpath(place)) if isinstance(place, Path) else place
        for place in map(place_of, (first, second))
    )
    return ours == theirs
