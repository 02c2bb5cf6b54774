"""Rows from JSON lines, or from one JSON list of rows."""

import io
import json
from itertools import islice

import pyarrow as pa

from ...errors import EmptyInputError, InputError
from ...storage import arrow_reader
from .._rows import Rows
from ._options import ReadOptions
from ._tables import arrow_rows, sequence_rows

_SAMPLE_LINES = 200


def json_rows(data: bytes, options: ReadOptions) -> Rows:
    from pyarrow.json import ParseOptions, read_json

    if not data or data.isspace():
        raise EmptyInputError("the file has no rows; check how it was written")
    try:
        sample = [json.loads(line) for line in islice(_lines(data), _SAMPLE_LINES)]
    except ValueError:
        return sequence_rows(_one_list(data), options)
    if all(isinstance(row, dict) for row in sample):
        # Left alone, Arrow makes dates of some text, and floats of the largest integers.
        fixed = {key: kind for row in sample for key, v in row.items() if (kind := _fixed_type(v))}
        try:
            table = read_json(
                arrow_reader(data), parse_options=ParseOptions(explicit_schema=pa.schema(fixed))
            )
        except pa.ArrowInvalid:
            pass  # such as a key with values of several types, which Python takes
        else:
            in_order = dict.fromkeys([*(key for row in sample for key in row), *table.column_names])
            return arrow_rows(table.select([*in_order]), options)
    rows = [json.loads(line) for line in _lines(data)]
    is_one_list = (
        len(rows) == 1
        and isinstance(rows[0], list)
        and all(isinstance(row, dict | list) for row in rows[0])
    )
    return sequence_rows(rows[0] if is_one_list else rows, options)


def _lines(data: bytes) -> filter:
    return filter(bytes.strip, io.BytesIO(data))


def _fixed_type(value: object) -> pa.DataType | None:
    if isinstance(value, int) and value >= 2**63:
        return pa.uint64()
    return pa.string() if isinstance(value, str) else None


def _one_list(data: bytes) -> list:
    if not isinstance(rows := json.loads(data), list):
        raise InputError("the JSON is no list of rows; write one object a line, each an edge")
    return rows
