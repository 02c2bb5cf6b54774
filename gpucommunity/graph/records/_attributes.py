"""The table of records as the attributes of its entities."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from ...backend import PANDAS, Frame
from ...errors import InputError
from ...tables import ColumnName, fold, listing, read_vertex_table


def read_entity_table(
    data: Any,
    records: Mapping[str, Any] | None,
    vertex: ColumnName = None,
    categories: Collection[str] = (),
    *,
    to_save: bool = False,
    **options: Any,
) -> Frame:
    """As `read_vertex_table`, for a result that may be of `records`, which the table may be too.

    The columns that link are dropped. They gather in communities by themselves, so a test has them
    only if they are among the `categories`; what is `to_save` has them only under `keep_values`.
    """
    if not records:
        return read_vertex_table(data, vertex, categories, **options)
    table = read_vertex_table(data, vertex, categories, usual_names=(records["entity"],), **options)
    via, named = {*map(fold, records["via"])}, {*map(fold, categories)}
    if not to_save:
        via -= named
    elif records["keep_values"]:
        via = set()
    elif via & named:
        raise InputError(
            f"--category names {listing(sorted(via & named))} of --via, whose values are not "
            "saved; drop it, or detect with --keep-values"
        )
    linking = [name for name in table.columns[1:] if fold(name) in via]
    if linking and len(linking) == len(table.columns) - 1:
        raise InputError(
            f"the attributes have only the columns that link, {listing(linking)}; add one to rank "
            "the communities by, such as a flag of known fraud"
        )
    return _one_row_each(table.drop(columns=linking), categories)


def _one_row_each(table: Frame, categories: Collection[str]) -> Frame:
    """Sum up each vertex's rows: by any true flag, the mean amount and the commonest category."""
    if table["vertex"].nunique() == table["vertex"].count():
        return table
    table = PANDAS.adopt(table).dropna(subset="vertex")
    codes, ids = table["vertex"].factorize()
    columns = {
        name: _summed_up(table[name].set_axis(codes), name in categories)
        for name in table.columns.drop("vertex")
    }
    return pd.DataFrame({"vertex": pd.Series(ids), **columns})


def _summed_up(column: pd.Series, is_category: bool) -> pd.Series:
    given = column.dropna().infer_objects()
    if given.dtype.kind in "biuf" and not is_category:
        return given.groupby(level=0).agg("max" if given.isin([0, 1]).all() else "mean")
    rows = pd.DataFrame({"code": given.index, "text": given.astype(str).array})
    if rows["text"].str.fullmatch("(?i)y|n|yes|no|t|f|true|false").all():
        rows["rank"] = rows["text"].str.match("(?i)y|t").astype(int)
    else:
        rows["rank"] = rows.groupby(["code", "text"]).transform("size")
    return given.iloc[rows.sort_values(["rank", "text"]).drop_duplicates("code", keep="last").index]
