"""What the page's script is given to work on, and how it travels inside the page."""

import base64
import gzip
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from ._groups import NOUNS
from ._style import PALETTE

_EXACT = 2**53
"""JavaScript rounds larger integers."""
_DECIMALS = 4


@dataclass(frozen=True)
class PageData:
    """One or more divisions of the vertices, called steps: levels, or windows.

    A `row` is a place in `vertices`, and a `step` a place in `steps`. All tables are pandas'.
    """

    vertices: pd.DataFrame
    """`vertex`, and any `side` and `name`."""
    members: pd.DataFrame
    """`step`, `row` and `partition`, and any `confidence`, `runner_up`, `core` and `degree`."""
    communities: pd.DataFrame
    """`step`, `partition` and `size`, and any scores."""
    edges: pd.DataFrame
    """`source` and `destination`, which are rows, and `weight`. Of windows, the last one's."""
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By row."""
    categories: Collection[str] = ()
    """The attributes whose numbers are codes."""
    cores: pd.DataFrame = field(default_factory=pd.DataFrame)
    """As `communities`, with `core`."""
    events: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`step`, `event`, `previous`, `partition`, `shared`, `confidence` and any `window`."""
    findings: pd.DataFrame | None = None
    """`step`, `partition`, `core` or -1, `text`, and a profile's columns; the strongest first."""
    shared: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The values that link members: `step`, `partition`, `column`, `members` and any `value`."""
    axis: Literal["level", "window"] = "level"
    steps: Sequence[str] = ("",)
    verdicts: Sequence[str] = ("",)
    start: int = 0
    """The step that is the answer."""
    by: str = "partition"


def encoded(data: PageData) -> str:
    """Return the data as JSON, compressed and in base64, so that no text in it can end a tag."""
    tables = {
        name: _columns(_rounded(getattr(data, name)))
        for name in ("members", "communities", "cores", "events")
    }
    content = {
        **tables,
        **{name: _columns(getattr(data, name)) for name in ("vertices", "edges", "shared")},
        "findings": None if data.findings is None else _columns(data.findings),
        "attributes": [
            {"name": str(name), "values": _values(values), "isCode": name in data.categories}
            for name, values in data.attributes.reindex(data.vertices.index).items()
        ],
        "axis": data.axis,
        "steps": [*data.steps],
        "verdicts": [*data.verdicts],
        "start": data.start,
        "palette": PALETTE,
        "nouns": NOUNS[data.by],
    }
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(dict.fromkeys(table.select_dtypes("floating"), float)).round(_DECIMALS)


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {name: _values(values) for name, values in table.items()}


def _values(column: pd.Series) -> list[Any]:
    """Return flags and numbers as they are where JavaScript can hold them, and all else as text."""
    known = column.dropna().infer_objects()
    if known.dtype.kind == "f" and known.dtype.itemsize < 8:
        known = known.astype(str).astype(float)  # 0.1, and not 0.10000000149
    is_number = known.dtype.kind in "iuf" and (known.astype(float).abs() < _EXACT).all()
    if known.dtype.kind == "M":
        known = known.astype(str)  # dates without their midnights
    elif not (is_number or known.dtype.kind == "b"):
        known = known.astype(object).map(str)
    if len(known) == len(column):
        return known.tolist()
    values = np.full(len(column), None)
    values[column.notna().to_numpy()] = known.to_numpy(object)
    return values.tolist()
