"""The table of records as the attributes of its entities."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from ...backend import PANDAS, Frame
from ...errors import InputError
from ...tables import fold, listing


def without_via(table: Frame, records: Mapping[str, Any], but: Collection[str] = ()) -> Frame:
    """Drop the columns that link. They are personal, and gather in communities by themselves."""
    via = {*map(fold, records["via"])} - {*map(fold, but)}
    linking = [name for name in table.columns if fold(name) in via and name != "vertex"]
    if linking and len(linking) == len(table.columns) - 1:
        raise InputError(
            f"the attributes have only the columns that link, {listing([*map(str, linking)])}; add "
            "one to rank the communities by"
        )
    return table.drop(columns=linking)


def one_row_each(table: Frame, categories: Collection[str]) -> Frame:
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
