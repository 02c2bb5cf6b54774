"""All the remaining levels in one launch, with a block a graph (kernels/modularity/levels.cu)."""

from dataclasses import replace
from typing import NamedTuple

from ..backend import Array, to_host
from ._batch import GraphBatch
from ._moves import MOST_ARCS_UNWATCHED, ROUNDS, Runs
from ._spill import spill_for_blocks

KEPT_LEVELS = 32
"""Any further levels are folded into the last of these."""
_USUAL_SWEEPS = 8
"""All of a graph's levels take about as long as this many sweeps of its first."""
_MOST_ARCS_OF_A_LONE_GRAPH = 2**17
"""Above this, the room for the worst case would be a lone graph's peak of memory."""


class _Workspace(NamedTuple):
    words: Array
    words_a_block: int
    most_vertices: int
    spill: Array


class _Outcome(NamedTuple):
    labels: Array  # by vertex: its group of the last level
    merges: Array  # by level and vertex of that level, if there is one graph
    n_kept: int
    n_groups: Array  # zero, and then by graph
    row_start: Array  # these three have each graph's last level at the place of its first
    row_length: Array
    strength: Array
    neighbours: Array
    weights: Array
    totals: Array  # arcs taken, groups, the most in a graph, arcs left; then each level's vertices


def suits_one_block(batch: GraphBatch) -> bool:
    """Whether no graph would be shared among blocks, or keep one block for long."""
    most = MOST_ARCS_UNWATCHED * batch.n_graphs
    if batch.n_graphs == 1:
        most = _MOST_ARCS_OF_A_LONE_GRAPH
    return batch.n_arcs <= most and batch.crews(stages=ROUNDS)[1].size == 1


def climb_levels(
    batch: GraphBatch, start: Array | None, runs: Runs, levels: range, finer_start: Array | None
) -> tuple[list[Array], GraphBatch]:
    """Return the merges and the last level. Those of several graphs come as one merge."""
    xp, device, n = batch.device.xp, batch.worker, batch.most_vertices
    is_lone, n_vertices = batch.n_graphs == 1, batch.n_vertices
    blocks = batch.crews_of_one(passes=_USUAL_SWEEPS)
    words, n_kept = _words_for(n), max(len(range(KEPT_LEVELS)[levels.start : levels.stop]), 1)
    workspace = _Workspace(
        xp.empty(blocks * words, xp.int64), words, n, spill_for_blocks(blocks, n, device)
    )
    outcome = _Outcome(
        labels=xp.empty(n_vertices, xp.int32),
        merges=xp.empty((n_kept, n), xp.int32) if is_lone else None,
        n_kept=n_kept,
        n_groups=xp.zeros(batch.n_graphs + 1, xp.int64),
        row_start=xp.empty(n_vertices, xp.int64),
        row_length=xp.empty(n_vertices, xp.int32),
        strength=xp.empty(n_vertices, xp.int64),
        neighbours=xp.empty(2 * batch.n_arcs, xp.int32),
        weights=xp.empty(2 * batch.n_arcs, xp.int64),
        totals=xp.zeros(4 + n_kept, xp.int64),
    )
    device.launch(
        "climb_levels",
        blocks,
        batch=batch,
        workspace=workspace,
        outcome=outcome,
        start=start,
        finer_start=finer_start,
        runs=runs,
        first_level=levels.start,
        end_level=levels.stop,
    )
    del workspace
    _, n_groups, most_groups, n_arcs, *sizes = to_host(outcome.totals).tolist()
    runs.tick()
    rows = {name: getattr(outcome, name) for name in ("row_start", "row_length", "strength")}
    last = replace(
        batch,
        vertex_start=outcome.n_groups if is_lone else outcome.n_groups.cumsum(),
        neighbours=outcome.neighbours,
        weights=outcome.weights,
        n_arcs=n_arcs,
        largest=most_groups,
        **{
            name: array[:n_groups] if is_lone else xp.empty(n_groups, array.dtype)
            for name, array in rows.items()
        },
    )
    if is_lone:
        return [outcome.merges[level, :size] for level, size in enumerate(sizes) if size], last
    device.launch("close_gaps", batch.crews_of_one(0.1), batch=batch, outcome=outcome, packed=last)
    return [outcome.labels], last


def _words_for(n_vertices: int) -> int:
    """Return a bound on what the kernel's `carve` takes: 95 bytes a vertex, and the log."""
    return 12 * n_vertices + 96
