// Takes each graph of a batch through the steps of schedule.cuh.
#include "modularity/components.cuh"
#include "modularity/moves.cuh"
#include "modularity/schedule.cuh"

namespace multilevel {

using contraction::Borders;
using contraction::Groups;
using moves::Sweep;

// A lone block ends its stage after about this much work, so that Ctrl-C gets a turn.
constexpr i64 MOST_WORK_A_STAGE = 1 << 28;

// See modularity/_workspace.py.
struct Workspace {
  i64 most_vertices;
  i64 words_a_crew;
  i64* words;
  i64* records;
  i64* arena;
  i64 arena_words;
  i64* status;
};

enum Status { CREWS_DONE, WORDS_WANTED };

struct Outcome {
  i32* labels;
  i64* n_groups;
  i64* between;
  i64* expected;
};

// What lasts from stage to stage. One stage's copy is read while the next one's is written.
struct Record {
  Progress progress[2];
  Totals totals[3];
};

static_assert(sizeof(Record) <= 8 * 128, "see _RECORD_WORDS in modularity/_workspace.py");

struct BlockRecord {
  moves::Counts counts;
  i32 n_flagged;
  i64 spill_start, spill_words;
};

// A crew's arrays, with room for the largest graph. Those in a union take turns at one memory.
struct Arrays {
  BlockRecord* blocks;
  moves::Inflow* inflows;
  i32 *lists, *leaving, *rank;
  i64* stray_volume;  // lies over the first three of those
  bool* is_active;
  // clang-format off
  union { i64 *volume, *border_start; };
  union { i32 *contested_target, *place, *parent; };
  union { i32 *border, *first_vertex; };
  // clang-format on
  i32 *bounds, *first_group;  // for Leiden
};

constexpr int LIST_WORDS_A_SLOT = 5;  // an active vertex, a move, and a place among those

// This must fit `_words_for` in modularity/_workspace.py.
DEVICE Arrays carve(Arena from, i64 n, i64 n_blocks, bool refines) {
  Arrays arrays{};
  arrays.blocks = from.take<BlockRecord>(n_blocks);
  arrays.stray_volume = from.take<i64>(0);
  arrays.inflows = from.take<moves::Inflow>(2 * (moves::Inflow::index(n) + 1));
  arrays.lists = from.take<i32>(LIST_WORDS_A_SLOT * Seating::seats(n));
  arrays.leaving = from.take<i32>(n), arrays.rank = from.take<i32>(n);
  arrays.is_active = from.take<bool>(n), arrays.volume = from.take<i64>(n);
  arrays.place = from.take<i32>(n), arrays.border = from.take<i32>(n);
  if (refines) arrays.bounds = from.take<i32>(n), arrays.first_group = from.take<i32>(n);
  return arrays;
}

// One block's part in the coming step.
struct Job {
  Progress at;
  Arrays arrays;
  Sweep sweep;
  Totals* totals;
  u64 key;

