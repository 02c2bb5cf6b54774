// Louvain's local moves, in parallel and yet the same on any number of lanes.
//
// A sweep is ROUNDS rounds, each over a hashed share of the vertices. In a round the active ones
// choose against a frozen state; then conflicting moves are turned away, and the rest are made.
// Sums are integers.
#pragma once
#include "core/appender.cuh"
#include "core/hash_table.cuh"
#include "core/rounds.cuh"
#include "modularity/batch.cuh"

namespace moves {

// Gains below this share of what a vertex gives up are rounding.
constexpr float LEAST_GAIN = 1e-6f;
// A target is taken to be able to grow at least this many times over in one round.
constexpr float SAFE_GROWTH = 8;
constexpr i32 NO_TARGET = -1;

struct Move {
  i32 vertex;
  i32 target;
  float gain;
};

// All that would enter a community in one round.
struct Inflow {
  u64 strength;
  u64 best;  // the vertex that gains most for its strength, ranked

  // Beyond the first few hundred, ROUNDS communities share one, which only errs toward caution.
  static DEVICE i64 index(i64 community) { return smaller(community, 448 + community / ROUNDS); }
};

// The lengths of a block's lists.
struct Counts {
  i32 active;
  i32 moves;
  i32 contested;
};

// One block's part in the sweeps over one level. Its lists have a place for each of its slots.
struct Sweep {
  Graph graph;
  Share share;
  Span slots;
  i32* community;
  const i32* bounds;  // for Leiden's refinement: a lone vertex may join others within its bounds
  i64* volume;
  bool* is_active;
  i32* contested_target;
  Inflow* inflows;  // odd and even rounds each have their own, so that one can be cleared
  i32* active;
  Move* moves;
  i32* contested;  // places among the moves
  Counts* counts;
  i32 n_labels;
  float penalty;               // resolution / total
  bool strengths_bound_links;  // as in modularity, and not in the constant Potts model

  DEVICE Span vertices() const {
    return {slots.first * ROUNDS, smaller(slots.last * ROUNDS, i64(graph.n_vertices))};
  }
  DEVICE float price(i32 vertex) const { return float(graph.strength[vertex]) * penalty; }
  DEVICE Inflow& inflow(i32 target, int round) const {
    return inflows[2 * Inflow::index(target) + round % 2];
  }
  DEVICE bool is_alone(i32 vertex) const {
    return volume[community[vertex]] == graph.strength[vertex];
  }

  DEVICE bool reads_most_of_what_others_wrote() const {
    return share.n_blocks > 1 && counts->active * share.n_blocks > graph.n_vertices / 16;
  }

  // What the vertex would lose by leaving its community, to which it has these links.
  DEVICE float hold(i32 vertex, float own_link) const {
    return own_link - float(volume[community[vertex]] - graph.strength[vertex]) * price(vertex);
  }
};

DEVICE void clear_conflicts(const Sweep& sweep) {
  for (i64 vertex : Lane::items(sweep.vertices())) sweep.contested_target[vertex] = NO_TARGET;
  const i64 n_inflows = 2 * (Inflow::index(sweep.graph.n_vertices - 1) + 1);
  for (i64 index : Lane::items(sweep.share.of(n_inflows))) sweep.inflows[index] = {};
  if (Block::leads()) sweep.counts->contested = 0;
}

// Activates only the vertices whose links to other communities outweigh their own's hold on them.
// Returns this lane's count of them.
template <class WeightOf>
HOT i64 activate_loose_vertices(const Sweep& sweep, WeightOf weight_of) {
  const Graph& graph = sweep.graph;
  const i32 *community = sweep.community, *neighbours = graph.neighbours;
  i64 count = 0;
  const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
  for_each_row(sweep.vertices(), length_of, [&](auto team, i64 vertex) {
    const i32 own = community[vertex];
    i64 all = 0, inside = 0;
    for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
      all += weight_of(arc), inside += weight_of(arc) & -i64(community[neighbours[arc]] == own);
    }
    const bool is_loose = float(team.sum(all - inside)) > sweep.hold(vertex, team.sum(inside));
    if (team.leads()) sweep.is_active[vertex] = is_loose, count += is_loose;
  });
  return count;
}

// With `stay_active`, they will choose in the next sweep too.
HOT void list_active(const Sweep& sweep, RoundOrder order, bool stay_active) {
  Appender<Block, i32> list;
  const i32 last = sweep.graph.n_vertices - 1;
  const bool* is_active = sweep.is_active;
  i32* active = sweep.active;
  for (i64 slot : Lane::items(sweep.slots)) {
    const i32 vertex = order.vertex_at(slot);
    list.append_if((vertex <= last) & is_active[smaller(vertex, last)],
                   [&](i64 place) { active[place] = vertex; });
  }
  const i64 count = list.close();
  for (i64 place : Block::share(stay_active ? 0 : count)) sweep.is_active[active[place]] = false;
  if (Block::leads()) sweep.counts->active = count;
}

