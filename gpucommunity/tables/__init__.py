"""The one reader of tables: edges, logs, records, attributes, vertex lists and partitions.

`open_table` finds a table's columns, `Table.load` reads those that the caller picks, and `Columns`
gives each as IDs or as it came.
"""

from ._dates import UNREAD, read_dates
from ._fields import (
    GAP,
    GAP_WORDS,
    MISSING_WORDS,
    NUMBER,
    as_numbers,
    holds_numbers,
    integers_if_so_spelt,
    is_number,
    refuse_rounded_text,
)
from ._files import File, open_files, reading
from ._ids import (
    TEXT,
    frames_of,
    from_arrow,
    holds_objects,
    id_series,
    is_blank,
    is_integer,
    one_type,
    packed_if_text,
    plain_id,
    to_arrow,
)
from ._open import is_a, is_dask, open_table, paths_in, type_name
from ._options import ColumnName, TableOptions
from ._slices import Slice, slices_of
from ._table import Columns, Table, find_column, row_name
from ._vertex_tables import read_vertex_table, unclear_ids
from ._words import (
    AMOUNTS,
    END_WORDS,
    SURE_NAMES,
    USUAL_NAMES,
    are_roles,
    fold,
    is_unnamed,
    listing,
    may_name_ids,
    name_the_ends,
)
from .text import in_doubt, split

__all__ = [
    "AMOUNTS",
    "END_WORDS",
    "GAP",
    "GAP_WORDS",
    "MISSING_WORDS",
    "NUMBER",
    "SURE_NAMES",
    "TEXT",
    "UNREAD",
    "USUAL_NAMES",
    "ColumnName",
    "Columns",
    "File",
    "Slice",
    "Table",
    "TableOptions",
    "are_roles",
    "as_numbers",
    "find_column",
    "fold",
    "frames_of",
    "from_arrow",
    "holds_numbers",
    "holds_objects",
    "id_series",
    "in_doubt",
    "integers_if_so_spelt",
    "is_a",
    "is_blank",
    "is_dask",
    "is_integer",
    "is_number",
    "is_unnamed",
    "listing",
    "may_name_ids",
    "name_the_ends",
    "one_type",
    "open_files",
    "open_table",
    "packed_if_text",
    "paths_in",
    "plain_id",
    "read_dates",
    "read_vertex_table",
    "reading",
    "refuse_rounded_text",
    "row_name",
    "slices_of",
    "split",
    "to_arrow",
    "type_name",
    "unclear_ids",
]
