"""The rival divisions among an ensemble's samples."""

from ._result import Modes, find_modes

__all__ = ["Modes", "find_modes"]
