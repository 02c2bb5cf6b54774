// Louvain's steps on a graph whose rows lie on several devices: see modularity/sharded/.
#include "modularity/components.cuh"
#include "modularity/moves.cuh"

namespace shards {

using components::Forest;
using moves::Move;
using moves::Sweep;

// The rows of the vertices from `first`, which is a multiple of ROUNDS.
struct Shard {
  i64 first;
  i64 last;
  i64 vertices_a_block;
  const i64* row_start;
  const i32* row_length;
  const bool* has_arcs;
  const i32* neighbours;
  const float* weights;
  i64 weight_mask;

  DEVICE Span own() const {
    const i64 start = first + block_index() * vertices_a_block;
    return {start, smaller(start + vertices_a_block, last)};
  }

  // Only this shard's rows may be read.
  DEVICE Graph graph(i64 n_vertices, const i64* strength = nullptr) const {
    return {0,        i32(n_vertices), 0,       row_start - first, row_length - first,
            strength, neighbours,      weights, weight_mask};
  }
};

// What every device knows of all the vertices.
struct Labels {
  i64 n_vertices;
  i64 n_labels;
  const i64* strength;
  i32* community;
  const i32* bounds;
  i64* volume;
};

struct Round {
  u64 key;
  i64 number;
  double penalty;

  DEVICE RoundOrder order() const { return {key, int(number)}; }
};

DEVICE Sweep sweep_of(Graph graph, Labels labels, Round round, moves::Counts* counts) {
  Sweep sweep{graph, {block_index(), block_count()}};
  sweep.community = labels.community, sweep.bounds = labels.bounds, sweep.volume = labels.volume;
  sweep.counts = counts, sweep.n_labels = labels.n_labels, sweep.penalty = round.penalty;
  return sweep;
}

// Lists the moves that a shard's vertices want, in any order. `lists` has four words a slot.
KERNEL(choose_shard_moves, Shard shard, Labels labels, Round round, Spill spill, i32* lists,
       i32* chosen, i64* n_chosen) {
  BLOCK_SHARED moves::Counts counts;
  BLOCK_SHARED i64 place;
  HashTables hash_tables({spill.words, spill.start ? spill.start + block_index() : nullptr});
  Sweep sweep = sweep_of(shard.graph(labels.n_vertices, labels.strength), labels, round, &counts);
  sweep.slots = {shard.own().first / ROUNDS, RoundOrder::n_slots(shard.own().last)};
  sweep.is_active = const_cast<bool*>(shard.has_arcs) - shard.first;
  sweep.active = lists + 4 * (sweep.slots.first - shard.first / ROUNDS);
  sweep.moves = reinterpret_cast<Move*>(sweep.active + sweep.slots.size());
  moves::list_active(sweep, round.order(), true);
  Block::sync();
  const i64 count = sweep.graph.with_weights([&](auto weight_of) {
    return moves::list_moves<true>(sweep, ~round.key, weight_of, hash_tables);
  });
  if (Block::leads()) place = atomic_add(n_chosen, count);
  Block::sync();
  for (i64 at : Block::share(count)) reinterpret_cast<Move*>(chosen)[place + at] = sweep.moves[at];
}

// Working memory for a round's conflicts. The first two start as zeros.
struct Conflicts {
  const i64* no_rows;
  u64* inflows;
  i32* counts;
  i32* contested;
  i32* contested_target;
  bool* is_active;
};

// Makes the moves of all the shards that do not conflict, in two stages. With no rows at hand, it
// does not see the links between those who enter a community together, and errs toward caution.
KERNEL(make_shard_moves, Labels labels, Round round, i32* chosen, i64 n_chosen, Conflicts conflicts,
       i64* gain, i64 first_stage) {
  const i32* no_lengths = reinterpret_cast<const i32*>(conflicts.no_rows);
  const Graph graph{0, i32(labels.n_vertices), 0, conflicts.no_rows, no_lengths, labels.strength};
  Sweep sweep = sweep_of(graph, labels, round,
                         reinterpret_cast<moves::Counts*>(conflicts.counts) + block_index());
  const Span own = block_span(n_chosen);
  sweep.moves = reinterpret_cast<Move*>(chosen) + own.first;
  sweep.inflows = reinterpret_cast<moves::Inflow*>(conflicts.inflows);
  sweep.contested = conflicts.contested + own.first;
  sweep.contested_target = conflicts.contested_target, sweep.is_active = conflicts.is_active;
  if (first_stage + stage_index() == 0) {
    moves::contest_moves(sweep, round.order(), own.size());
  } else {
    sweep.share.report(gain, moves::make_moves(sweep, round.order()));
  }
}

// Gives each arc the groups at its ends, as the halves of a key, or -1 if they are the same.
KERNEL(key_arcs_by_group, Shard shard, const i32* group, i64* keys) {
  const Graph graph = shard.graph(shard.last);
  const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
  for_each_row(shard.own(), length_of, [&](auto team, i64 vertex) {
    const i64 own = group[vertex];
    for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
      const i64 other = group[graph.neighbours[arc]];
      keys[arc] = own << 32 | other | -i64(own == other);
    }
  });
}

KERNEL(join_shard_trees, Shard shard, i64 n_vertices, const i32* community, Forest forest) {
  components::join_trees(shard.graph(n_vertices), shard.own(), community, forest);
}

}  // namespace shards
