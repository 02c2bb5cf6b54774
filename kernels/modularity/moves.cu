// The local moves of a level that crews of any size may share: see moves.cuh.
#include "modularity/moves.cuh"

namespace louvain_moves {

// A `start` needs a second stage, for its volumes. `finer_start` is the `vertex_start` of the
// level below, if there is one.
KERNEL(begin_moves, GraphBatch batch, Crew crew, MoveState state, Runs runs, const i32* start,
       const i64* finer_start, i64 first_stage) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const Round round = part_in(graph, g, batch.n_graphs, crew, state, runs, g);
    if (first_stage + stage_index() == 0) {
      begin(round, start ? start + graph.origin : nullptr, batch.has_shrunk(g, finer_start));
    } else {
      add_volumes(graph, crew, round.community, round.volume);
    }
  }
}

// Runs `n_steps` steps a stage, on the graphs in `running` or else on all. The arcs read are logged
// only if `is_watched`, since all blocks add them to one word.
KERNEL(move_vertices, GraphBatch batch, Crew crew, MoveState state, const i32* running,
       i64 n_running, Spill spill, Runs runs, i64 level, i64 is_watched, i64 first_step,
       i64 first_stage, i64 n_steps) {
  const i64 step = first_stage + stage_index();
  Tallies tallies(spill);
  BLOCK_SHARED Round round;  // a copy for each lane would take half of a GPU's registers
  for (i64 place : crew.graphs(n_running)) {
    const i64 g = running ? running[place] : place;
    Block::sync();
    if (Block::leads()) round = part_in(batch[g], g, batch.n_graphs, crew, state, runs, g);
    Block::sync();
    if (round.seats.size() == 0) continue;
    take_steps(round, {step, step + n_steps}, first_step, level, tallies,
               is_watched ? state.log + batch.n_graphs : nullptr);
  }
}

// In two stages. `first_group` starts above any group.
KERNEL(hand_down_communities, GraphBatch batch, Crew crew, const i32* community, const i32* group,
       const i64* group_start, i32* first_group, i32* next_start, i64 first_stage) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const i64 origin = batch.vertex_start[g];
    const Span vertices = crew.part(batch[g].n_vertices);
    if (first_stage + stage_index() == 0) {
      find_first_groups(vertices, community + origin, group + origin, first_group + origin);
    } else {
      hand_down(vertices, community + origin, group + origin, first_group + origin, group_start[g],
                next_start);
    }
  }
}

}  // namespace louvain_moves
