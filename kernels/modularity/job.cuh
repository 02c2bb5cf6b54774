// What one block works with in a step of schedule.cuh.
#pragma once
#include "modularity/moves.cuh"
#include "modularity/schedule.cuh"

namespace multilevel {

using contraction::Borders;
using contraction::Groups;
using moves::Sweep;

struct BlockRecord {
  moves::Counts counts;
  i32 n_flagged;
  i64 spill_start, spill_words;
};

// The arrays of a graph's blocks, with room for the largest graph. Those in a union take turns at
// one memory.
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
  arrays.lists = from.take<i32>(LIST_WORDS_A_SLOT * RoundOrder::n_slots(n));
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
  DEVICE RoundOrder order(int round) const {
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

DEVICE Sweep sweep_of(const Progress& at, const Arrays& arrays, i64 block, const Runs& runs) {
  const Graph& graph = at.level.graph;
  const Share share{block, at.n_blocks};
  const Span slots = share.of(RoundOrder::n_slots(graph.n_vertices));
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
          float(smaller(runs.resolution[at.graph], 1e20) / double(larger(graph.total, i64(1)))),
          runs.strengths_bound_links != 0};
}

}  // namespace multilevel
