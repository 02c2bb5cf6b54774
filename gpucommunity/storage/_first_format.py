"""Format 1 gave its summary no checksum, so check the types of the values that are used late."""

from typing import Any

_NUMBER = (int, float)
_COUNTS = (
    *("rows", "merged_rows", "zero_weight_rows", "missing_id_rows", "missing_weight_rows"),
    *("dropped_vertices", "mirrored_entries", "skipped_lines", "self_loops", "isolated_vertices"),
)
_GRAPH = {
    "n_vertices": int,
    "n_edges": int,
    "input": dict.fromkeys(_COUNTS, int)
    | {"ids_like_gaps": [str], "columns": dict, "unused_columns": [str], "missing": str},
}
_BY_KIND: dict[str, dict[str, Any]] = {
    "detect": {
        "model": {
            "rate_between": _NUMBER,
            "weight_bounds": [_NUMBER],
            "weight_evidence": [_NUMBER],
        },
        "next_partition": int,
    },
    "sbm": {"diagnostics": {"warmup": int, "thin": int, "agreement": (*_NUMBER, type(None))}},
}


def first_fault(kind: str, summary: dict[str, Any]) -> str | None:
    """Return what is wrong with a summary, if anything is."""
    shape = _BY_KIND.get(kind, {}) | (_GRAPH if summary.keys() & _GRAPH else {})
    if fault := _fault(summary, shape, ""):
        return fault
    if kind == "detect" and not summary["model"]["weight_evidence"]:
        return "has an empty 'weight_evidence'"
    names = [*summary["input"]["columns"].values()] if "input" in summary else []
    candidates = summary.get("candidates", [])  # which method="sbm" has none of
    return _fault(names, [str], "columns") or _fault(candidates, [dict], "candidates")


def _fault(value: Any, shape: Any, name: str) -> str | None:
    kind = type(shape) if isinstance(shape, dict | list) else shape
    if not isinstance(value, kind):
        return f"has an unusable {name!r}"
    if isinstance(shape, dict):
        faults = (
            _fault(value[k], s, k) if k in value else f"lacks {k!r}" for k, s in shape.items()
        )
    else:
        faults = (_fault(item, shape[0], name) for item in (value if kind is list else ()))
    return next(filter(None, faults), None)
