"""The options that commands share. A command takes a group by naming it as a parameter's type."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal

from typer import Argument, Option

from ..backend import Client, DeviceName, Frame, Search, connect, select_device
from ..errors import InputError
from ..graph import (
    POINT_OPTIONS,
    RECORD_OPTIONS,
    Graph,
    ReadReport,
    datasets,
    input_lines,
    read_graph,
    read_points,
    read_records,
    read_vertex_table,
)
from ..graph.points import Metric
from ..graph.records import read_entity_table
from ..storage import Basis, PathLike, check_destination, save_folder, to_json, without_secrets
from ..tables import may_name_ids
from ._terminal import say

AsJson = Annotated[bool, Option("--json", help="Print the summary as JSON.")]

# The command noise has a --search of its own.
_POINT_FLAGS = {name: name for name in POINT_OPTIONS} | {"search": "neighbor_search"}
_EDGE_OPTIONS = "source", "destination", "weight", "unweighted", "vertices", "directed", "bipartite"


def optional(metavar: str, help: str, *names: str) -> Any:
    """Declare an option whose default is None."""
    return Option(*names, metavar=metavar, help=help, show_default=False)


@contextmanager
def beside_the_input(option: str) -> Iterator[None]:
    """Say which file an error is of, and take back any advice that would only change the input."""
    try:
        yield
    except InputError as error:
        flag = re.search(r"--(separator|header|skip-lines|comment)", str(error))
        note = f". But here {flag[0]} is for the graph's file, so mend this one" if flag else ""
        raise InputError(f"in {option}, {error}{note}") from None


@dataclass(frozen=True, kw_only=True)
class Text:
    """How to read a text file."""

    separator: Annotated[
        str | None, optional("CHAR", r"Between fields: '\t' for a tab, ' ' for any white space.")
    ] = None
    decimal: Annotated[str | None, optional("CHAR", "The decimal mark.")] = None
    header: Annotated[
        bool | None, Option(help="Whether a row names the columns.", show_default=False)
    ] = None
    skip_lines: Annotated[int | None, optional("N", "The number of lines above the table.")] = None
    comment: Annotated[str | None, optional("TEXT", "What starts a comment line.")] = None
    encoding: Annotated[str, Option(metavar="NAME", help="Of a text file.")] = "utf-8"

    @property
    def keywords(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Text)}


@dataclass(frozen=True)
class Input(Text):
    """Where the graph comes from, and how to read it."""

    file: Annotated[
        str | None,
        Argument(metavar="FILE", help="A file, folder, URL or pattern: edges, records or points."),
    ] = None
    example: Annotated[
        str | None,
        optional("NAME", f"In place of FILE: {', '.join(datasets.EXAMPLES)}.", "--example"),
    ] = None
    source: Annotated[str | None, optional("COLUMN", "The column of one end.")] = None
    destination: Annotated[str | None, optional("COLUMN", "The column of the other end.")] = None
    weight: Annotated[str | None, optional("COLUMN", "The column of the weights.")] = None
    unweighted: Annotated[bool, Option("--unweighted", help="Give every row weight 1.")] = False
    entity: Annotated[
        str | None, optional("COLUMN", "Of records: the IDs to link by the values that they share.")
    ] = None
    via: Annotated[
        list[str] | None, optional("COLUMNS", "The columns of those values, such as card,device.")
    ] = None
    max_shared: Annotated[
        list[str] | None,
        optional("[COLUMN=]N", "Set aside just the values that more hold.  [default: auto]"),
    ] = None
    ignore: Annotated[list[str] | None, optional("[COLUMN=]VALUE", "Set this aside too.")] = None
    keep_values: Annotated[
        bool | None,
        Option(help="Let the folder and report hold shared values.", show_default=False),
    ] = None
    points: Annotated[
        bool, Option("--points", help="Each row is a point, to link to its nearest others.")
    ] = False
    n_neighbors: Annotated[int | None, optional("N", "How many others.  [default: 10]")] = None
    metric: Annotated[
        Metric | None,
        Option(help="precomputed takes distances.  [default: euclidean]", show_default=False),
    ] = None
    neighbor_search: Annotated[
        Search | None, Option(help="auto is exact but for many points.", show_default=False)
    ] = None
    columns: Annotated[
        list[str] | None,
        optional("COLUMNS", "The points' coordinates.  [default: all but the IDs]", "--columns"),
    ] = None
    id_column: Annotated[str | None, optional("COLUMN", "The points' IDs.")] = None
    vertices: Annotated[
        str | None, optional("FILE", "IDs to include even if no row names them, one a line.")
    ] = None
    directed: Annotated[
        bool, Option("--directed", help="Keep directions, for noise and the block model.")
    ] = False
    bipartite: Annotated[
        bool | None,
        Option(help="Whether the two columns are different kinds of thing.", show_default=False),
    ] = None
    missing: Annotated[
        Literal["error", "drop"] | None,
        Option(help="For a row that lacks an ID or weight.  [default: error]", show_default=False),
    ] = None

    @property
    def paths(self) -> list[PathLike]:
        return [path for path in (self.file, self.vertices) if path is not None]

    def read(self, device: DeviceName, like: ReadReport | None = None) -> Graph:
        if bool(self.file) == (self.example is not None):
            raise InputError("give either a FILE or --example NAME, such as --example lesmis")
        if self.example is not None:
            self.options()
            if self != Input(example=self.example, unweighted=self.unweighted):
                raise InputError("an --example takes no reading option but --unweighted; drop it")
            return datasets.example(self.example, weighted=not self.unweighted)
        if self.points or (like and like.points):
            return read_points(self.file, **self._point_options(), like=like, device=device)
        options = self.options(like)
        read: Callable[..., Graph] = read_records if "entity" in options else read_graph
        return read(self.file, **options, device=device)

    def options(self, like: ReadReport | None = None) -> dict[str, Any]:
        """Return the keywords of `read_graph` or `read_records`, other than the device."""
        if self.unweighted and self.weight is not None:
            raise InputError("--weight and --unweighted contradict each other; drop one")
        if self.points:
            raise InputError("--points needs a FILE, and a command other than track")
        self._refuse(_POINT_FLAGS.values(), "is for points; add --points, or drop it")
        own = {"file", "example", "unweighted", "points", *RECORD_OPTIONS, *_POINT_FLAGS.values()}
        options = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in own} | {
            "weight": False if self.unweighted else self.weight,
            "vertices": self._listed_vertices(),
            "missing": self.missing or (like.missing if like else "error"),
            "like": like,
        }
        if not (like and like.records) and all(getattr(self, n) is None for n in RECORD_OPTIONS):
            return options
        self._refuse(_EDGE_OPTIONS, "is for edges, and these are records; drop it")
        kept = {name: value for name, value in options.items() if name not in _EDGE_OPTIONS}
        return kept | self._record_options(like)

    def _refuse(self, names: Iterable[str], why: str) -> None:
        for name in names:
            if getattr(self, name) != getattr(Input, name):
                raise InputError(f"--{name.replace('_', '-')} {why}")

    def _point_options(self) -> dict[str, Any]:
        self._refuse((*_EDGE_OPTIONS, *RECORD_OPTIONS, "missing"), "is not for points; drop it")
        options = {name: getattr(self, flag) for name, flag in _POINT_FLAGS.items()}
        return options | self.keywords | {"columns": _names(self.columns)}

    def attributes(
        self, path: str, categories: list[str], like: ReadReport | None, vertex: str | None = None
    ) -> Frame:
        """Read a table of the vertices, without the values of records unless they may be saved."""
        given = {"entity": self.entity, "via": _names(self.via), "keep_values": self.keep_values}
        records = {"via": [], "keep_values": False, **((like and like.records) or {})}
        records |= {name: value for name, value in given.items() if value is not None}
        options: dict[str, Any] = {"encoding": self.encoding, "decimal": self.decimal}
        with nullcontext() if path == self.file else beside_the_input("--attributes"):
            return read_entity_table(
                path,
                records if "entity" in records else None,
                vertex=vertex,
                categories=categories,
                to_save=True,
                **(self.keywords if path == self.file else options),
            )

    def _record_options(self, like: ReadReport | None) -> dict[str, Any]:
        known = _names(self.via) or (like.records["via"] if like and like.records else [])
        limits = self.max_shared and {
            column: int(most[-1]) if most[-1].isdecimal() else most[-1]
            for column, most in _by_column(self.max_shared, known).items()
        }
        return {
            "entity": self.entity,
            "via": _names(self.via),
            "max_shared": limits,
            "ignore": self.ignore and _by_column(self.ignore, known),
            "keep_values": self.keep_values,
        }

    def _listed_vertices(self) -> Any:
        if self.vertices is None:
            return None
        with beside_the_input("--vertices"):
            table = read_vertex_table(self.vertices, encoding=self.encoding)
        is_named = may_name_ids(table.attrs["column"]) and not table.attrs["rivals"]
        if not (is_named or {*table} <= {"vertex", "side"}):
            raise InputError(
                f"--vertices has lines of {table.shape[1]} fields; call the column of IDs vertex, "
                "or give one ID a line, in double quotes if it holds a comma"
            )
        return table if "side" in table else table["vertex"]


def _names(lists: list[str] | None) -> list[str] | None:
    return lists and [name.strip() for names in csv.reader(lists) for name in names]


def _by_column(words: list[str], columns: list[str]) -> dict[str, list[str]]:
    """Sort out words that are for one column, as COLUMN=TEXT, and those that are for all."""
    named = {column: f"{column}=" for column in columns}
    for_all = [word for word in words if not word.startswith((*named.values(),))]
    texts = {
        column: for_all + [word.removeprefix(start) for word in words if word.startswith(start)]
        for column, start in named.items()
    }
    return {column: each for column, each in texts.items() if each}


@dataclass(frozen=True)
class Compute:
    """The keywords that every computing call takes."""

    device: Annotated[DeviceName, Option(help="auto is the GPU, but for small work.")] = "auto"
    random_state: Annotated[
        int, Option("--random-state", "--seed", metavar="N", help="One seed, one answer.")
    ] = 0
    progress: Annotated[
        bool | None, Option(help="On standard error.  [default: on a terminal]", show_default=False)
    ] = None

    @property
    def keywords(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(Compute)}


@dataclass(frozen=True)
class Spread(Compute):
    """Those of a call that also takes a Dask client."""

    scheduler: Annotated[
        str | None, optional("ADDRESS", "Of a Dask cluster that shares the work.")
    ] = None

    @contextmanager
    def open(self, data: Input, like: ReadReport | None = None) -> Iterator[tuple[Graph, Client]]:
        """Yield the graph and the client. A bad address is refused before the graph is read."""
        with connect(self.scheduler) as client:
            here = self.device if client is None else select_device(self.device, client).name
            yield data.read(here, like), client


@dataclass(frozen=True)
class Output:
    """Where the tables and the summary go."""

    folder: Annotated[
        str | None, optional("DIR", "A folder or URL to save the tables in.", "-o", "--output")
    ] = None
    format: Annotated[
        Literal["parquet", "csv"], Option(help="csv adds copies for spreadsheets.")
    ] = "parquet"
    as_json: AsJson = False

    @property
    def csv(self) -> bool:
        return self.format == "csv"

    def check(
        self,
        tables: Iterable[str],
        inputs: Iterable[PathLike],
        report: bool = False,
        kind: str | None = None,
    ) -> None:
        """Refuse an unusable folder. Call this before the work."""
        if self.folder is not None:
            check_destination(
                self.folder, tables, kind=kind, csv=self.csv, report=report, inputs=inputs
            )
        elif self.csv or report:
            option = "--report" if report else "--format csv"
            raise InputError(f"{option} has nowhere to write; add -o DIR")

    def save(
        self,
        kind: str,
        tables: Mapping[str, Frame],
        summary: Mapping[str, Any],
        report: str | None = None,
        basis: Basis | None = None,
        overwrite: bool = False,
    ) -> None:
        if self.folder is not None:
            save_folder(
                self.folder,
                kind,
                tables,
                summary,
                csv=self.csv,
                report=report,
                basis=basis,
                overwrite=overwrite,
            )

    def show(self, summary: Mapping[str, Any], lines: Iterable[str]) -> None:
        """Print the summary for a machine, or the lines for a person."""
        if self.as_json:
            say(to_json(summary).splitlines())
        elif self.folder is None:
            say([*lines, "Add -o DIR to save the tables."])
        else:
            say([*lines, f"Saved in {without_secrets(self.folder)}"])


def graph_lines(graph: Graph) -> list[str]:
    """Return the graph's size, and all that was done to the input."""
    return input_lines(graph.summary())
