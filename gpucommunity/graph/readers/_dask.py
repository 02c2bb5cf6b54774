"""Rows from a Dask frame of pandas or cuDF, summed on the cluster before they come here."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...backend import Array, Frame, device_of
from ...errors import InputError
from ...tables import frames_of, open_table
from .._merge import LIMB_BITS, limbs
from .._rows import Rows
from ._columns import Choice, choose_columns
from ._options import ReadOptions

_SCALE_STEP = 12  # so that a float's 53 bits fit in two limbs, wherever in its step it lies
_ODD_WEIGHTS = np.array([0.0, np.nan, np.inf, -1.0])
_FIRST_ODD_SCALE = 2000  # past any float's


def dask_columns(frame: Any, options: ReadOptions) -> tuple[Any, dict[str, Any], Choice]:
    """Return the columns that are needed, and the label of each by its role."""
    table = open_table(frame, options)
    chosen, frame = choose_columns(table, options), table.parts[0].frame  # type: ignore[attr-defined]
    roles = chosen.positions | {f"extra {n}": at for n, at in enumerate(chosen.extra)}
    labels = {role: frame.columns[at] for role, at in roles.items()}
    return frame[[*dict.fromkeys(labels.values())]], labels, chosen


def dask_rows(frame: Any, options: ReadOptions) -> Rows:
    """Sum in integers, so that how the rows are split among partitions changes no bit."""
    frame, labels, columns = dask_columns(frame, options)
    keys = [role for role in labels if role != "weight"]
    terms_of = partial(_terms, labels=labels, options=replace(options, in_parts=True, device="cpu"))
    terms = frame.map_partitions(terms_of, meta=terms_of(frame._meta))
    by_pair = terms.groupby(keys + ["scale"] * ("weight" in labels), dropna=False, sort=False)
    # A tree of sums holds a few copies of the merged graph, where a shuffle would hold them all.
    table = by_pair.sum(split_out=1, split_every=4).compute().reset_index()
    frames = frames_of(table)
    repeats = frames.array(table["repeats"])
    if "weight" in labels:
        rows, weight = _weights(*(frames.array(table[name]) for name in ("scale", "high", "low")))
        repeats = frames.xp.concatenate(
            [repeats, frames.xp.zeros(len(rows) - len(table), np.int64)]
        )
        table = table[keys].take(rows).reset_index(drop=True)
        table["weight"] = weight
    return Rows(
        **{role: table[role] for role in columns.positions},
        extra=[table[role] for role in labels if role not in columns.positions],
        repeats=repeats,
        sides=columns.sides,
        callers=frames,
        facts=columns.facts,
    )


def _terms(part: Frame, labels: dict[str, Any], options: ReadOptions) -> Frame:
    """Return each row's keys and what is to be summed: a count, and its weight in fixed point."""
    frames = frames_of(part)
    xp = frames.xp
    terms = {role: part[label] for role, label in labels.items() if role != "weight"}
    for role, column in terms.items():
        if column.dtype.name == "category":  # each partition may have its own categories
            kind = column.dtype.categories.dtype
            terms[role] = column.astype("Int64" if kind.kind == "i" else kind)
    terms["repeats"] = xp.ones(len(part), np.int64)
    if "weight" in labels:
        weight, is_no_number = options.weights(column := part[labels["weight"]])
        if is_no_number is not None:
            raise InputError(
                f"the weight {str(column.iloc[int(is_no_number.argmax())])[:40]!r} is not a "
                "number; fix it, or choose another weight= (--weight)"
            )
        weight = frames.beside(weight)
        is_plain = (weight > 0) & (weight < np.inf)
        plain = xp.where(is_plain, weight, 0.0)
        scale = -(-xp.frexp(plain)[1] // _SCALE_STEP) * _SCALE_STEP
        terms["high"], terms["low"] = limbs(plain, scale)
        odd = xp.isnan(weight) + 2 * (weight == np.inf) + 3 * (weight < 0)
        terms["scale"] = xp.where(is_plain, scale, _FIRST_ODD_SCALE + odd)
    return frames.table(terms)


def _weights(scale: Array, high: Array, low: Array) -> tuple[Array, Array]:
    """Return each sum as one float or, where that would round it, two; and the row of each."""
    xp = device_of(scale).xp
    high, low = high + (low >> LIMB_BITS), low & (1 << LIMB_BITS) - 1
    scale = scale.astype(xp.int32)
    weight = xp.ldexp(high.astype(xp.float64), scale - LIMB_BITS)
    is_odd = scale >= _FIRST_ODD_SCALE
    weight[is_odd] = xp.asarray(_ODD_WEIGHTS)[scale[is_odd] - _FIRST_ODD_SCALE]
    long = xp.flatnonzero(low)
    rest = xp.ldexp(low[long].astype(xp.float64), scale[long] - 2 * LIMB_BITS)
    return xp.concatenate([xp.arange(len(scale)), long]), xp.concatenate([weight, rest])
