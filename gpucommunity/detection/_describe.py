"""A result's summary in plain sentences."""

from typing import Any

from ..report import SURE, counted

_VERDICTS = {
    "clear": "Clear structure: {found}.",
    "weak": "Weak structure: {found}, but many vertices could as well be in another.",
    "none": "No community structure beyond chance. Do not rely on the {found}.",
}
_WEIGHTINGS = {"raw": "weights as given", "log": "weights damped by a log", "none": "no weights"}


def describe(summary: dict[str, Any]) -> list[str]:
    found = counted(summary["n_communities"], "community", "communities")
    found += f" of {counted(summary['n_vertices'], 'vertex', 'vertices')}"
    blocks = counted(summary["n_blocks"], "building block", "building blocks")
    cores = counted(summary["n_cores"], "core", "cores")
    lines = [
        _VERDICTS[summary["verdict"]].format(found=found),
        f"Confidence is {SURE} or more for {summary['share_sure']:.0%} of vertices, and "
        f"{summary['mean_confidence']:.2f} on average.",
        f"Modularity {summary['modularity']:.3f}; {blocks} and {cores}.",
    ]
    if changes := summary["previous"]:
        lines.append(_since_previous(changes))
    how = [f"Method {summary['method']}"]
    if "resolution" in summary:
        how.append(f"resolution {summary['resolution']:g}")
    if "weighting" in summary:
        how.append(_WEIGHTINGS[summary["weighting"]])
    return [*lines, f"{', '.join(how)}, on the {summary['device'].upper()}.", *summary["warnings"]]


def _since_previous(changes: dict[str, Any]) -> str:
    if not (shared := changes["shared_vertices"]):
        return "No vertex is in the previous result, so every number is new; check the IDs."
    events = ", ".join(f"{count:,} {event}" for event, count in changes["events"].items() if count)
    kept = (
        f"{changes['kept_number'] / shared:.0%} of {counted(shared, 'old vertex', 'old vertices')}"
    )
    return f"Since the previous result, {kept} kept their number. Communities: {events}."
