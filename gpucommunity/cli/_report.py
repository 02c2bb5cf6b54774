"""`--report`, and what each command puts on its page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Annotated, Any

from typer import Context, Option

from .. import report
from ..backend import PANDAS, Device, Frame
from ..detection import Result, vertex_degrees
from ..ensemble.blocks import Blocks
from ..graph import Graph
from ..noise import likely_leaders
from ..report import counted
from ..sbm import SBMEnsemble
from ._noise_text import describe
from ._options import graph_lines

_ADVICE = {
    "clear": "The communities predict links hidden from them, and other runs repeat them.",
    "weak": "Rely on the vertices of high confidence and on the cores, not on the borders.",
    "none": "The communities do not predict links that were hidden from them better than chance.",
}


@dataclass(frozen=True)
class Contents:
    lines: Sequence[str]
    is_sound: bool
    pictures: Mapping[str, report.Picture]
    sections: Sequence[report.Section]


@dataclass(frozen=True)
class Report:
    context: Context
    wanted: Annotated[
        bool, Option("--report", help="Also write report.html: the verdict, pictures and tables.")
    ] = False

    def page(self, contents: Callable[..., Contents], graph: Graph, *found: Any) -> str | None:
        """Return the page of `contents(graph, *found)`, if one is wanted."""
        if not self.wanted:
            return None
        return report.page(
            **vars(contents(graph, *found)),
            input_lines=graph_lines(graph),
            command=["gpucommunity", *self.context.obj],
        )


def detect_contents(graph: Graph, result: Result) -> Contents:
    verdict, *details = takewhile(lambda line: line != graph_lines(graph)[0], result.describe())
    has_levels = len(result.levels) > 1
    kinds = ["network", "confidence", "stability"]
    kinds += ["levels"] * has_levels + ["flows"] * bool(len(result.flows))
    strength = PANDAS.adopt(result.degrees["strength"]).to_numpy()
    sections = [
        report.largest_groups(result.vertices, strength, scores=result.communities),
        report.least_certain(result.vertices),
    ]
    if has_levels:
        explanation = "From fine to coarse. Stability, up to 1, is how far independent runs agree."
        sections.append(report.Section("The levels", explanation, result.levels))
    if len(result.events):
        changes = result.events[result.events["event"] != "continued"]
        explanation = "The communities that were born, ended, merged, split or returned."
        sections.append(report.Section("Since the previous result", explanation, changes))
    return Contents(
        [verdict, _ADVICE[result.summary["verdict"]], *details],
        result.summary["verdict"] == "clear",
        {kind: partial(result.plot, kind) for kind in kinds},
        sections,
    )


def blocks_contents(
    graph: Graph, blocks: Blocks, ensemble: SBMEnsemble, lines: Sequence[str]
) -> Contents:
    judged = ensemble.confidence(blocks).rename(columns={"partition": "block"})
    found = counted(blocks.n_blocks, "building block", "building blocks")
    verdict = f"The plausible divisions of this network are assembled from {found}."
    strength = vertex_degrees(graph, ensemble._data.device)["strength"]
    of_blocks = ("network", "information", "coassignment")
    return Contents(
        [verdict, *lines],
        ensemble.diagnostics.converged,
        {kind: partial(blocks.plot, kind) for kind in of_blocks}
        | {kind: partial(ensemble.plot, kind) for kind in ("traces", "k")},
        [
            report.largest_groups(judged, strength, by="block"),
            report.least_certain(judged, by="block"),
        ],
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
    edges = graph._sketch(device)
    pictures: dict[str, report.Picture] = {
        "network": partial(report.plot_network, vertices, edges),
        "confidence": partial(report.plot_confidence, vertices),
        "monitor": partial(report.plot_monitor, tables["monitor"]),
    }
    if "rounds" in tables:
        pictures["rewiring"] = partial(report.plot_rewiring, tables["rounds"])
    leaders = likely_leaders(vertices, report.MOST_ROWS)
    sections = [
        report.largest_groups(vertices, vertex_degrees(graph, device)["strength"]),
        report.least_certain(vertices),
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
    return Contents([verdict, *takewhile(bool, describe(summary))], is_sound, pictures, sections)
