"""`--report`, and what each command puts on its page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Annotated, Any

from typer import Context, Option

from .. import report
from ..backend import PANDAS, Device, Frame
from ..detection import Result
from ..ensemble.blocks import Blocks
from ..graph import Graph, input_lines
from ..noise import likely_leaders
from ..report import counted
from ..sbm import SBMEnsemble
from ..storage import without_private
from ..tracking import History
from ._attributes import Profiled
from ._noise_text import describe
from ._page_data import of_history, of_partition, of_result
from ._repeating import repetition

_ADVICE = {
    "weak": ["Each vertex's confidence and each core's cohesion say which parts hold."],
}


@dataclass(frozen=True)
class Contents:
    lines: Sequence[str]
    is_sound: bool
    pictures: Mapping[str, report.Picture]
    sections: Sequence[report.Section]
    data: report.PageData
    input_lines: Sequence[str]
    device: str
    to_repeat: Sequence[str] = ()
    """Options that the run did not have, and that repeating it needs."""
    method_lines: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    context: Context
    wanted: Annotated[
        bool, Option("--report", help="Also write report.html: a page to search and explore.")
    ] = False

    def page(self, contents: Callable[..., Contents], *found: Any) -> str | None:
        """Return the page of `contents(*found)`, if one is wanted."""
        if not self.wanted:
            return None
        parts = vars(contents(*found)).copy()
        again = repetition(self.context, parts.pop("device"), parts.pop("to_repeat"))
        return report.page(**parts, **again._asdict())


def blocks_contents(
    graph: Graph, blocks: Blocks, ensemble: SBMEnsemble, lines: Sequence[str]
) -> Contents:
    judged = ensemble.confidence(blocks).rename(columns={"partition": "block"})
    found = counted(blocks.n_blocks, "building block", "building blocks")
    verdict = f"The plausible divisions of this network are assembled from {found}."
    of_blocks = ("network", "information", "coassignment")
    return Contents(
        [verdict, *lines],
        ensemble.diagnostics.converged,
        {kind: partial(blocks.plot, kind) for kind in of_blocks}
        | {kind: partial(ensemble.plot, kind) for kind in ("traces", "k")},
        [],
        of_partition(judged, graph, "block"),
        _what_was_read(graph),
        ensemble.computed_on,
    )


def noise_contents(
    graph: Graph, device: Device, tables: Mapping[str, Frame], summary: Mapping[str, Any]
) -> Contents:
    vertices, consensus = tables["vertices"], summary["consensus"]
    share = float((vertices["confidence"] >= report.SURE).mean())
    verdict = (
        f"{counted(consensus['k'], 'community', 'communities')}. {share:.0%} of the vertices "
        f"stay in theirs in at least {report.SURE:.0%} of the noisy variants."
    )
    edges = graph.sketch_on(device)
    pictures: dict[str, report.Picture] = {
        "network": partial(report.plot_network, vertices, edges),
        "confidence": partial(report.plot_confidence, vertices),
        "monitor": partial(report.plot_monitor, tables["monitor"]),
    }
    if "rounds" in tables:
        pictures["rewiring"] = partial(report.plot_rewiring, tables["rounds"])
    leaders = likely_leaders(vertices, report.MOST_ROWS)
    sections = [
        report.Section(
            "Likely leaders",
            "With the shares of the variants in which each is the boss, or a community's manager.",
            leaders[["vertex", "partition", "role", "boss", "manager", "followers"]],
        ),
    ]
    if "validation" in tables:
        explanation = "Each method on LFR graphs that match this one, and whose groups are known."
        sections.append(report.Section("Validation", explanation, tables["validation"]))
    is_sound = share > 0.5 and not consensus["warning"]
    lines = [verdict, *takewhile(bool, describe(summary))]
    read = _what_was_read(graph)
    return Contents(
        lines, is_sound, pictures, sections, of_partition(vertices, graph), read, device.label
    )


def _what_was_read(graph: Graph) -> list[str]:
    return input_lines(without_private(graph.summary()), graph.directed)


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
