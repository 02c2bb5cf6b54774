"""Reading onto a cluster: check each part, number the IDs, and send each arc to its row's shard."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import pairwise
from operator import attrgetter, getitem
from typing import Any, NamedTuple

import numpy as np

from ...backend import Array, count_true, select_device
from ...errors import EmptyInputError, InputError
from ...tables import Slice, fold, is_integer
from .._build import build_log, unite
from .._listed import with_vertices
from .._log import EdgeLog, _like_gaps
from .._merge import check_total, merge_rows
from .._report import ReadReport
from .._rows import check_size
from .._sides import refuse_fused_sides
from .._vertices import VertexIndex
from ..readers import ReadOptions
from ._graph import Arcs, ShardedGraph
from ._parts import Reader, parts_of
from ._tasks import Future, Tasks, current_client, shard_bounds

_COUNTS = "rows", "zero_weight_rows", "missing_id_rows", "missing_weight_rows", "skipped_lines"


class _Part(NamedTuple):
    """A part's complete rows, in the codes of its own IDs until all have been numbered."""

    source: Array
    destination: Array
    weight: Array | None


@dataclass(frozen=True)
class _Checked:
    rows: _Part
    index: VertexIndex
    index_with_dropped: VertexIndex
    report: ReadReport

    def __sizeof__(self) -> int:
        """Dask spills by this."""
        return sum(c.nbytes for c in self.rows if c is not None) + self.index.ids.nbytes


def read_sharded(data: Any, vertices: Any, options: ReadOptions) -> ShardedGraph:
    if options.directed:
        raise InputError(
            "a sharded graph keeps no directions; leave out directed=True (--directed)"
        )
    client = current_client()
    with Tasks.open(client, "Reading") as tasks:
        checked, report, callers = _check_parts(
            data, vertices, replace(options, device="cpu", in_parts=True), tasks
        )
        united, tree = _unite(_field("index", checked, tasks), tasks)
        index = tasks.result(united)
        check_size(vertices=len(index))
        if report.missing_id_rows or report.missing_weight_rows:
            named = _unite(_field("index_with_dropped", checked, tasks), tasks)[0]
            n_named = tasks.result(tasks.submit(len, named))
            report = replace(report, dropped_vertices=n_named - len(index))
        if len(index) == 0:
            raise EmptyInputError("the input has no complete row; check it, or list some vertices=")
        parts = tasks.map(_renumbered, checked, [*tree.codes_of_parts(tasks)])
        del checked, united, tree
        ask = partial(_ask, parts, tasks)
        if options.bipartite is None and options.like is None:
            refuse_fused_sides(index, report, ask)
        bounds = shard_bounds(ask(partial(_row_lengths, len(index)), np.add), tasks.n_workers)
        splits = tasks.map(partial(_split, bounds=bounds), parts)
        shards = [
            tasks.submit(_merge, pieces, *bounds[at : at + 2], len(index), on=at)
            for at, pieces in enumerate(tasks.shuffle(splits, len(bounds) - 1))
        ]
        del parts, ask, splits
        sizes = _Sizes(*zip(*tasks.gather(tasks.map(_measure, shards)), strict=True))
        strength = np.concatenate(sizes.strength)
        check_total(strength)
        n_edges = sum(sizes.n_arcs) // 2 + sum(sizes.n_loops)
        n_unused = report.zero_weight_rows + report.missing_id_rows + report.missing_weight_rows
        report = replace(
            report,
            merged_rows=report.rows - n_unused - n_edges,
            self_loops=sum(sizes.n_loops),
            isolated_vertices=count_true(strength == 0),
            ids_like_gaps=_like_gaps(index.ids),
            sides={name: count_true(index.side_of == at) for at, name in enumerate(index.sides)},
        )
        side_of = None if index.side_of is None else callers.beside(index.side_of)
        index = VertexIndex(callers.series(index.ids), callers, index.sides, side_of)
        tasks.keep(shards)
    weights = max(sizes.largest), float(strength.sum())
    return ShardedGraph(client, shards, index, n_edges, weights, report)


def _check_parts(
    data: Any, vertices: Any, options: ReadOptions, tasks: Tasks
) -> tuple[list[Future], ReadReport, Any]:
    from dask import delayed

    parts, read, callers = parts_of(data, options, tasks)
    check = partial(_check, read=read, options=options)
    checked = tasks.start([delayed(check)(*part) for part in parts])
    are_integers = tasks.gather(tasks.map(_has_integer_ids, checked))
    if False in are_integers:
        for at, (part, name) in enumerate(parts):
            if are_integers[at] and isinstance(part, Slice):
                parts[at] = replace(part, ids_are_text=True), name
                (checked[at],) = tasks.start([delayed(check)(*parts[at])])
    reports = tasks.gather(tasks.map(_report, checked))
    if vertices is not None:
        at = max(range(len(parts)), key=lambda at: reports[at].rows if reports[at] else -1)
        (checked[at],) = tasks.start([delayed(partial(check, vertices=vertices))(*parts[at])])
    checked = [part for part, report in zip(checked, reports, strict=True) if report]
    reports = [*filter(None, reports)]
    _refuse_unlike_columns(reports, options)
    report = replace(
        reports[0],
        **{name: sum(getattr(each, name) for each in reports) for name in _COUNTS},
        ids_as_text=any(each.ids_as_text for each in reports),
    )
    return checked, report, callers


