// One block takes a graph through all its remaining levels: the loop of modularity/_native.py,
// without its launches and waits, for graphs that are too small or too many to share.
#include "modularity/components.cuh"
#include "modularity/contraction.cuh"
#include "modularity/moves.cuh"

namespace levels {

using namespace louvain_moves;
using contraction::Borders;
using contraction::Groups;

// See modularity/_levels.py.
struct Workspace {
  i64* words;
  i64 words_a_block;
  i64 most_vertices;
  i64* spill;
};

struct Outcome {
  i32* labels;
  i32* merges;
  i64 n_kept;
  i64* n_groups;
  i64* row_start;
  i32* row_length;
  i64* strength;
  i32* neighbours;
  i64* weights;
  i64* totals;
};

enum Total { ARCS_TAKEN, GROUPS, MOST_GROUPS, ARCS_LEFT, LEVEL_SIZES };

// A block's arrays, with room for the largest graph.
struct Arrays {
  MoveState state;
  i32 *start, *bounds, *parent, *rank, *group, *leaving, *place;
  Borders borders;
  i64* totals;
  // The level being read and the level being built take turns at these.
  i64 *row_start[2], *strength[2];
  i32* row_length[2];
};

class Carver {
 public:
  DEVICE explicit Carver(i64* words) : words(words) {}

  template <class T>
  DEVICE void operator()(T*& array, i64 count) {
    array = reinterpret_cast<T*>(words);
    words += (count * sizeof(T) + 7) / 8;
  }

