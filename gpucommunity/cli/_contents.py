"""What the reports of `detect` and `track` say."""

from collections.abc import Sequence
from functools import partial

from .. import insight, report
from ..backend import PANDAS, Frame
from ..detection import Result
from ..graph import Graph, input_lines
from ..tracking import History
from ._attributes import Profiled
from ._report import Contents

_ADVICE = {
    "weak": ["Each vertex's confidence and each core's cohesion say which parts hold."],
}
_CHANGES = "Confidence, up to 1, is how far the plausible partitions bear the event out."


def detect_contents(
    result: Result,
    profiled: Profiled | None,
    extra: Sequence[str],
    graph: Graph | None = None,
    attributes: Frame = None,
) -> Contents:
    summary = result.summary
    read = input_lines(summary, summary["directed"])
    verdict, *details = result.describe()[: -len(read)]
    has_levels = len(result.levels) > 1
    kinds = ["network", "confidence", "stability"]
    kinds += ["levels"] * has_levels + ["flows"] * bool(len(result.flows))
    sections = _groups_and_findings(result, profiled)
    sections.append(report.least_certain(result.vertices, names=profiled and profiled.names))
    if has_levels:
        explanation = (
            "From fine to coarse: each community lies inside one of the next level. Stability, up "
            "to 1, is how far independent runs agree. --level answers with another."
        )
        sections.append(report.Section("The levels", explanation, result.levels))
    if len(result.events):
        changes = report.main_changes(result.events, result.communities)
        sections.append(report.Section("Since the previous result", _CHANGES, changes))
    return Contents(
        [verdict, *_ADVICE.get(summary["verdict"], []), *details, *_matched(profiled)],
        summary["verdict"] == "clear",
        {kind: partial(result.plot, kind) for kind in kinds},
        sections,
        read,
        summary["device"],
        extra,
    )


def track_contents(
    history: History, profiled: Profiled | None, attributes: Frame = None
) -> Contents:
    summary, windows = history.summary, PANDAS.adopt(history.windows)
    lines, read = history._sentences()
    last = report.time_labels(windows["window"])[-1]
    shown = ["window", "rows", "n_vertices", "n_communities", "verdict", "mean_confidence", "kept"]
    explanation = "The latest first. Kept is the share of the vertices that kept their number."
    changes = report.main_changes(history.events, history.communities)
    sections = [
        report.Section(
            "The windows with rows", explanation, windows[windows["rows"] > 0][shown][::-1]
        ),
        report.Section("What changed", f"The latest first. {_CHANGES}", changes),
        *(
            section._replace(title=f"{section.title} of the last window, {last}")
            for section in _groups_and_findings(history.latest, profiled)
        ),
    ]
    verdicts = summary["verdicts"]
    return Contents(
        [*lines, *_matched(profiled)],
        verdicts["clear"] > verdicts["weak"] + verdicts["none"],
        {kind: partial(history.plot, kind) for kind in ("timeline", "flows")},
        sections,
        read,
        summary["device"],
    )


def _matched(profiled: Profiled | None) -> list[str]:
    return profiled.overview() if profiled else []


def _groups_and_findings(result: Result, profiled: Profiled | None) -> list[report.Section]:
    strength = PANDAS.adopt(result.degrees["strength"]).to_numpy()
    members = report.Members(result.vertices, strength, profiled and profiled.names)
    sections = [
        report.largest_groups(*members, scores=result.communities),
        report.tightest_cores(members, result.cores, result.communities),
    ]
    if profiled is None or not profiled.tables:
        return sections
    rows = profiled.findings()
    top = rows.head(report.MOST_ROWS)
    table = rows[["partition", "core"]].assign(
        finding=dict(enumerate(insight.findings(top))), lift=rows["lift"], p_value=rows["p_value"]
    )
    table["leading members"] = {
        row: members.leading(*(("core", core) if core >= 0 else ("partition", host)))
        for row, (core, host) in enumerate(zip(top["core"], top["partition"], strict=True))
    }
    explanation = (
        "Where an attribute gathers more than shuffling it would explain, the strongest first. "
        "Lift is the multiple of the overall rate, and the p-value allows for all the tests made."
    )
    return [report.Section("The findings", explanation, table), *sections]
