// The order of Louvain's steps: short sweeps up the levels, then moves again on the way down.
//
// Blocks cannot wait for each other, so a run is a list of steps, with a stage's end between any
// two that several blocks share. Each block works out the next step for itself, from the same
// facts.
#pragma once
#include "core/rounds.cuh"
#include "modularity/contraction.cuh"

namespace multilevel {

// Steps follow in this order unless `advance` says otherwise.
enum Step : i32 {
  NEXT_GRAPH,
  // Local moves. A level begins with START on the way up, and with PROJECT on the way down.
  START,
  ADD_VOLUMES,
  PROJECT,
  SCREEN,
  CHOOSE,
  MOVE,
  // Contraction.
  MARK_LABELS,
  COUNT_LABELS,
  NUMBER_GROUPS,
  MEASURE_BORDERS,
  LAY_OUT,
  LIST_BORDERS,
  SUM_HEAVY,
  SUM_ROWS,
  // Connected pieces, and their score.
  CLEAR_PIECES,
  PLANT_TREES,
  JOIN_TREES,
  COUNT_PIECES,
  NUMBER_PIECES,
  LABEL_PIECES,
  SCORE,
  DONE,
};

// See modularity/_native.py.
struct Effort {
  i64 sweeps_up;
  i64 sweeps_down;
  double tolerance;
  double least_gain;
};

struct Runs {
  const u64* keys;
  const double* resolution;
  const i32* start;
  i64 strengths_bound_links;
  i64 most_levels;
  i64 refined_levels;
  i64 arcs_a_graph;
  i64 most_work_unshared;
  Effort effort;
};

// What the blocks add up in one step, for all to read in the next.
struct Totals {
  i64 sums[4];
};

enum Total { AMOUNT = 0, SPILL_WORDS = contraction::SPILL_WORDS };

struct Level {
  Graph graph;
  i64 n_arcs;
  i32* community;  // while a coarser level is at work, each vertex's group in that
  const Level* finer;

  DEVICE i64 work() const { return n_arcs + 4 * i64(graph.n_vertices); }
};

// Memory for levels, whose sizes show only as they come. It may be asked for more than it has.
struct Arena {
  i64* words;
  i64 size;
  i64 used;

  template <class T>
  DEVICE T* take(i64 count) {
    const u64 address = reinterpret_cast<u64>(words) + 8 * used;
    used += (count * sizeof(T) + 7) / 8;
    return reinterpret_cast<T*>(address);
  }
};

// The level that is being built.
struct Coarse {
  i32 n_groups;
  i64 n_listed, n_arcs, n_heavy;
  Level* record;  // of the level below
  i64 *row_start, *strength, *census, *spill_start;
  i32* community;
  contraction::Rows rows;
};

// Where the blocks of a graph have got to. It starts as zeros.
struct Progress {
  Step step;
  bool has_run;
  bool is_descending, is_refining, keeps_all_active;
  i32 n_blocks, depth, sweep, round;
  i64 n_begun, graph, n_steps, n_sweeps, refined_levels, gain_of_sweep, gain_of_level;
  const i32* start;
  Level level;
  const i32* coarser_community;
  i32 n_labels;
  Coarse coarse;
  Arena arena;
  i64 *spill, spill_words;

  // Whether Leiden's refinement follows this level's moves.
  DEVICE bool refines() const { return !is_descending && depth < refined_levels; }
  DEVICE bool is_first_choice() const { return step == CHOOSE && sweep == 0 && round == 0; }
  DEVICE i64 most_sweeps(Effort effort) const {
    return is_refining ? 1 : is_descending ? effort.sweeps_down : effort.sweeps_up;
  }
};

DEVICE Graph coarse_graph(const Progress& at) {
  const Coarse& coarse = at.coarse;
  return {0,
          coarse.n_groups,
          at.level.graph.total,
          coarse.row_start,
          coarse.rows.row_length,
          coarse.strength,
          coarse.rows.neighbours,
          coarse.rows.weights,
          -1};
}

// How many blocks a level gets.
struct Sharing {
  i64 most_blocks;
  i64 most_work_unshared;

