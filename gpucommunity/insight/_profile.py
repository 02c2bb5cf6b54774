"""What sets each community or core apart, among the attributes of its vertices."""

from collections.abc import Collection, Iterator
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..backend import (
    PANDAS,
    Array,
    Device,
    Frame,
    pair_keys,
    split_keys,
    sum_by,
    sum_sorted,
    to_host,
)
from ..graph import VertexIndex
from ..options import check_choice
from ..report import figure
from ..tables import TEXT, ColumnName
from ._attributes import (
    UNKNOWN,
    Categories,
    Numbers,
    attributes_in,
    by_row,
    read_attributes,
    rows_of_vertices,
)
from ._chance import log_chance_of_count, log_chance_of_sum

Grouping: TypeAlias = Literal["partition", "core"]

FINDING = 0.05
"""A row whose `p_value` is below this is a finding."""
_RANK_LEVELS = 4096
_COLUMNS = ["attribute", "value", "share", "lift", "p_value", "size", "count", "mean", "rest"]


def profile(
    vertices: Frame,
    cores: Frame,
    table: Any,
    by: Grouping,
    categories: Collection[str],
    device: Device,
    vertex: ColumnName = None,
    **options: Any,
) -> Frame:
    check_choice("by", by, Grouping)
    categories = [categories] if isinstance(categories, str) else [*categories]
    table = read_attributes(by_row(table, vertices), categories, vertex, **options)
    index = VertexIndex.from_table(vertices)
    labels = device.asarray(index.frames.array(vertices[by]))
    numbers, group = device.xp.unique(labels, return_inverse=True)
    # Communities and cores are tested as one family, so that reading both tables is as safe.
    n_groups = vertices["partition"].nunique() + len(cores)

    parts = []
    for side, members, attribute in _populations(table, index, categories, device):
        summarise: Any = _of_numbers if isinstance(attribute, Numbers) else _of_categories
        part = summarise(attribute, group[members], len(numbers), n_groups, device)
        fixed = dict.fromkeys(_COLUMNS, np.nan) | {"attribute": attribute.name, "side": side}
        parts.append({name: np.full(len(part["group"]), fixed[name]) for name in fixed} | part)
    names = ["group", "side", "log_chance", *_COLUMNS]
    rows = pd.DataFrame({n: np.concatenate([part[n] for part in parts] or [[]]) for n in names})
    rows[by] = to_host(numbers)[rows["group"].to_numpy(np.int64)]
    rows["p_value"] = np.minimum(np.exp(rows["log_chance"]) * len(parts), 1.0)
    rows = rows[rows[by] >= 0].sort_values(["log_chance", by, "side", "attribute", "value"])
    if by == "core":
        rows["partition"] = rows["core"].map(PANDAS.adopt(cores).set_index("core")["partition"])
    kinds = dict.fromkeys(["side", "attribute", "value"], TEXT) | {"size": int, "count": int}
    names = ["core"] * (by == "core") + ["partition"] + ["side"] * bool(index.sides) + _COLUMNS
    return index.frames.adopt(rows.astype(kinds)[names].reset_index(drop=True))


def _populations(
    table: Frame, index: VertexIndex, categories: Collection[str], device: Device
) -> Iterator[tuple[str, Array, Numbers | Categories]]:
    """Yield each attribute on each side, since users are to be compared with users, not films."""
    row_of = rows_of_vertices(table, index)
    side_of = to_host(index.side_of) if index.sides else np.zeros(len(index))
    skipped = ["vertex", *["side"] * bool(index.sides)]
    for place, side in enumerate(index.sides or [""]):
        members = np.flatnonzero(side_of == place)
        if (row_of[members] != UNKNOWN).any():
            rows = device.asarray(row_of[members])
            for attribute in attributes_in(table, rows, skipped, categories, device):
                yield side, device.asarray(members), attribute


def _of_categories(
    attribute: Categories, group: Array, k: int, n_groups: int, device: Device
) -> dict[str, np.ndarray]:
    is_known, n_values = attribute.values != UNKNOWN, len(attribute.labels)
    group, values = group[is_known], attribute.values[is_known]
    sizes, is_tested = to_host(device.bincount(group, k)), values < n_values
    group, values, population = group[is_tested], values[is_tested], len(values)
    if n_values == 1:  # a flag also has a row where it is absent
        place = np.flatnonzero(sizes)
        value, count = place * 0, to_host(device.bincount(group, k))[place]
    else:
        cells, count = map(to_host, device.xp.unique(pair_keys(group, values), return_counts=True))
        place, value = split_keys(cells)
    size, total = sizes[place], to_host(device.bincount(values, n_values))[value]
    n_tests = n_groups * n_values
    log_chance = log_chance_of_count(count, size, total, population, n_tests)
    return {
        "group": place,
        "value": np.array(attribute.labels, object)[value],
        "share": count / size,
        "lift": _ratio(count / size, total / population),
        "log_chance": log_chance + np.log(n_tests),
        "size": size,
        "count": count,
        "rest": _ratio(total - count, population - size),
    }


def _of_numbers(
    attribute: Numbers, group: Array, k: int, n_groups: int, device: Device
) -> dict[str, np.ndarray]:
    """The test goes by ranks, so that one huge value makes no finding."""
    xp, is_known = device.xp, ~device.xp.isnan(attribute.values)
    group, values = group[is_known], attribute.values[is_known]
    _, distinct, ties = xp.unique(values, return_inverse=True, return_counts=True)
    twice_the_rank = (2 * ties.cumsum() - ties)[distinct]
    scores = twice_the_rank * _RANK_LEVELS // (2 * len(values))
    sizes, order = to_host(device.bincount(group, k)), xp.argsort(group, kind="stable")
    place = np.flatnonzero(sizes)
    sums = to_host(sum_sorted(group[order], values[order], k, device))[place]
    score_sums, size = to_host(sum_by(group, scores, k, device))[place], sizes[place]
    log_chance = log_chance_of_sum(score_sums, size, to_host(device.bincount(scores)))
    overall = sums.sum() / len(values) if float(values.min()) >= 0 else 0.0
    return {
        "group": place,
        "value": np.where(score_sums / size >= score_sums.sum() / len(values), "high", "low"),
        "lift": _ratio(sums / size, overall),
        "log_chance": log_chance + np.log(2 * n_groups),
        "size": size,
        "count": size,
        "mean": sums / size,
        "rest": _ratio(sums.sum() - sums, len(values) - size),
    }


def _ratio(above: np.ndarray, below: Any) -> np.ndarray:
    return above / np.where(below > 0, below, np.nan)


def findings(rows: pd.DataFrame) -> list[str]:
    """Return a phrase for each row of a profile."""
    return [_finding(row) for row in rows.to_dict("records")]


def _finding(row: dict[str, Any]) -> str:
    name = f"{row['attribute'][:40]}" + (f" of {row['side']}" if "side" in row else "")
    if np.isnan(row["share"]):
        agrees = (row["mean"] > row["rest"]) == (row["value"] == "high")
        return (
            f"{name}: mostly {row['value']} among {row['size']:,}{'' if agrees else ', though'} "
            f"with a mean of {figure(row['mean'])} against {figure(row['rest'])} elsewhere"
        )
    name += "" if row["value"] == "True" else f" is {row['value'][:40]}"
    shares = f"{row['share']:.0%}, against {figure(100 * row['rest'], 2)}% elsewhere"
    return f"{name}: {row['count']:,} of {row['size']:,} ({shares})"