// The target is the vertex's own community if no move pays. `entry(arc)` is its community and
// weight.
template <class Team, class EntryOf>
DEVICE Move best_move(Team team, const Sweep& sweep, i32 vertex, u64 key, EntryOf entry,
                      HashTables& hash_tables) {
  const i32 own = sweep.community[vertex];
  const i64 *volume = sweep.volume, start = sweep.graph.row_start[vertex];
  const float price = sweep.price(vertex);
  const u32 tie_break = (key + vertex) * (key | 1) >> 32;
  i64 best = 0;
  const auto weigh = [&](i32 other, i64 link) {
    // Only a positive value can win, and those rank as their bits do.
    const float value = float(link) - float(volume[other]) * price;
    best = larger(best, i64(u64(float_bits(value)) << 32 | (other ^ tie_break)));
  };
  const i64 link = hash_tables.sum_row(
      team, sweep.graph.row_length[vertex], sweep.n_labels, own,
      [&](i64 place) { return entry(start + place); }, weigh);
  best = team.max(best);
  const float own_link = sweep.bounds ? 0 : link;
  const float gain = bits_float(best >> 32) - sweep.hold(vertex, own_link);
  i32 target = u32(best) ^ tie_break;
  // With no community worth joining, a vertex may still do better alone, under its own number.
  if ((best >> 32 == 0) & (gain > 0)) {
    target = vertex < sweep.n_labels && volume[vertex] == 0 ? vertex : own;
  }
  return {vertex, either(gain > LEAST_GAIN * own_link, target, own), gain};
}

// Lists the best moves of the active vertices, and returns their count.
template <bool MAY_BE_BOUNDED, class WeightOf>
HOT i32 list_moves(const Sweep& sweep, u64 key, WeightOf weight_of, HashTables& hash_tables) {
  const Graph& graph = sweep.graph;
  const i32 *community = sweep.community, *bounds = MAY_BE_BOUNDED ? sweep.bounds : nullptr;
  const i64 n_active = sweep.counts->active;
  Appender<Block, Move> moves;
  const auto choose = [&](auto team, i64 place) {
    const auto coming = [&](int ahead) {
      return sweep.active[smaller(place + ahead, n_active - 1)];
    };
    graph.look_ahead(coming, community,
                     [&](i32 label) { prefetch(sweep.volume + label), hash_tables.expect(label); });
    const i32 vertex = sweep.active[place];
    const auto entry = [&](i64 arc) {
      const i32 other = graph.neighbours[arc];
      // Links out of bounds count toward its own community, which has no hold on a lone vertex.
      return Entry{
          community[bounds ? either(bounds[other] == bounds[vertex], other, vertex) : other],
          weight_of(arc)};
    };
    const Move move = best_move(team, sweep, vertex, key, entry, hash_tables);
    const bool pays = team.leads() && move.target != community[vertex];
    moves.append_if(pays, [&](i64 at) { sweep.moves[at] = move; });
  };
  const auto length_of = [&](i64 place) -> i32 {
    const i32 vertex = sweep.active[place];
    if (bounds && !sweep.is_alone(vertex)) return SKIP_ROW;
    return Block::size > 1 ? graph.row_length[vertex] : 0;
  };
  for_each_row(Span{0, n_active}, length_of, choose);
  return moves.close();
}

// Two lone vertices that choose each other in one round would only swap places.
DEVICE bool may_swap(const Sweep& sweep, RoundOrder order, Move move) {
  return (move.target > move.vertex) & order.includes(move.target) &&
         sweep.community[move.target] == move.target && sweep.is_alone(move.target) &&
         sweep.is_alone(move.vertex);
}

// Has the neighbours that a move leaves behind choose again.
HOT void activate_neighbours(const Sweep& sweep, i32 n_moves) {
  const Graph& graph = sweep.graph;
  const i32 *neighbours = graph.neighbours, *community = sweep.community;
  bool* is_active = sweep.is_active;
  const auto length_of = [&](i64 place) { return graph.row_length[sweep.moves[place].vertex]; };
  for_each_row(Span{0, n_moves}, length_of, [&](auto team, i64 place) {
    const Move move = sweep.moves[place];
    for (i64 arc : team.share(graph.row_start[move.vertex], graph.row_end(move.vertex))) {
      team.set_if(community[neighbours[arc]] != move.target, is_active + neighbours[arc]);
    }
  });
}

// Whether a move would pay even if the round's share of all its target's links brought one like it.
DEVICE bool cannot_conflict(const Sweep& sweep, Move move) {
  const float strength = sweep.graph.strength[move.vertex];
  const float cost = (float(sweep.volume[move.target]) + strength) * sweep.price(move.vertex);
  const float growth = larger(SAFE_GROWTH, strength / move.gain / ROUNDS);
  return sweep.strengths_bound_links & (move.gain > growth * cost);
}

