"""`detect` over a timestamped log, window after window."""

from ._history import History, read_history
from ._saving import TABLES
from ._sifting import Late
from ._track import track

__all__ = ["TABLES", "History", "Late", "read_history", "track"]