 private:
  i64* words;
};

// This must fit `_words_for` in modularity/_levels.py.
DEVICE void carve(Arrays& arrays, i64* words, i64 n) {
  Carver take(words);
  MoveState& state = arrays.state;
  const i64 seats = Seating::seats(n);
  take(state.community, n), take(state.volume, n), take(state.unsettled, n);
  take(state.patience, n), take(state.bids, 4 * seats),
      take(state.lists, LIST_WORDS_A_SEAT * seats);
  take(state.log, 2 * (MOST_SWEEPS + 1));
  take(arrays.parent, n), take(arrays.rank, n), take(arrays.group, n), take(arrays.leaving, n);
  take(arrays.start, n), take(arrays.bounds, n), take(arrays.totals, 4);
  take(arrays.borders.start, n);
  for (int turn = 0; turn < 2; ++turn) {
    take(arrays.row_start[turn], n), take(arrays.strength[turn], n);
    take(arrays.row_length[turn], n);
  }
  // These are done with by the time that the borders are measured.
  arrays.borders.census = state.volume;
  arrays.borders.vertices = arrays.parent;
  arrays.place = arrays.rank;
  arrays.borders.most_for_a_block = i64(1) << 62;
}

// Sets `arrays.group`, numbered in order of first vertex, and returns the count of groups.
DEVICE i32 find_groups(const Graph& graph, const Arrays& arrays) {
  const Span all{0, graph.n_vertices}, run = all.part(Block::lane(), Block::size);
  for (i64 vertex : Lane::items(all)) arrays.parent[vertex] = vertex, arrays.rank[vertex] = 1;
  Block::sync();
  components::unite_rows(graph, all, arrays.state.community, arrays.parent, arrays.rank,
                         arrays.leaving);
  Block::sync();
  BLOCK_SHARED i32 roots[Block::size];
  i32 own = 0, earlier = 0;
  for (i64 vertex = run.first; vertex < run.last; ++vertex) own += arrays.rank[vertex];
  roots[Block::lane()] = own;
  Block::sync();
  for (int lane = 0; lane < Block::lane(); ++lane) earlier += roots[lane];
  for (i64 vertex = run.first; vertex < run.last; ++vertex) {
    earlier += arrays.rank[vertex];
    arrays.rank[vertex] = earlier - 1;
  }
  Block::sync();
  for (i64 vertex : Lane::items(all)) {
    arrays.group[vertex] = arrays.rank[components::find_root(arrays.parent, vertex)];
  }
  Block::sync();
  return arrays.rank[graph.n_vertices - 1] + 1;
}

DEVICE void start_from_bounds(const Graph& graph, const Arrays& arrays) {
  const Span all{0, graph.n_vertices};
  i32* first_group = arrays.parent;
  for (i64 vertex : Lane::items(all)) first_group[vertex] = graph.n_vertices;
  Block::sync();
  find_first_groups(all, arrays.bounds, arrays.group, first_group);
  Block::sync();
  hand_down(all, arrays.bounds, arrays.group, first_group, 0, arrays.start);
  Block::sync();
}

// Two stretches of the outcome's arcs, which the levels take turns at. The first level to be
// built reserves them, as none after it can need more.
struct Stretches {
  i64 first;
  i64 length;
};

DEVICE Graph contracted(const Graph& below, i32 n_groups, int n_built, const Arrays& arrays,
                        Stretches& room, const Outcome& outcome, Tallies& tallies) {
  const Groups groups{arrays.group, arrays.leaving};
  const Borders& borders = arrays.borders;
  const int turn = n_built % 2;
  i64 *row_start = arrays.row_start[turn], *strength = arrays.strength[turn];
  i32* row_length = arrays.row_length[turn];
  const Span all{0, n_groups};
  for (i64 row : Lane::items(all)) borders.census[row] = strength[row] = row_length[row] = 0;
  for (i64 total : Block::share(4)) arrays.totals[total] = 0;
  Block::sync();
  contraction::take_census(Crew{1}, groups, borders, below.strength, below.n_vertices, arrays.place,
                           strength);
  Block::sync();
  contraction::lay_out(all, borders, n_groups, borders.most_for_a_block, row_start, nullptr,
                       arrays.totals);
  Block::sync();
  contraction::list_vertices({0, below.n_vertices}, groups, borders, arrays.place);
  if (n_built == 0 && Block::leads()) {
    room.length = arrays.totals[contraction::ARCS];
    room.first = atomic_add(outcome.totals + ARCS_TAKEN, 2 * room.length);
  }
  Block::sync();
  const i64 first_arc = room.first + turn * room.length;
  const contraction::Rows rows{row_length, outcome.neighbours + first_arc,
                               outcome.weights + first_arc};
  const Graph graph{0,          n_groups, below.total,     row_start,
                    row_length, strength, rows.neighbours, rows.weights};
  contraction::sum_into(rows, graph, all, below, groups, borders,
                        arrays.totals[contraction::LISTED], Spill{}, tallies);
  Block::sync();
  return graph;
}

// Stores a level's groups, or folds them into the labels of the levels below.
DEVICE void record(i32* labels, i64 count, const i32* group, bool folds) {
  for (i64 own : Block::share(count)) labels[own] = group[folds ? labels[own] : own];
}

// Leaves a graph's last level where its first one's vertices lie in the batch.
DEVICE void publish(const Graph& graph, i64 g, i64 origin, const Outcome& outcome) {
  i64 arcs = 0;
  for (i64 row : Block::share(graph.n_vertices)) {
    outcome.row_start[origin + row] = graph.neighbours - outcome.neighbours + graph.row_start[row];
    outcome.row_length[origin + row] = graph.row_length[row];
    outcome.strength[origin + row] = graph.strength[row];
    arcs += graph.row_length[row];
  }
  add_to_log(outcome.totals + ARCS_LEFT, arcs);
  if (!Block::leads()) return;
  outcome.n_groups[g + 1] = graph.n_vertices;
  atomic_add(outcome.totals + GROUPS, i64(graph.n_vertices));
  atomic_max(outcome.totals + MOST_GROUPS, i64(graph.n_vertices));
}

// `start` and `finer_start` may be null, as for `begin_moves`.
KERNEL(climb_levels, GraphBatch batch, Workspace workspace, Outcome outcome, const i32* start,
       const i64* finer_start, Runs runs, i64 first_level, i64 end_level) {
  BLOCK_SHARED Arrays arrays;
  BLOCK_SHARED Round round;
  BLOCK_SHARED Graph graph;
  BLOCK_SHARED Stretches room;
  const i64 n = workspace.most_vertices;
  Tallies tallies(
      {workspace.spill ? workspace.spill + block_index() * Spill::words_for(n) : nullptr});
  if (Block::leads()) carve(arrays, workspace.words + block_index() * workspace.words_a_block, n);
  for (i64 g : Crew{1}.graphs(batch.n_graphs)) {
    const i64 origin = batch.vertex_start[g], n_first = batch.vertex_start[g + 1] - origin;
    i64 n_last_kept = 0;
    const i32* level_start = start ? start + origin : nullptr;
    Block::sync();
    if (Block::leads()) graph = batch[g], graph.origin = 0;
    for (int built = 0; built < end_level - first_level; ++built) {
      const bool refines = first_level + built < runs.n_refined;
      for (int refining = 0; refining <= refines; ++refining) {
        Block::sync();
        if (Block::leads()) {
          MoveState state = arrays.state;
          state.bounds = refining ? arrays.bounds : nullptr;
          if (refines && !refining) state.community = arrays.bounds;
          round = part_in(graph, 0, 1, Crew{1}, state, runs, g);
        }
        Block::sync();
        const i32* given = refining ? nullptr : level_start;
        begin(round, given, batch.has_shrunk(g, finer_start));
        Block::sync();
        if (given) add_volumes(graph, Crew{1}, given, round.volume);
        Block::sync();
        const Span steps{-1, (refining ? 1 : MOST_SWEEPS) * STEPS_PER_SWEEP};
        take_steps(round, steps, -1, first_level + built, tallies, nullptr);
      }
      const i32 n_groups = find_groups(graph, arrays);
      const bool merged = n_groups < graph.n_vertices;
      if (!merged && built > 0) break;
      record(outcome.labels + origin, n_first, arrays.group, built > 0);
      if (outcome.merges) {
        const i64 kept = smaller(i64(built), outcome.n_kept - 1);
        if (kept == built) n_last_kept = graph.n_vertices;
        record(outcome.merges + kept * n, n_last_kept, arrays.group, built > kept);
        if (Block::leads()) outcome.totals[LEVEL_SIZES + kept] = n_last_kept;
      }
      if (refines) start_from_bounds(graph, arrays);
      level_start = refines ? arrays.start : nullptr;
      const Graph coarse = contracted(graph, n_groups, built, arrays, room, outcome, tallies);
      if (Block::leads()) graph = coarse;
      if (!merged) break;
    }
    Block::sync();
    publish(graph, g, origin, outcome);
  }
}

// The rows of a batch's last level, end to end.
struct Packed {
  const i64* vertex_start;
  i64* row_start;
  i32* row_length;
  i64* strength;
};

// Also numbers the labels through the whole batch.
KERNEL(close_gaps, GraphBatch batch, Outcome outcome, Packed packed) {
  for (i64 g : Crew{1}.graphs(batch.n_graphs)) {
    const i64 origin = batch.vertex_start[g], first = packed.vertex_start[g];
    for (i64 vertex : Block::share(origin, batch.vertex_start[g + 1])) {
      outcome.labels[vertex] += first;
    }
    for (i64 row : Block::share(packed.vertex_start[g + 1] - first)) {
      packed.row_start[first + row] = outcome.row_start[origin + row];
      packed.row_length[first + row] = outcome.row_length[origin + row];
      packed.strength[first + row] = outcome.strength[origin + row];
    }
  }
}

}  // namespace levels
