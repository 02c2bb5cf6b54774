"""What the reports of `detect` and `track` say."""

from collections.abc import Sequence
from functools import partial

from .. import report
from ..backend import PANDAS, Frame
from ..detection import Result
from ..graph import Graph, input_lines
from ..storage import without_private
from ..tracking import History
from ._attributes import Profiled
from ._page_data import of_history, of_result
from ._report import Contents

_ADVICE = {
    "weak": ["Each vertex's confidence and each core's cohesion say which parts hold."],
}


def detect_contents(
    result: Result,
    profiled: Profiled | None,
    extra: Sequence[str],
    graph: Graph,
    attributes: Frame,
) -> Contents:
    summary, warnings = without_private(result.summary), result.summary["warnings"]
    read = input_lines(summary, summary["directed"])
    verdict, *details = result.describe()[: -len(read)]
    has_levels = len(result.levels) > 1
    kinds = ["network", "confidence", "stability"]
    kinds += ["levels"] * has_levels + ["flows"] * bool(len(result.flows))
    explanation = (
        "From fine to coarse: each community lies inside one of the next level. Stability, up "
        "to 1, is how far independent runs agree. --level answers with another."
    )
    return Contents(
        [verdict, *_ADVICE.get(summary["verdict"], []), *warnings, *_matched(profiled)],
        summary["verdict"] == "clear",
        {kind: partial(result.plot, kind) for kind in kinds},
        [report.Section("The levels", explanation, result.levels)] * has_levels,
        of_result(result, graph, attributes, profiled),
        read,
        summary["device"],
        extra,
        [line for line in details if line not in warnings],
    )


def track_contents(history: History, profiled: Profiled | None, attributes: Frame) -> Contents:
    summary, windows = history.summary, PANDAS.adopt(history.windows)
    lines, read = history._sentences()
    shown = ["window", "rows", "n_vertices", "n_communities", "verdict", "mean_confidence", "kept"]
    explanation = "The latest first. Kept is the share of the vertices that kept their number."
    active = windows[windows["rows"] > 0][shown][::-1]
    verdicts = summary["verdicts"]
    return Contents(
        [*lines, *_matched(profiled)],
        verdicts["clear"] > verdicts["weak"] + verdicts["none"],
        {kind: partial(history.plot, kind) for kind in ("timeline", "flows")},
        [report.Section("The windows with rows", explanation, active)],
        of_history(history, attributes, profiled),
        read,
        summary["device"],
    )


def _matched(profiled: Profiled | None) -> list[str]:
    return profiled.overview() if profiled else []