  DEVICE const Graph& graph() const { return at.level.graph; }
  DEVICE Share share() const { return sweep.share; }
  DEVICE Steps vertices() const { return Lane::items(sweep.vertices()); }
  DEVICE BlockRecord& own() const { return arrays.blocks[share().index]; }
  DEVICE void report(i64 amount) const { share().report(totals->sums + AMOUNT, amount); }
  DEVICE Seating seating(int round) const {
    return {random_bits(key, at.n_sweeps + round / ROUNDS), round % ROUNDS};
  }
  DEVICE Groups groups() const { return {at.level.community, arrays.leaving}; }
  DEVICE Borders borders() const {
    // A host's thread takes any group, since sharing one costs it an atomic an arc.
    const i64 fair_share = 4 * at.level.n_arcs / at.n_blocks;
    return {at.coarse.census, arrays.border_start, arrays.border,
            Block::size > 1 ? fair_share : at.level.n_arcs};
  }
};

DEVICE Sweep sweep_of(const Progress& at, const Arrays& arrays, i64 block, double resolution) {
  const Graph& graph = at.level.graph;
  const Share share{block, at.n_blocks};
  const Span slots = share.of(Seating::seats(graph.n_vertices));
  i32* active = arrays.lists + LIST_WORDS_A_SLOT * slots.first;
  return {graph,
          share,
          slots,
          at.refines() && !at.is_refining ? arrays.bounds : at.level.community,
          at.is_refining ? arrays.bounds : nullptr,
          arrays.volume,
          arrays.is_active,
          arrays.contested_target,
          arrays.inflows,
          active,
          reinterpret_cast<moves::Move*>(active + 2 * slots.size()),
          active + slots.size(),
          &arrays.blocks[block].counts,
          at.n_labels,
          float(smaller(resolution, 1e20) / double(larger(graph.total, i64(1))))};
}

// Reserves room for the tally of the block's longest row.
DEVICE void plan_spill(const Job& job) {
  if constexpr (Block::size > 1) {
    i32 longest = 0;
    for (i64 vertex : job.vertices()) longest = larger(longest, job.graph().row_length[vertex]);
    const i64 slots = tally_slots(Block::max(longest), job.at.n_labels);
    if (!Block::leads()) return;
    const i64 words = slots > Tallies::SLOTS_ON_CHIP ? Spill::words_for(slots) : 0;
    job.own().spill_words = words;
    job.own().spill_start = words ? atomic_add(job.totals->sums + SPILL_WORDS, words) : 0;
  }
}

DEVICE void take_moving_step(const Job& job, Effort effort, Tallies& tallies) {
  const Progress& at = job.at;
  const Sweep& sweep = job.sweep;
  const Graph& graph = job.graph();
  switch (at.step) {
    case START:
      for (i64 vertex : job.vertices()) {
        sweep.community[vertex] = at.start ? at.start[vertex] : vertex;
        sweep.volume[vertex] = at.start ? 0 : graph.strength[vertex];
        sweep.is_active[vertex] = graph.row_length[vertex] > 0;
        job.arrays.rank[vertex] = 0;
      }
      return moves::clear_conflicts(sweep), plan_spill(job);
    case ADD_VOLUMES:
      return add_volumes(graph, job.share(), sweep.community, sweep.volume);
    case PROJECT:
      // The communities keep their labels, and so their volumes.
      for (i64 vertex : job.vertices()) {
        sweep.community[vertex] = at.coarser_community[sweep.community[vertex]];
      }
      return moves::clear_conflicts(sweep), plan_spill(job);
    case SCREEN:
      return job.report(graph.with_weights(
          [&](auto weight_of) { return moves::activate_loose_vertices(sweep, weight_of); }));
    case LIST_ACTIVE:
      if constexpr (Block::size > 1) {
        for (i64 word : Block::share(job.own().spill_words)) {
          at.spill[job.own().spill_start + word] = 0;
        }
      }
      return moves::list_active(sweep, job.seating(0), at.keeps_all_active);
    case CHOOSE: {
      if constexpr (Block::size > 1) tallies.spill_into({at.spill + job.own().spill_start});
      return moves::choose_moves(sweep, job.seating(at.round),
                                 !at.keeps_all_active && at.sweep + 1 < at.most_sweeps(effort),
                                 tallies);
    }
    default:
      job.report(moves::make_moves(sweep, job.seating(at.round)));
      Block::sync();
      moves::list_active(sweep, job.seating(at.round + 1), at.keeps_all_active);
  }
}

// Counts the ones among the flags in `rank`.
DEVICE void count_flags(const Job& job) {
  i32 count = 0;
  for (i64 vertex : job.vertices()) count += job.arrays.rank[vertex];
  job.report(count);
  count = Block::sum(count);
  if (Block::leads()) job.own().n_flagged = count;
}

// Puts in each flag's place the count of those before it, and calls `visit(vertex, that count)`.
template <class Visit>
DEVICE void rank_flags(const Job& job, Visit visit) {
  i32 *rank = job.arrays.rank, earlier = 0, own = 0;
  for (i64 block : Block::share(job.share().index)) earlier += job.arrays.blocks[block].n_flagged;
  const Span run = job.sweep.vertices().part(Block::lane(), Block::size);
  if constexpr (Block::size > 1) {
    for (i64 vertex = run.first; vertex < run.last; ++vertex) own += rank[vertex];
  }
  earlier = Block::sum(earlier) + Block::sum_before(own);
  const auto is_flagged = [&](i64 vertex) { return rank[vertex]; };
  Lane::for_each_if(run, is_flagged, [&](i64 vertex) { visit(vertex, rank[vertex] = earlier++); });
}

DEVICE void take_contracting_step(const Job& job, Tallies& tallies) {
  const Progress& at = job.at;
  const Arrays& arrays = job.arrays;
  const Coarse& coarse = at.coarse;
  const Graph graph = job.graph();
  const Span groups = job.share().of(coarse.n_groups);
  const Spill spill{at.spill, coarse.spill_start};
  i32* label = at.level.community;
  switch (at.step) {
    case MARK_LABELS:
      for (i64 vertex : job.vertices()) arrays.rank[label[vertex]] = 1;
      return job.report(count_leaving(graph, job.sweep.vertices(), label, arrays.leaving));
    case COUNT_LABELS:
      if (at.refines()) {
        for (i64 vertex : job.vertices()) arrays.first_group[vertex] = graph.n_vertices;
      }
      return count_flags(job);
    case NUMBER_GROUPS:
      if (job.share().index == 0 && Block::leads()) *coarse.record = at.level;
      return rank_flags(job, [&](i64 label, i32 group) {
        coarse.strength[group] = arrays.volume[label], coarse.census[group] = 0;
      });
    case MEASURE_BORDERS:
      for (i64 vertex : job.vertices()) {
        if (PREFETCHES && at.n_blocks > 1 && vertex + 16 < job.sweep.vertices().last) {
          prefetch_to_write(coarse.census + arrays.rank[label[vertex + 16]]);
        }
        const i32 group = label[vertex] = arrays.rank[label[vertex]];
        arrays.place[vertex] =
            contraction::join_border(job.share(), job.borders(), group, arrays.leaving[vertex]);
        if (at.refines()) atomic_min(arrays.first_group + arrays.bounds[vertex], group);
      }
      return;
    case LAY_OUT:
      // Leiden starts each group in the community that it came from, under its first group's
      // number.
      if (at.refines()) {
        for (i64 vertex : job.vertices()) {
          coarse.community[label[vertex]] = arrays.first_group[arrays.bounds[vertex]];
        }
      }
      return contraction::lay_out(groups, job.borders(), coarse.n_groups, Tallies::SLOTS_ON_CHIP,
                                  coarse.row_start, coarse.spill_start, job.totals->sums);
    case LIST_BORDERS:
      for (i64 word : Lane::items(job.share().of(at.spill_words))) at.spill[word] = 0;
      return contraction::list_vertices(job.sweep.vertices(), job.groups(), job.borders(),
                                        arrays.place);
    case TALLY_HEAVY:
      return contraction::tally_heavy(coarse_graph(at), graph, job.sweep.vertices(), job.groups(),
                                      job.borders(), spill);
    default:
      tallies.spill_into(spill);
      job.report(contraction::sum_into(coarse.rows, coarse_graph(at), groups, graph, job.groups(),
                                       job.borders(), coarse.n_listed, spill, tallies));
  }
}

// Splits each community into its connected pieces. The first piece keeps the community's volume,
// less what any others take with them, which is seldom much.
DEVICE void take_finishing_step(const Job& job, Outcome outcome) {
  const Arrays& arrays = job.arrays;
  const Graph graph = job.graph();
  const Share share = job.share();
  const i64 g = job.at.graph;
  const components::Forest forest{arrays.parent, arrays.rank, arrays.first_vertex};
  i32* label = job.at.level.community;
  switch (job.at.step) {
    case CLEAR_PIECES:
      for (i64 vertex : job.vertices()) {
        forest.first_vertex[vertex] = graph.n_vertices, arrays.stray_volume[vertex] = 0;
        if (vertex >= job.at.n_labels) arrays.volume[vertex] = 0;
      }
      return;
    case PLANT_TREES:
      return share.report(outcome.between + g, graph.with_weights([&](auto weight_of) {
        return components::plant_trees(graph, weight_of, job.sweep.vertices(), label, forest);
      }));
    case JOIN_TREES:
      return components::join_trees(graph, job.sweep.vertices(), label, forest);
    case COUNT_PIECES:
      return count_flags(job);
    case NUMBER_PIECES:
      return rank_flags(job, [](i64, i32) {});
    case LABEL_PIECES:
      for (i64 vertex : job.vertices()) {
        const i32 root = components::find_root(arrays.parent, vertex);
        if (root != forest.first_vertex[label[vertex]]) {
          share.add(arrays.volume + label[vertex], -graph.strength[vertex]);
          share.add(arrays.stray_volume + root, graph.strength[vertex]);
        }
        label[vertex] = arrays.rank[root];
      }
      return;
    default:
      i64 expected = 0;
      for (i64 vertex : job.vertices()) {
        expected += expected_inside(arrays.volume[vertex], graph.total) +
                    expected_inside(arrays.stray_volume[vertex], graph.total);
      }
      share.report(outcome.expected + g, expected);
      if (Block::leads()) share.add(outcome.n_groups + g, i64(job.own().n_flagged));
  }
}

DEVICE void begin_graph(Progress& at, Span graphs, const GraphBatch& batch, const Runs& runs,
                        i32* labels, Arena arena, Sharing sharing) {
  at.graph = graphs.first + at.n_begun++;
  if (at.graph == graphs.last) return void(at.step = DONE);
  at.level = {batch[at.graph], runs.arcs_a_graph};
  const i64 origin = at.level.graph.origin;
  at.level.graph.origin = 0, at.level.community = labels + origin;
  at.arena = arena, at.n_sweeps = at.is_descending = 0;
  at.refined_levels = smaller(runs.refined_levels, runs.most_levels - 1);
  begin_sweeps(at, START, runs.start ? runs.start + origin : nullptr, sharing);
}

// A stage takes one step of a level that blocks share, or else as many as it can.
KERNEL(cluster_graphs, GraphBatch batch, Crew crew, Runs runs, Workspace workspace, Outcome outcome,
       i64 first_stage) {
  BLOCK_SHARED Job job;  // a copy for each lane would take most of a GPU's registers
  BLOCK_SHARED bool is_ready;
  const i64 stage = first_stage + stage_index(), block = crew.share().index;
  Record& record = *reinterpret_cast<Record*>(workspace.records + 128 * crew.index());
  if (block > 0 && block >= record.progress[stage % 2].n_blocks) return;
  Progress& at = job.at;
  const Sharing sharing{crew.size, runs.most_work_unshared};
  const Arena newest{workspace.arena + crew.index() * workspace.arena_words, workspace.arena_words};
  if (Block::leads()) {
    at = record.progress[stage % 2];
    job.arrays = carve({workspace.words + crew.index() * workspace.words_a_crew},
                       workspace.most_vertices, crew.size, runs.refined_levels > 0);
  }

  // Returns whether the next step can be taken in this stage.
  const auto plan = [&](bool is_first, i64 work_done) {
    const i32 n_blocks = larger(at.n_blocks, 1);
    const bool was_sweeping = at.step == CHOOSE || at.step == MOVE;
    if (at.has_run) {
      advance(at, record.totals[at.n_steps++ % 3], runs, job.arrays.bounds, sharing);
      at.has_run = false;
    }
    if (at.step == NEXT_GRAPH) {
      begin_graph(at, crew.span(batch.n_graphs), batch, runs, outcome.labels, newest, sharing);
      if (at.step == DONE && block == 0) atomic_add(workspace.status + CREWS_DONE, i64(1));
    }
    if (at.step == DONE || at.n_blocks != n_blocks || work_done > MOST_WORK_A_STAGE) return false;
    i64 wanted = take_room(at);
    if (wanted && at.arena.words != newest.words) at.arena = newest, wanted = take_room(at);
    // The crew's later graphs should find room for all their levels.
    const bool has_more = at.graph + 1 < crew.span(batch.n_graphs).last;
    if (wanted) atomic_max(workspace.status + WORDS_WANTED, wanted + has_more * at.arena.used);
    if (wanted) return false;
    if (is_first || !was_sweeping || (at.step != CHOOSE && at.step != MOVE)) {
      job.sweep = sweep_of(at, job.arrays, block, runs.resolution[at.graph]);
      job.key = runs.keys[at.graph];
    }
    job.totals = record.totals + at.n_steps % 3;
    if (block == 0) record.totals[(at.n_steps + 1) % 3] = {};
    return at.has_run = true;
  };

  Tallies tallies({});
  for (i64 work_done = 0, n_steps = 0;; ++n_steps) {
    if (Block::leads()) is_ready = plan(n_steps == 0, work_done);
    Block::sync();
    if (!is_ready) break;
    if (at.step <= MOVE) {
      take_moving_step(job, runs.effort, tallies);
    } else if (at.step <= SUM_ROWS) {
      take_contracting_step(job, tallies);
    } else {
      take_finishing_step(job, outcome);
    }
    if (at.n_blocks > 1) break;
    work_done += at.level.work();
    Block::sync();
  }
  if (block == 0 && Block::leads()) record.progress[(stage + 1) % 2] = at;
}

}  // namespace multilevel
