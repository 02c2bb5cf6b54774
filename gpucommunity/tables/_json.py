"""JSON lines, or one JSON list of rows."""

import io
import json
from itertools import islice

import pyarrow as pa

from ..errors import EmptyInputError, InputError
from ..storage import arrow_reader
from ._fields import SAMPLE_ROWS
from ._parts import MemoryPart, Part, rows_part


def json_part(data: bytes) -> Part:
    from pyarrow.json import ParseOptions, read_json

    if not data or data.isspace():
        raise EmptyInputError("the file has no rows; check how it was written")
    try:
        sample = [json.loads(line) for line in islice(_lines(data), SAMPLE_ROWS)]
    except ValueError:
        if not isinstance(rows := json.loads(data), list):
            raise InputError("the JSON is no list of rows; write one object a line") from None
        return rows_part(rows)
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
            return MemoryPart(in_order, table.select([*in_order]).column)
    first, *others = map(json.loads, _lines(data))
    is_one_list = isinstance(first, list) and all(isinstance(row, dict | list) for row in first)
    return rows_part(first if is_one_list and not others else [first, *others])


def _lines(data: bytes) -> filter:
    return filter(bytes.strip, io.BytesIO(data))


def _fixed_type(value: object) -> pa.DataType | None:
    if isinstance(value, int) and value >= 2**63:
        return pa.uint64()
    return pa.string() if isinstance(value, str) else None