def _refuse_unlike_columns(reports: list[ReadReport], options: ReadOptions) -> None:
    if len({"weight" in each.columns for each in reports}) > 1:
        raise InputError(
            "only some files have weights; add them, or pass weight=False (--unweighted)"
        )
    if len({(*map(fold, each.columns.values()),) for each in reports}) > 1:
        raise InputError("the files' headers differ; give them all the same one")
    is_open = "weight" not in reports[0].columns and all(name is None for name in options.names)
    if is_open and len({frozenset(map(fold, each.unused_columns)) for each in reports}) > 1:
        raise InputError(
            "some rows have columns that others lack, which may be weights; give them all the "
            "same columns, or pass weight=False (--unweighted)"
        )


def _check(
    part: Any, name: str, read: Reader, options: ReadOptions, vertices: Any = None
) -> _Checked | None:
    try:
        if (rows := read(part)) is None:
            return None
        return _complete(build_log(*with_vertices(rows, vertices), select_device("cpu"), options))
    except InputError as error:
        raise type(error)(f"in {name}, {error}") from None


def _complete(log: EdgeLog) -> _Checked:
    whole, report = log.complete()
    if whole.weight is not None:
        report = replace(report, zero_weight_rows=count_true(whole.weight == 0))
    rows = _Part(whole.source, whole.destination, whole.weight)
    return _Checked(rows, whole.index, log.index, report)


def _has_integer_ids(checked: _Checked | None) -> bool | None:
    return is_integer(checked.index.ids) if checked and len(checked.index) else None


def _report(checked: _Checked | None) -> ReadReport | None:
    return None if checked is None else checked.report


def _field(name: str, checked: list[Future], tasks: Tasks) -> list[Future]:
    return tasks.map(attrgetter(name), checked)


class _Union(NamedTuple):
    """A node of the tree in which the parts' IDs are united, two sets at a time."""

    halves: Sequence["_Union"] = ()
    codes: Future = None  # of each half's vertices

    def codes_of_parts(self, tasks: Tasks, above: Future = None) -> Iterator[Future]:
        if not self.halves:
            yield above
        for at, half in enumerate(self.halves):
            yield from half.codes_of_parts(tasks, tasks.submit(_compose, self.codes, at, above))


def _unite(indexes: list[Future], tasks: Tasks) -> tuple[Future, _Union]:
    if len(indexes) == 1:
        return indexes[0], _Union()
    middle = len(indexes) // 2
    pair, halves = zip(
        _unite(indexes[:middle], tasks), _unite(indexes[middle:], tasks), strict=True
    )
    codes, index = tasks.map(getitem, [tasks.submit(unite, *pair)] * 2, [0, 1])
    return index, _Union(halves, codes)


def _compose(codes: list[np.ndarray], half: int, above: np.ndarray | None) -> np.ndarray:
    return codes[half] if above is None else above[codes[half]]


def _renumbered(checked: _Checked, codes: np.ndarray | None) -> _Part:
    source, destination, weight = checked.rows
    return checked.rows if codes is None else _Part(codes[source], codes[destination], weight)


def _ask(
    parts: list[Future], tasks: Tasks, question: Callable[..., Any], combine: Callable[..., Any]
) -> Any:
    """Return `question(source, destination)` of all the parts, combined a few at a time."""
    answers = tasks.map(partial(_answer, question), parts)
    while len(answers) > 1:
        groups = [answers[at : at + 4] for at in range(0, len(answers), 4)]
        answers = tasks.map(partial(reduce, combine), groups)
    return tasks.result(answers[0])


def _answer(question: Callable[..., Any], part: _Part) -> Any:
    return question(part.source, part.destination)


def _row_lengths(n_vertices: int, source: np.ndarray, destination: np.ndarray) -> np.ndarray:
    return np.bincount(np.concatenate([source, destination]), minlength=n_vertices)


def _split(part: _Part, bounds: list[int]) -> list[_Part]:
    """Return each row as two arcs, or a loop as one, sorted by shard."""
    if part.weight is not None:
        part = _rows_at(part, part.weight > 0)
    back = _rows_at(part, part.source != part.destination)
    arcs = _joined([part, _Part(back.destination, back.source, back.weight)])
    shard = np.arange(len(bounds) - 1, dtype=np.uint16).repeat(np.diff(bounds))[arcs.source]
    order = shard.argsort(kind="stable")
    ends = np.bincount(shard, minlength=len(bounds) - 1).cumsum()
    return [_rows_at(arcs, order[start:stop]) for start, stop in pairwise([0, *ends])]


def _rows_at(part: _Part, rows: np.ndarray) -> _Part:
    return _Part(*(None if column is None else column[rows] for column in part))


def _joined(parts: list[_Part]) -> _Part:
    columns = zip(*parts, strict=True)
    return _Part(*(None if each[0] is None else np.concatenate(each) for each in columns))


def _merge(pieces: list[_Part], first: int, last: int, n_vertices: int) -> Arcs:
    return Arcs.of(merge_rows(*_joined(pieces), n_vertices), first, last)


class _Sizes(NamedTuple):
    n_arcs: Any
    n_loops: Any
    largest: Any
    strength: Any


def _measure(arcs: Arcs) -> _Sizes:
    """Sum row by row, which gives the same bits however the rows are shared out."""
    source, _, weight = arcs.as_list()
    strength = np.bincount(source - arcs.first, weight, len(arcs.row_length)).astype(np.float64)
    with np.errstate(over="ignore"):
        strength[arcs.loops.source - arcs.first] += 2 * arcs.loops.weight
    largest = max(arcs.weight.max(initial=0), arcs.loops.weight.max(initial=0))
    return _Sizes(len(source), len(arcs.loops.source), float(largest), strength)
