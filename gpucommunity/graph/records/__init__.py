"""From a table of entities and their values to the graph of those that share values."""

from ._graph import RecordGraph, RecordLog
from ._holdings import Holdings
from ._read import read_records, record_log
from ._rules import Rules

__all__ = ["Holdings", "RecordGraph", "RecordLog", "Rules", "read_records", "record_log"]