// Lists the moves that could conflict, and adds them to their targets' inflows.
HOT void contest_moves(const Sweep& sweep, RoundOrder order, i32 n_moves) {
  Appender<Block, i32> contested;
  for (i64 place : Block::share(n_moves)) {
    Move& move = sweep.moves[place];
    bool is_safe = cannot_conflict(sweep, move);
    if (may_swap(sweep, order, move)) {
      sweep.is_active[move.vertex] = is_safe = true;
      move = {move.vertex, sweep.community[move.vertex], 0};
    }
    contested.append_if(!is_safe, [&](i64 at) { sweep.contested[at] = place; });
  }
  const i32 n_contested = contested.close();
  if (Block::leads()) sweep.counts->moves = n_moves, sweep.counts->contested = n_contested;
  for (i64 at : Block::share(n_contested)) {
    const auto [vertex, target, gain] = sweep.moves[sweep.contested[at]];
    Inflow& inflow = sweep.inflow(target, order.round);
    const i64 strength = sweep.graph.strength[vertex];
    sweep.share.add(&inflow.strength, u64(strength));
    sweep.share.raise(&inflow.best, u64(ranked(gain / float(strength), vertex)));
    sweep.contested_target[vertex] = target;
  }
}

DEVICE void choose_moves(const Sweep& sweep, RoundOrder order, bool activates,
                         HashTables& hash_tables) {
  for (i64 at : Block::share(sweep.counts->contested)) {
    const i32 vertex = sweep.moves[sweep.contested[at]].vertex;
    sweep.inflow(sweep.contested_target[vertex], order.round + 1) = {};
    sweep.contested_target[vertex] = NO_TARGET;
  }
  if (sweep.reads_most_of_what_others_wrote()) {
    fetch_all(sweep.community, sweep.graph.n_vertices), fetch_all(sweep.volume, sweep.n_labels);
  }
  const i32 n_moves = sweep.graph.with_weights([&](auto weight_of) {
    if constexpr (Block::size == 1) {
      if (!sweep.bounds) return list_moves<false>(sweep, ~order.key, weight_of, hash_tables);
    }
    return list_moves<true>(sweep, ~order.key, weight_of, hash_tables);
  });
  if (activates) activate_neighbours(sweep, n_moves);
  contest_moves(sweep, order, n_moves);
}

// A contested move goes ahead if it is the best into its target, or if its gain covers its half
// of what it and the others cost each other. A target with room for many but not all draws lots
// for about half of that room: one a round would take a hub's leaves for ever.
DEVICE bool goes_ahead(const Sweep& sweep, RoundOrder order, Move move, i64 link_to_others) {
  const Inflow inflow = sweep.inflow(move.target, order.round);
  const i64 strength = sweep.graph.strength[move.vertex];
  const float price = sweep.price(move.vertex);
  const float cost = float(i64(inflow.strength) - strength) * price - float(link_to_others);
  if (i32(inflow.best) == move.vertex || move.gain > cost / 2) return true;
  const u32 lot = random_bits(order.key + 1, move.vertex);
  return move.gain - 8 * float(strength) * price > 2 * cost * random_unit(lot);
}

// Turns away the contested moves that would not pay together.
DEVICE void resolve_conflicts(const Sweep& sweep, RoundOrder order) {
  const Graph& graph = sweep.graph;
  // Only a move that would be turned away reads its row for links to the others, as in a clique.
  const auto length_of = [&](i64 at) {
    const Move move = sweep.moves[sweep.contested[at]];
    return goes_ahead(sweep, order, move, 0) ? SKIP_ROW : graph.row_length[move.vertex];
  };
  for_each_row(Span{0, sweep.counts->contested}, length_of, [&](auto team, i64 at) {
    Move& move = sweep.moves[sweep.contested[at]];
    const i32 *targets = sweep.contested_target, target = move.target;
    i64 link = 0;
    for (i64 arc : team.share(graph.row_start[move.vertex], graph.row_end(move.vertex))) {
      link += graph.weight(arc) & -i64(targets[graph.neighbours[arc]] == target);
    }
    link = team.sum(link), team.sync();
    if (!team.leads() || goes_ahead(sweep, order, move, link)) return;
    move.target = sweep.community[move.vertex], move.gain = 0;
    sweep.is_active[move.vertex] = true;
  });
}

// Returns this lane's share of the gain.
HOT i64 make_moves(const Sweep& sweep, RoundOrder order) {
  resolve_conflicts(sweep, order);
  const i64 n_moves = sweep.counts->moves;
  i64 gained = 0;
  for (i64 place : Block::share(n_moves)) {
    if (PREFETCHES && sweep.share.n_blocks > 1) {
      const Move far = sweep.moves[smaller(place + 16, n_moves - 1)];
      const Move near = sweep.moves[smaller(place + 8, n_moves - 1)];
      prefetch_to_write(sweep.volume + far.target), prefetch_to_write(sweep.community + far.vertex);
      prefetch_to_write(sweep.volume + sweep.community[near.vertex]);
    }
    const auto [vertex, target, gain] = sweep.moves[place];
    const i64 strength = sweep.graph.strength[vertex];
    sweep.share.add(sweep.volume + sweep.community[vertex], -strength);
    sweep.share.add(sweep.volume + target, strength);
    sweep.community[vertex] = target;
    gained += i64(smaller(gain, 2 * float(strength)));  // a high resolution could overflow it
  }
  return gained;
}

}  // namespace moves
