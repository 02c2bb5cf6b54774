"""A history's summary in plain sentences."""

from typing import Any

from ..graph import input_lines, listing
from ..report import counted
from ._windows import Windows

_VERDICTS = {"none": "no better than chance"}
_LEFT_OUT = {
    "incomplete_rows": "without an ID, weight or time dropped",
    "early_rows": "before the start left out",
    "repeated_rows": "that the history already had skipped",
    "late_rows": "in closed windows dropped",
}


def findings(summary: dict[str, Any]) -> list[str]:
    windows, verdicts = Windows.from_summary(summary), summary["verdicts"]
    rewound = []
    if (start := summary["rewound_to"]) is not None:
        rewound = [f"Rewound: pass the rows from {windows.clock.text(start)} on to go on."]
    if summary["n_windows"] == 0:
        return ["The history has no window.", *rewound]
    found = counted(summary["n_communities"], "community", "communities")
    spans = f"{counted(summary['n_windows'], 'window', 'windows')} of {windows.window}"
    if windows.step != windows.window:
        spans += f", one every {windows.step},"
    structure = ", ".join(f"{n:,} {_VERDICTS.get(name, name)}" for name, n in verdicts.items() if n)
    lines = [
        f"Followed {found} through {spans} from {windows.clock.text(windows.origin)}.",
        f"Structure, by window: {structure}.",
    ]
    if shared := summary["shared_vertices"]:
        kept = summary["kept_number"] / shared
        lines.append(f"From one window to the next, {kept:.0%} of the vertices kept their number.")
    if events := ", ".join(f"{n:,} {event}" for event, n in summary["events"].items() if n):
        lines.append(f"Communities: {events}.")
    if rewound:
        return lines + rewound
    last = windows.clock.text(summary["last_time"])
    return [*lines, f"The rows end at {last}, and later ones may change the last window."]


def input_notes(summary: dict[str, Any]) -> list[str]:
    """Return what the last run read, and then each thing that it did to the rows."""
    uses_arcs = summary["directed"] and summary["options"]["method"] == "sbm"
    _, *reading = input_lines(summary | {"n_vertices": 0, "n_edges": 0}, uses_arcs)
    left_out = [
        f"  {counted(count, 'row', 'rows')} {_LEFT_OUT[name]}"
        for name, count in summary["left_out"].items()
        if count
    ]
    clock = Windows.from_summary(summary).clock
    return [
        f"Read {counted(summary['input']['rows'], 'row', 'rows')}.",
        f"  times from {listing([str(summary['time'])])}, {clock.describe()}",
        *reading,
        *left_out,
    ]
