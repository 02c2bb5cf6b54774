"""From rows to an `EdgeLog`: check the values and number the IDs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..backend import PANDAS, Array, Device, Frames, Series, any_true, count_true, device_of
from ..errors import InputError
from ..tables import (
    frames_of,
    integers_if_so_spelt,
    is_blank,
    is_integer,
    one_type,
    packed_if_text,
    refuse_rounded_text,
)
from ._listed import refuse_misread_list
from ._log import EdgeLog
from ._numbering import compact, number_ids, used_categories
from ._report import ReadReport
from ._rows import Rows, check_size
from ._vertices import VertexIndex
from .readers import ReadOptions

_FIX_WEIGHTS = "fix them, or choose another weight= (--weight)"
_FILL_OR_DROP = "fill the gaps, or drop those rows with missing='drop' (--missing drop)"


def build_log(
    rows: Rows, listed: Sequence[Series], device: Device, options: ReadOptions
) -> EdgeLog:
    """Do the work in the device's frames. `listed` has the caller's own IDs for each side."""
    frames = device.frames
    weight = _weights(rows, options)
    if rows.vertices is None:
        (source, destination, *listed_codes), index, ids_as_text = _number_table(
            rows, listed, frames
        )
        own = []
    else:
        (codes, *listed_codes), index, ids_as_text = _number_graph(rows, listed, frames)
        own, codes = [codes], device_of(rows.source).asarray(codes)
        source, destination = codes[rows.source], codes[rows.destination]
    check_size(vertices=len(index))

    home = device_of(source) if rows.vertices is None else _home_of(rows.source, frames, device)
    source, destination = home.asarray(source), home.asarray(destination)
    weight = None if weight is None else home.asarray(weight)
    if listed:
        ids = rows.source if rows.vertices is None else rows.vertices
        refuse_misread_list(listed[0], listed_codes[0], ids, source, destination)
    no_id = (source < 0) | (destination < 0)
    if options.missing == "error":
        _refuse(rows, no_id, "a missing ID", _FILL_OR_DROP)
        if weight is not None:
            _refuse(rows, home.xp.isnan(weight), "a missing (NaN) weight", _FILL_OR_DROP)
    columns = rows.facts.get("columns", {})
    if rows.is_second is not None:
        side_of = home.asarray(index.side_of)
        remedy = "mend the sides, or leave out bipartite=True (--bipartite)"
        _refuse(rows, side_of[source] == side_of[destination], "both ends on one side", remedy)

    ids = rows.callers.series(index.ids)
    if rows.nodes is not None:
        ids = pd.Series([rows.nodes.get(name, name) for name in ids], dtype=object)
    side_of = None if index.side_of is None else rows.callers.beside(index.side_of)
    report = ReadReport(
        rows=len(source),
        weighted=weight is not None and ("weight" in columns or any_true(weight != 1)),
        ids_as_text=ids_as_text and rows.nodes is None,
        missing=options.missing,
        **rows.facts,
    )
    # A log is cut into windows, each with vertices of its own.
    order = None if rows.time is not None else _callers_order(index, listed_codes, own)
    order = None if order is None else rows.callers.beside(order)
    return EdgeLog(
        VertexIndex(ids, rows.callers, rows.sides, side_of, order),
        source,
        destination,
        weight,
        repeats=None if rows.repeats is None else home.asarray(rows.repeats),
        time=rows.time,
        extra=rows.extra,
        listed=[*map(home.asarray, listed_codes)],
        directed=options.directed,
        report=report,
    )


def unite(first: VertexIndex, second: VertexIndex) -> tuple[list[Array], VertexIndex]:
    """Number the vertices of two indexes of the same sides as if they had been read together.

    Return the new codes of each, and their index, in the frames of the second.
    """
    frames, both = second.frames, (first, second)
    side_of = [frames.beside(each.side_of).astype(np.int32) if each.sides else 0 for each in both]
    return _number([each.ids for each in both], [], side_of, second.sides, frames)[:2]


def _callers_order(index: VertexIndex, listed: list[Array], own: list[Array]) -> Array | None:
    """Return the codes in a graph's own order, or in that of a list. The rest follow, sorted."""
    xp = index.frames.xp
    every = xp.arange(len(index), dtype=np.int32)
    is_whole = sum(map(len, listed)) >= len(index)
    if listed and (is_whole or own or not index.sides):  # two sides stay apart
        named = xp.concatenate([*listed, *own, every] if is_whole else [*own, *listed, every])
        order = named[xp.sort(xp.unique(named, return_index=True)[1])]
    elif own:
        (order,) = own
    else:
        return None
    return None if index.are_positions and not any_true(order != every) else order


