"""Writing a result into an AnnData, in the places where scanpy's own tools put theirs."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ..backend import PANDAS, Frame, Series
from ..errors import InputError
from ..tables import type_name
from ._vertices import VertexIndex


def annotate(
    adata: Any,
    vertices: Frame,
    params: Mapping[str, Any],
    key: str = "gpucommunity",
    others: Mapping[str, Series] | None = None,
) -> None:
    """Write `obs[key]`, any `obs[key + "_confidence"]`, and `uns[key]["params"]`.

    Cells are matched by their `obs_names`. One that the table lacks gets NaN. `others` are more
    groupings of the table's rows, each for `obs[key + "_" + name]`.
    """
    if not hasattr(adata, "obs_names"):
        raise InputError(f"adata is a {type_name(adata)}; pass an AnnData")
    if not isinstance(key, str) or not key or "/" in key:
        raise InputError(f"key is {key!r}; pass a name without a slash, which HDF5 cannot store")
    table = PANDAS.adopt(vertices).reset_index(drop=True)
    rows = VertexIndex.from_table(table).codes_of(adata.obs_names)
    if not (rows >= 0).any():
        raise InputError(
            "none of the AnnData's obs_names is a vertex of this result; compute it from the "
            "AnnData itself, or read the matrix with vertices=adata.obs_names"
        )
    cells = table.reindex(rows)
    adata.obs[key] = _categories(cells["partition"])
    # An earlier result may have had more levels.
    for stale in adata.obs.filter(regex=rf"^{re.escape(key)}_(level_\d+|core)$"):
        del adata.obs[stale]
        adata.uns.pop(f"{stale}_colors", None)
    for name, column in (others or {}).items():
        groups = PANDAS.adopt(column).reset_index(drop=True).reindex(rows)
        adata.obs[f"{key}_{name}"] = _categories(groups.where(groups >= 0))
    if "confidence" in table.columns:
        adata.obs[f"{key}_confidence"] = cells["confidence"].to_numpy()
    elif f"{key}_confidence" in adata.obs.columns:
        del adata.obs[f"{key}_confidence"]
    adata.uns[key] = {"params": _storable(params)}
    for stale in f"{key}_colors", f"dendrogram_{key}":
        adata.uns.pop(stale, None)


def _categories(groups: pd.Series) -> pd.Categorical:
    codes, numbers = pd.factorize(groups, sort=True)
    # Text held as objects is what every release of anndata can write.
    names = pd.Index([str(int(number)) for number in numbers], dtype=object)
    return pd.Categorical.from_codes(codes, names)


def _storable(values: Mapping[str, Any]) -> dict[str, Any]:
    """HDF5 holds neither None nor lists of mixed types."""
    kinds = Mapping, str, int, float
    return {
        str(name): _storable(value) if isinstance(value, Mapping) else value
        for name, value in values.items()
        if isinstance(value, kinds)
    }
