"""Tables and a summary, to and from a folder or URL, atomically."""

from ._destination import check_destination, check_output_file, is_unused
from ._encoding import arrow_reader, to_json
from ._folder import Saved, load_folder, save_folder
from ._manifest import FORMAT_VERSION
from ._places import (
    PathLike,
    Place,
    Url,
    ancestry,
    entries,
    expand,
    is_hidden,
    place_of,
    without_secrets,
)

__all__ = [
    "FORMAT_VERSION",
    "PathLike",
    "Place",
    "Saved",
    "Url",
    "ancestry",
    "arrow_reader",
    "check_destination",
    "check_output_file",
    "entries",
    "expand",
    "is_hidden",
    "is_unused",
    "load_folder",
    "place_of",
    "save_folder",
    "to_json",
    "without_secrets",
]
