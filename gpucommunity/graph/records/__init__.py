"""From a table of entities and their values to the graph of those that share values."""

from ._attributes import read_entity_table
from ._example import customers
from ._graph import RecordGraph, RecordLog
from ._holdings import Holdings
from ._numbering import spelled
from ._read import RECORD_OPTIONS, read_record_log, read_records
from ._results import KnownValues

__all__ = [
    "RECORD_OPTIONS",
    "Holdings",
    "KnownValues",
    "RecordGraph",
    "RecordLog",
    "customers",
    "read_entity_table",
    "read_record_log",
    "read_records",
    "spelled",
]