def _home_of(array: Array, frames: Frames, device: Device) -> Device:
    """Return the device to merge on: a GPU's own arrays stay there, with or without cuDF."""
    return device if device_of(array).xp is device.xp else device_of(frames.xp.empty(0))


def _number_table(
    rows: Rows, listed: Sequence[Series], frames: Frames
) -> tuple[list[Array], VertexIndex, bool]:
    """Return the codes of each end (-1 for a gap) and list, the vertices, and `one_type`'s flag."""
    held = frames_of(rows.source)
    ends = [packed_if_text(rows.source), packed_if_text(rows.destination)]
    gaps = [held.array(is_blank(end).astype(bool)) for end in ends]
    ends = [end[~gap] if any_true(gap) else end for end, gap in zip(ends, gaps, strict=True)]
    # Of a categorical column, only the categories need numbers.
    names, positions = zip(*(used_categories(end, held) for end in ends), strict=True)
    codes, index, ids_as_text = _number([*names], listed, [0, 1], rows.sides, frames)
    for end, (at, gap) in enumerate(zip(positions, gaps, strict=True)):
        found = codes[end] if at is None else codes[end][frames.beside(at)]
        if len(found) < len(gap):
            found, given = frames.xp.full(len(gap), -1, np.int32), found
            found[frames.beside(~gap)] = given
        codes[end] = found
    return codes, index, ids_as_text


def _number_graph(
    rows: Rows, listed: Sequence[Series], frames: Frames
) -> tuple[list[Array], VertexIndex, bool]:
    """As `_number_table`, with the codes of the graph's own vertices in place of its ends'."""
    assert rows.vertices is not None
    if is_blank(rows.vertices).any():
        raise InputError("a vertex has no name; give it one")
    is_second = 0 if rows.is_second is None else frames.beside(rows.is_second)
    (own, *others), index, ids_as_text = _number(
        [rows.vertices], listed, [is_second], rows.sides, frames
    )
    if len(compact([own], len(index))[1]) < len(own):
        names = PANDAS.adopt(rows.vertices)
        twin = names[PANDAS.series(own).duplicated().to_numpy()].iloc[0]
        raise InputError(f"several vertices have the name {str(twin)[:60]!r}; give each its own")
    return [own, *others], index, ids_as_text


def _number(
    columns: list[Series],
    listed: Sequence[Series],
    side_of: list[Array | int],
    sides: tuple[str, ...],
    frames: Frames,
) -> tuple[list[Array], VertexIndex, bool]:
    columns, ids_as_text = one_type(columns, frames)
    if listed:
        if len(columns[0]) and is_integer(columns[0]):  # typed as text, they must not make all text
            listed = [*map(integers_if_so_spelt, listed)]
        columns, mixed = one_type([*columns, *listed], frames)
        ids_as_text |= mixed
    codes, ids = number_ids(columns, frames)
    if not is_integer(ids):
        refuse_rounded_text(ids)
    index = VertexIndex(ids, frames)
    if not sides:
        return codes, index, ids_as_text
    # A vertex is a side and an ID. The first side's come first.
    side_of = [*side_of, *range(len(listed))]
    keys = [
        (code + side * len(ids)).astype(np.int32) for code, side in zip(codes, side_of, strict=True)
    ]
    codes, keys = compact(keys, 2 * len(ids))
    is_second = keys >= len(ids)
    ids = index.ids_of(keys - is_second * len(ids))
    return (
        codes,
        replace(index, ids=ids, sides=sides, side_of=is_second.astype(np.int8)),
        ids_as_text,
    )


def _weights(rows: Rows, options: ReadOptions) -> Array | None:
    """Return the weights as float64, with NaN for a missing one."""
    if rows.weight is None:
        return None
    weight, is_no_number = options.weights(rows.weight, rows.among_semicolons)
    if is_no_number is not None:
        _refuse(rows, is_no_number, "a weight that is not a number", _FIX_WEIGHTS)
    _refuse(rows, weight == np.inf, "an infinite weight", _FIX_WEIGHTS)
    remedy = "a weight says how strongly two vertices belong together, so leave those rows out"
    _refuse(rows, weight < 0, "a negative weight", remedy)
    return weight


def _refuse(rows: Rows, faulty: Array, fault: str, remedy: str) -> None:
    if any_true(faulty):
        count = count_true(faulty)
        if rows.repeats is not None:
            count = int(device_of(faulty).asarray(rows.repeats)[faulty].sum())
        raise InputError(
            f"{count:,} {'row has' if count == 1 else 'rows have'} {fault}, "
            f"first at {rows.describe(int(faulty.argmax()))}; {remedy}"
        )