  DEVICE i64 blocks_for(const Level& level) const {
    if (level.work() <= most_work_unshared) return 1;
    const i64 n_slots = RoundOrder::n_slots(level.graph.n_vertices);
    return smaller(smaller(16 * level.work() / most_work_unshared, n_slots), most_blocks);
  }
};

DEVICE void begin_sweeps(Progress& at, Step step, const i32* start, Sharing sharing) {
  at.n_blocks = sharing.blocks_for(at.level);
  if (step == START) at.n_labels = at.level.graph.n_vertices;
  at.keeps_all_active = step == START && !start;
  at.step = step, at.start = start, at.sweep = at.round = at.gain_of_level = at.gain_of_sweep = 0;
}

DEVICE void descend(Progress& at, Sharing sharing) {
  at.is_descending = true, at.step = CLEAR_PIECES;
  if (at.depth == 0) return;
  at.coarser_community = at.level.community;
  at.level = *at.level.finer, --at.depth;
  begin_sweeps(at, PROJECT, nullptr, sharing);
}

DEVICE void end_sweeps(Progress& at, const Runs& runs, Sharing sharing) {
  if (at.is_descending || at.depth + 1 == runs.most_levels) return descend(at, sharing);
  at.step = MARK_LABELS;
  at.is_refining = at.refines() && !at.is_refining;
  if (at.is_refining) begin_sweeps(at, START, nullptr, sharing);
}

DEVICE bool is_worth_sweeping(const Progress& at, Effort effort) {
  return at.sweep < at.most_sweeps(effort) &&
         2 * double(at.gain_of_sweep) > effort.least_gain * at.level.graph.total &&
         (at.is_descending || double(at.gain_of_sweep) > effort.tolerance * at.gain_of_level);
}

// Sets the step that follows the one that has run and given these totals.
DEVICE void advance(Progress& at, const Totals& totals, const Runs& runs, const i32* bounds,
                    Sharing sharing) {
  const i64 amount = totals.sums[AMOUNT];
  const Step done = at.step;
  Coarse& coarse = at.coarse;
  at.step = Step(done + 1);
  switch (done) {
    case START:
    case PROJECT:
      at.spill_words = totals.sums[SPILL_WORDS];
      if (done == START && !at.start) at.step = CHOOSE;
      if (at.most_sweeps(runs.effort) == 0) end_sweeps(at, runs, sharing);
      break;
    case ADD_VOLUMES:
      at.step = SCREEN;
      break;
    case SCREEN:
      if (amount == 0) end_sweeps(at, runs, sharing);
      break;
    case MOVE:
      at.gain_of_sweep += amount, at.step = CHOOSE;
      if (++at.round < ROUNDS) break;
      at.gain_of_level += at.gain_of_sweep, ++at.sweep, ++at.n_sweeps;
      at.keeps_all_active &= at.gain_of_sweep > at.gain_of_level / 4;
      if (!is_worth_sweeping(at, runs.effort)) return end_sweeps(at, runs, sharing);
      at.round = at.gain_of_sweep = 0;
      break;
    case MARK_LABELS:
      coarse.n_arcs = amount;
      break;
    case COUNT_LABELS:
      coarse.n_groups = amount;
      if (amount < at.level.graph.n_vertices) break;
      if (!at.refines()) return descend(at, sharing);
      at.refined_levels = 0;  // as no parts formed, Louvain goes on from the communities
      begin_sweeps(at, START, bounds, sharing);
      break;
    case LAY_OUT:
      coarse.n_listed = totals.sums[contraction::LISTED];
      coarse.n_arcs = totals.sums[contraction::ARCS];
      coarse.n_heavy = totals.sums[contraction::HEAVY_GROUPS];
      at.spill_words = totals.sums[SPILL_WORDS];
      break;
    case LIST_BORDERS:
      if (coarse.n_heavy == 0) at.step = SUM_ROWS;
      break;
    case SUM_ROWS: {
      const i32* start = at.refines() ? coarse.community : nullptr;
      at.level = {coarse_graph(at), amount, coarse.community, coarse.record}, ++at.depth;
      begin_sweeps(at, START, start, sharing);
      break;
    }
    case SCORE:
      at.step = NEXT_GRAPH;
      break;
    default:
      break;
  }
}

// About the fewest steps after this one: the rest of its sweep, a sweep of each level on the way
// down, and the pieces. The host launches so many stages before it looks again.
DEVICE i64 fewest_steps_left(const Progress& at) {
  if (at.step >= CLEAR_PIECES) return DONE - at.step;
  const i64 of_sweep = at.step <= MOVE ? 2 * (ROUNDS - at.round) - (at.step == MOVE) : 0;
  return of_sweep + at.depth * 2 * ROUNDS + (DONE - CLEAR_PIECES);
}

// Gives the coming step its arrays. A spill lies past the arena's used words, as it soon goes.
// Returns 0, or the words that it needs if they do not fit.
DEVICE i64 take_room(Progress& at) {
  Arena arena = at.arena;
  Coarse& coarse = at.coarse;
  if (at.step == NUMBER_GROUPS) {
    const i64 n = coarse.n_groups;
    coarse.record = arena.take<Level>(1);
    coarse.row_start = arena.take<i64>(n), coarse.strength = arena.take<i64>(n);
    coarse.census = arena.take<i64>(n), coarse.spill_start = arena.take<i64>(n);
    coarse.rows.row_length = arena.take<i32>(n), coarse.community = arena.take<i32>(n);
  } else if (at.step == LIST_BORDERS) {
    coarse.rows.neighbours = arena.take<i32>(coarse.n_arcs);
    coarse.rows.weights = arena.take<float>(coarse.n_arcs);
  } else if (!at.is_first_choice()) {
    return 0;
  }
  at.spill = arena.take<i64>(0);
  const i64 n_arcs = smaller(coarse.n_arcs, i64(coarse.n_groups) * coarse.n_groups);
  if (at.step == NUMBER_GROUPS && arena.used > arena.size) {
    return arena.used - at.arena.used + n_arcs;  // the rows come next
  }
  const i64 end = arena.used + (at.step == NUMBER_GROUPS ? 0 : at.spill_words);
  if (end > arena.size) return end - at.arena.used;
  at.arena = arena;
  return 0;
}

}  // namespace multilevel
