"""A result's summary in plain sentences."""

from collections.abc import Sequence
from typing import Any

from ..graph import input_lines
from ..report import SURE, counted

_VERDICTS = {
    "clear": "Clear structure: {found}.",
    "weak": "Weak structure: {found}, but other runs draw other boundaries.",
    "none": "No community structure found beyond chance. Do not rely on the {found}.",
}
_WEIGHTINGS = {"raw": "weights as given", "log": "weights damped by a log", "none": "no weights"}


def describe(summary: dict[str, Any]) -> list[str]:
    found = counted(summary["n_communities"], "community", "communities")
    found += f" of {counted(summary['n_vertices'], 'vertex', 'vertices')}"
    blocks = counted(summary["n_blocks"], "building block", "building blocks")
    cores = counted(summary["n_cores"], "core", "cores")
    how = [f"Method {summary['method']}", _WEIGHTINGS[summary["weighting"]]]
    if summary["resolution"] is not None:
        how.insert(1, f"resolution {summary['resolution']:g}")
    return [
        _VERDICTS[summary["verdict"]].format(found=found),
        *_evidence(summary),
        *_division(summary.get("split")),
        f"Confidence is {SURE} or more for {summary['share_sure']:.0%} of vertices, and "
        f"{summary['mean_confidence']:.2f} on average.",
        *_levels(summary["communities_by_level"], summary["level"]),
        f"Modularity {summary['modularity']:.3f}; {blocks} and {cores}.",
        *_since_previous(summary["previous"]),
        f"{', '.join(how)}, on the {summary['device'].upper()}.",
        *summary["warnings"],
        *input_lines(summary, directed=summary["directed"]),
    ]


def _evidence(summary: dict[str, Any]) -> list[str]:
    if not (hidden := summary["hidden_links"]):
        return []
    if not (hidden["found"] or hidden["by_chance"]):
        return ["No link could be hidden or predicted, so the communities are untested."]
    where = "where they expected links" if summary["method"] == "sbm" else "inside communities"
    return [
        f"Independent runs had {hidden['found']:.0%} of their hidden links {where} "
        f"({hidden['by_chance']:.0%} by chance), and agree at {summary['stability']:.2f} of 1."
    ]


def _division(split: dict[str, Any] | None) -> list[str]:
    if split is None:
        return []
    parts = counted(len(split["parts"]), "part", "parts")
    verdict = f"The verdict on that alone is {split['verdict']}."
    return [f"Community {split['community']} was divided into {parts}. {verdict}"]


def _levels(counts: Sequence[int], shown: int) -> list[str]:
    if len(counts) == 1:
        return []
    names = (
        f"[{count:,}]" if level == shown else f"{count:,}" for level, count in enumerate(counts)
    )
    nesting = f"Levels 0 to {len(counts) - 1} nest as {' > '.join(names)} communities"
    return [f"{nesting}; this is level {shown}."]


def _since_previous(changes: dict[str, Any] | None) -> list[str]:
    if changes is None:
        return []
    if not (shared := changes["shared_vertices"]) and not changes["events"].get("returned"):
        return ["No vertex is in the previous result, so every number is new; check the IDs."]
    events = ", ".join(f"{count:,} {event}" for event, count in changes["events"].items() if count)
    old = counted(shared, "old vertex", "old vertices")
    kept = f"{changes['kept_number'] / max(shared, 1):.0%} of {old}"
    return [f"Since the previous result, {kept} kept their number. Communities: {events}."]
