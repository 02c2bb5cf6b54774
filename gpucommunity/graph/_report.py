"""What reading did to the input."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ..report import counted
from ..tables import listing


@dataclass(frozen=True)
class ReadReport:
    """A count of all that was merged or dropped on the way from rows to a graph.

    `rows` is the number of edges plus `merged_rows`, `zero_weight_rows`, `missing_id_rows` and
    `missing_weight_rows`. `dataclasses.asdict` gives a dictionary fit for JSON.
    """

    rows: int
    merged_rows: int = 0
    """Repeated or reversed rows, each summed into an earlier one."""
    zero_weight_rows: int = 0
    """They give no edge, but their vertices stay."""
    missing_id_rows: int = 0
    missing_weight_rows: int = 0
    dropped_vertices: int = 0
    """IDs found only in rows that were dropped for a missing value."""
    mirrored_entries: int = 0
    """The half of a symmetric matrix that repeats the other. Not counted in `rows`."""
    skipped_lines: int = 0
    """Titles and comments in a text file. Not counted in `rows`."""
    self_loops: int = 0
    isolated_vertices: int = 0
    ids_as_text: bool = False
    """Whether IDs of several types were all turned into text."""
    ids_like_gaps: list[str] = field(default_factory=list)
    """IDs such as "NA", which are vertices here but mean a missing value to some programs."""
    columns: dict[str, str] = field(default_factory=dict)
    """The column or attribute that gave each of `source`, `destination` and `weight`."""
    unused_columns: list[str] = field(default_factory=list)
    missing: Literal["error", "drop"] = field(default="error", compare=False)
    """The option of `read_graph`."""
    weighted: bool | None = None
    """Whether the rows had weights. None in a result of release 0.2."""
    undirected: bool = False
    """Whether the input says that its edges have no direction, as a symmetric matrix does."""
    sides: dict[str, int] = field(default_factory=dict)
    """Of a two-sided graph: the name of each side, and its number of vertices."""
    records: dict[str, Any] | None = None
    """Of `read_records`: its options, and how many values of each column were set aside.

    The values `set_aside` and those to `ignore` are under `private`, which is never saved, unless
    `keep_values` puts them beside the rest.
    """
    points: dict[str, Any] | None = None
    """Of `read_points`: its options, what it read, and how many rows repeat an earlier point."""

    def notes(self) -> list[str]:
        """Return a short phrase for each change to the input."""
        changes = [
            (self.merged_rows, "repeated or reversed row", "repeated or reversed rows", "summed"),
            (self.missing_id_rows, "row", "rows", "without an ID dropped"),
            (self.missing_weight_rows, "row", "rows", "without a weight dropped"),
            (self.dropped_vertices, "vertex", "vertices", "found only in dropped rows"),
            (self.zero_weight_rows, "row", "rows", "of weight 0 left out"),
            (self.mirrored_entries, "mirrored entry", "mirrored entries", "read once"),
            (self.skipped_lines, "title or comment line", "title or comment lines", "skipped"),
            (self.self_loops, "self-loop", "self-loops", "kept"),
            (self.isolated_vertices, "vertex", "vertices", "without an edge"),
        ]
        notes = [f"{counted(n, one, many)} {fate}" for n, one, many, fate in changes if n]
        if self.ids_as_text:
            notes.append("IDs of mixed types read as text")
        if self.ids_like_gaps:
            notes.append(f"read as IDs, not as gaps: {listing(self.ids_like_gaps)}")
        if self.columns.get("weight", "").isdecimal():
            notes.append(f"column {self.columns['weight']} read as the weight")
        if self.unused_columns:
            notes.append(f"columns not used: {listing(self.unused_columns)}")
        return notes


def are_distances(name: str) -> bool:
    """Whether a name is like `dist` or `pca_distances`, and not like `inverse_distance`."""
    return bool(re.search(r"(?i)^(?!.*(inv|weight)).*(distance|(?<![a-z])dists?(?![a-z]))", name))


def input_lines(summary: Mapping[str, Any], directed: bool = False) -> list[str]:
    """Return what was read and all that was done to it, from the keys of `Graph.summary`.

    `directed` says that the method used the rows' directions.
    """
    report = ReadReport(**summary["input"])
    vertices = counted(summary["n_vertices"], "vertex", "vertices")
    edges, rows = counted(summary["n_edges"], "edge", "edges"), counted(report.rows, "row", "rows")
    choices = _weight_choice(report)
    if report.records:
        choices = _record_choices(report.records | report.records.get("private", {}))
    elif report.points:
        choices = _point_choices(report.points)
    elif report.sides:
        sizes = (f"{size:,} of {listing([name])}" for name, size in report.sides.items())
        choices.append(f"two sides: {' and '.join(sizes)}")
    elif not (directed or report.undirected):
        choices.append("directions ignored")
    notes = [f"  {note}" for note in (*choices, *report.notes())]
    return [f"Read {vertices} and {edges} from {rows}.", *notes]


def _record_choices(records: Mapping[str, Any]) -> list[str]:
    lines = [f"each {listing([records['entity']])} linked by shared {listing(records['via'])}"]
    for column, count in records["n_set_aside"].items():
        rows = [row for row in records.get("set_aside", []) if row["column"] == column][:3]
        named = ", ".join(
            f"{listing([row['value']])} (held by {row['entities']:,})" for row in rows
        )
        named += f" and {count - len(rows):,} more" * (0 < len(rows) < count)
        line = f"{counted(count, 'value', 'values')} of {listing([column])} set aside"
        lines.append(f"{line}: {named}" if named else line)
    return lines


def _point_choices(points: Mapping[str, Any]) -> list[str]:
    how = f"each point linked to its {points['n_neighbors']:,} nearest"
    how += "" if points["is_exact"] else " (approximately)"
    source = points["source"]
    names = source["columns"] or [*filter(None, [source["use_rep"]])]
    if points["metric"] == "precomputed":
        lines = [f"{how}, by the given distances"]
    else:
        space = counted(points["n_columns"], "dimension", "dimensions")
        lines = [f"{how}, by {points['metric']} distance in {space}"]
        lines += [f"coordinates from {listing(names)}"] * bool(names)
    if points["n_repeated"]:
        repeated = counted(points["n_repeated"], "repeated point", "repeated points")
        lines.append(f"{repeated} tied to the first copy")
    return lines


def _weight_choice(report: ReadReport) -> list[str]:
    if name := report.columns.get("weight"):
        return [] if name.isdecimal() else [f"weights from {listing([name])}"]
    if report.weighted:
        return ["weights from the input's own values"]
    is_known = report.weighted is not None or "source" in report.columns
    return ["unweighted: each row counts 1"] if is_known else []
