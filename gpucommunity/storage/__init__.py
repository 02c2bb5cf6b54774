"""Tables and a summary, to and from a folder or URL, atomically."""

from ._basis import Basis
from ._destination import check_destination, check_output_file, is_unused, save_file, sources_in
from ._encoding import STATE, arrow_reader, as_state, to_json, without_private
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
    resolved,
)
from ._secrets import without_secrets, without_secrets_of

__all__ = [
    "FORMAT_VERSION",
    "STATE",
    "Basis",
    "PathLike",
    "Place",
    "Saved",
    "Url",
    "ancestry",
    "arrow_reader",
    "as_state",
    "check_destination",
    "check_output_file",
    "entries",
    "expand",
    "is_hidden",
    "is_unused",
    "load_folder",
    "place_of",
    "resolved",
    "save_file",
    "save_folder",
    "sources_in",
    "to_json",
    "without_private",
    "without_secrets",
    "without_secrets_of",
]
