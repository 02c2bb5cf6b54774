"""Rows from a Dask frame of pandas or cuDF, summed on the cluster before they come here."""

from typing import Any

import numpy as np

from ...backend import Array, Frame, device_of
from ...errors import InputError
from ...tables import as_numbers, frames_of, open_table, with_keys_as_columns
from .._merge import LIMB_BITS, limbs
from .._rows import Rows
from ._columns import choose_columns
from ._options import ReadOptions

_SCALE_STEP = 12  # so that a float's 53 bits fit in two limbs, wherever in its step it lies
_ODD_WEIGHTS = np.array([0.0, np.nan, np.inf, -1.0])
_FIRST_ODD_SCALE = 2000  # past any float's


def dask_rows(frame: Any, options: ReadOptions) -> Rows:
    """Sum in integers, so that how the rows are split among partitions changes no bit."""
    frame = with_keys_as_columns(frame, list(frame._meta.index.names), options)
    columns = choose_columns(open_table(frame, options), options)
    extra = {f"extra {number}": at for number, at in enumerate(columns.extra)}
    labels = {role: frame.columns[at] for role, at in (columns.positions | extra).items()}
    keys = [role for role in labels if role != "weight"]
    chosen = frame[[*dict.fromkeys(labels.values())]]
    terms = chosen.map_partitions(
        _terms, labels, options.decimal, meta=_terms(chosen._meta, labels, options.decimal)
    )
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
        extra=[table[name] for name in extra],
        repeats=repeats,
        sides=columns.sides,
        callers=frames,
        facts=columns.facts,
    )


def _terms(part: Frame, labels: dict[str, Any], decimal: str | None) -> Frame:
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
        column = part[labels["weight"]]
        # Each partition would find a decimal mark of its own.
        if (
            decimal is None
            and column.dtype.kind in "OU"
            and column.astype(str).str.contains(",").any()
        ):
            raise InputError("the weights hold commas; pass decimal=',' or decimal='.' (--decimal)")
        weight, is_no_number = as_numbers(column, decimal)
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
