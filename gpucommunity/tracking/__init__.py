"""`detect` over a timestamped log, window after window."""

from ._history import TABLES, History, read_history
from ._rows import Late
from ._track import track

__all__ = ["TABLES", "History", "Late", "read_history", "track"]
