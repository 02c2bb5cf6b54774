// What each step of schedule.cuh does.
#pragma once
#include "modularity/components.cuh"
#include "modularity/job.cuh"

namespace multilevel {

// By vertex, and then by graph.
struct Outcome {
  i32* labels;
  i64* n_groups;
  i64* between;
  i64* expected;
};

// Reserves room for the hash table of the block's longest row.
DEVICE void plan_spill(const Job& job) {
  if constexpr (Block::size > 1) {
    i32 longest = 0;
    for (i64 vertex : job.vertices()) longest = larger(longest, job.graph().row_length[vertex]);
    const i64 slots = table_slots(Block::max(longest), job.at.n_labels);
    if (!Block::leads()) return;
    const i64 words = slots > HashTables::SLOTS_ON_CHIP ? Spill::words_for(slots) : 0;
    job.own().spill_words = words;
    job.own().spill_start = words ? atomic_add(job.totals->sums + SPILL_WORDS, words) : 0;
  }
}

DEVICE void open_spill(const Job& job, HashTables& hash_tables) {
  if constexpr (Block::size > 1) {
    i64* words = job.at.spill + job.own().spill_start;
    hash_tables.spill_into({words});
    if (!job.at.is_first_choice()) return;
    for (i64 word : Block::share(job.own().spill_words)) words[word] = 0;
    Block::sync();
  }
}

DEVICE void take_moving_step(const Job& job, Effort effort, HashTables& hash_tables) {
  const Progress& at = job.at;
  const Sweep& sweep = job.sweep;
  const Graph& graph = job.graph();
  const auto list_round = [&](int round) {
    Block::sync();
    moves::list_active(sweep, job.order(round), at.keeps_all_active);
  };
  switch (at.step) {
    case START:
      for (i64 vertex : job.vertices()) {
        sweep.community[vertex] = at.start ? at.start[vertex] : vertex;
        sweep.volume[vertex] = at.start ? 0 : graph.strength[vertex];
        sweep.is_active[vertex] = graph.row_length[vertex] > 0;
        job.arrays.rank[vertex] = 0;
      }
      moves::clear_conflicts(sweep), plan_spill(job);
      return list_round(0);
    case ADD_VOLUMES:
      return add_volumes(graph, job.share(), sweep.community, sweep.volume);
    case PROJECT:
      // The communities keep their labels, and so their volumes.
      for (i64 vertex : job.vertices()) {
        sweep.community[vertex] = at.coarser_community[sweep.community[vertex]];
      }
      return moves::clear_conflicts(sweep), plan_spill(job);
    case SCREEN:
      job.report(graph.with_weights(
          [&](auto weight_of) { return moves::activate_loose_vertices(sweep, weight_of); }));
      return list_round(0);
    case CHOOSE: {
      open_spill(job, hash_tables);
      const bool has_next_sweep = at.sweep + 1 < at.most_sweeps(effort);
      return moves::choose_moves(sweep, job.order(at.round), has_next_sweep && !at.keeps_all_active,
                                 hash_tables);
    }
    default:
      job.report(moves::make_moves(sweep, job.order(at.round)));
      list_round(at.round + 1);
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

DEVICE void take_contracting_step(const Job& job, HashTables& hash_tables) {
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
      return contraction::lay_out(groups, job.borders(), coarse.n_groups, HashTables::SLOTS_ON_CHIP,
                                  coarse.row_start, coarse.spill_start, job.totals->sums);
    case LIST_BORDERS:
      for (i64 word : Lane::items(job.share().of(at.spill_words))) at.spill[word] = 0;
      return contraction::list_vertices(job.sweep.vertices(), job.groups(), job.borders(),
                                        arrays.place);
    case SUM_HEAVY:
      return contraction::sum_heavy(coarse_graph(at), graph, job.sweep.vertices(), job.groups(),
                                    job.borders(), spill);
    default:
      hash_tables.spill_into(spill);
      job.report(contraction::sum_into(coarse.rows, coarse_graph(at), groups, graph, job.groups(),
                                       job.borders(), coarse.n_listed, spill, hash_tables));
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

}  // namespace multilevel
