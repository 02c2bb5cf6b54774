"""CSV, TSV and whitespace files as people save them."""

from ._file import TextFile
from ._layout import split
from ._strays import in_doubt

__all__ = ["TextFile", "in_doubt", "split"]
