// Louvain's local moves, in parallel and yet the same on any number of lanes.
//
// A sweep is ROUNDS rounds, each over a hashed share of the vertices. In a round they choose
// against a frozen state; then a guard turns away herds, and the rest move. Sums are integers.
//
// Leiden's refinement is one such sweep, in which a vertex that is still alone may join a
// neighbour within its own community.
#pragma once
#include "core/appender.cuh"
#include "core/rounds.cuh"
#include "core/tally.cuh"
#include "modularity/batch.cuh"

namespace louvain_moves {

// In an even step a round chooses. In an odd one it moves, and lists the next round's choosers.
constexpr int STEPS_PER_SWEEP = 2 * ROUNDS;
constexpr int MOST_SWEEPS = 32;
// A sweep that gains under 2**-16 of the total weight is a level's last.
constexpr int NEGLIGIBLE_GAIN_BITS = 16;
// Gains below this share of a vertex's strength are rounding, and would let ties swap for ever.
constexpr float LEAST_GAIN = 1e-6f;

// See modularity/_moves.py.
struct Runs {
  const u64* keys;
  const double* resolution;
  double haste;
  i64 n_refined;
};

struct MoveState {
  i32* community;
  const i32* bounds;
  i64* volume;
  bool* unsettled;
  u16* patience;
  u64* bids;
  i32* lists;
  i64* log;
};

struct Chooser {
  i32 vertex;
  i32 patience;
};

struct Move {
  i32 vertex;
  i32 target;
  float gain;
};

struct Counts {
  i32 choosers;
  i32 moves;
};

constexpr int LIST_WORDS_A_SEAT = 7;  // room for one of each of those three
constexpr u16 CHOOSING = 0;           // as a patience

// About twice the binary log of a number of 2 or more, and so never CHOOSING.
DEVICE i32 magnitude(float x) { return i32(float_bits(x) >> 22) - i32(float_bits(1.0f) >> 22); }

// One block's part in the rounds of one graph. Its lists have a place for each of its seats.
struct Round {
  Graph graph;
  Crew crew;
  i32* community;
  const i32* bounds;  // if not null, the communities to refine
  i64* volume;
  bool* unsettled;
  u16* patience;  // the magnitude of the margin by which a vertex last chose
  u64* bids;
  Chooser* choosers;
  Move* moves;
  Counts* counts;
  i64* log;  // the graph's gain in each sweep, `log_width` apart
  i64 log_width;
  Span seats;
  u64 key;
  double haste;
  float pressure;  // resolution / total

  DEVICE float price(i32 vertex) const { return float(graph.strength[vertex]) * pressure; }

  // The strength that wants in, then the best bid. The communities of one seat share these, which
  // saves memory and only makes the guard stricter. Odd and even rounds each have their own, so
  // that one round's can be cleared while the next round's come in.
  DEVICE u64* bids_for(i64 seat, int number) const {
    return bids + 2 * (number % 2 * Seating::seats(graph.n_vertices) + seat);
  }
};

// A block's part in graph `g` of those that `state` serves, which is run number `run`.
DEVICE Round part_in(const Graph& graph, i64 g, i64 n_graphs, Crew crew, MoveState state, Runs runs,
                     i64 run) {
  const Span seats = crew.part(Seating::seats(graph.n_vertices));
  // Each graph before this one may end in a seat that is partly empty.
  const i64 first_seat = graph.origin / ROUNDS + g;
  i32* lists = state.lists + LIST_WORDS_A_SEAT * (first_seat + seats.first);
  return {graph,
          crew,
          state.community + graph.origin,
          state.bounds ? state.bounds + graph.origin : nullptr,
          state.volume + graph.origin,
          state.unsettled + graph.origin,
          state.patience + graph.origin,
          state.bids + 4 * first_seat,
          reinterpret_cast<Chooser*>(lists + 2),
          reinterpret_cast<Move*>(lists + 2 + 2 * seats.size()),
          reinterpret_cast<Counts*>(lists),
          state.log + g,
          n_graphs + 1,
          seats,
          runs.keys[run],
          runs.haste,
          float(runs.resolution[run] / double(larger(graph.total, i64(1))))};
}

// Puts each vertex alone, or in its `start`, which leaves the volumes to `add_volumes`.
DEVICE void begin(const Round& round, const i32* start, bool goes_on) {
  const Graph& graph = round.graph;
  for (i64 vertex : Lane::items(round.crew.part(graph.n_vertices))) {
    round.community[vertex] = start ? start[vertex] : vertex;
    round.volume[vertex] = start ? 0 : graph.strength[vertex];
    round.unsettled[vertex] = true;
    round.patience[vertex] = CHOOSING + 1;
  }
  for (i64 word : Block::share(2 * round.seats.size())) {
    round.bids_for(round.seats.first, 0)[word] = 0;
  }
  for (i64 sweep : Lane::items(round.crew.part(MOST_SWEEPS + 1))) {
    round.log[sweep * round.log_width] = sweep == 0 && goes_on ? graph.total : 0;
  }
}

DEVICE bool is_worth_sweeping(const Round& round, int sweep) {
  i64 gained = 0;
  for (int earlier = 1; earlier <= sweep; ++earlier) gained += round.log[earlier * round.log_width];
  const i64 last = round.log[sweep * round.log_width];
  return last > round.graph.total >> NEGLIGIBLE_GAIN_BITS && double(last) > round.haste * gained;
}

// With `again`, other crews may have listed this round already.
DEVICE void list_choosers(const Round& round, Seating seating, bool again) {
  Appender<Block, Chooser> list;
  const i32 last = round.graph.n_vertices - 1;
  for (i64 seat : Lane::items(round.seats)) {
    const i32 vertex = seating.vertex_at(seat), safe = smaller(vertex, last);
    const bool is_due = round.unsettled[safe] | (again && round.patience[safe] == CHOOSING);
    list.append_if((vertex <= last) & is_due,
                   [&](i64 place) { round.choosers[place].vertex = vertex; });
  }
  const i64 n_choosers = list.close();
  for (i64 place : Block::share(n_choosers)) {
    const i32 vertex = round.choosers[place].vertex;
    round.unsettled[vertex] = false, round.patience[vertex] = CHOOSING;
  }
  if (Block::leads()) round.counts->choosers = n_choosers;
}

// If no move pays, the gain is what the best would lose.
template <class Team>
DEVICE Move best_move(Team team, const Round& round, i32 vertex, u32 luck, Tallies& tallies) {
  const Graph& graph = round.graph;
  const i32 own = round.community[vertex];
  const i32 *community = round.community, *bounds = round.bounds;
  const i64* volume = round.volume;
  const float price = round.price(vertex);
  i64 own_link = 0, best = 0;
  const auto weigh = [&](i32 other, i64 link) {
    const i64 is_own = -i64(other == own);
    const float value = float(link) - float(volume[other]) * price;
    own_link += link & is_own;
    // Only a positive value can win, and those rank as their bits do.
    best = larger(best, i64(u64(float_bits(value)) << 32 | (other ^ luck)) | is_own);
  };
  const i32* neighbours = graph.neighbours + graph.row_start[vertex];
  const i64* weights = graph.weights + graph.row_start[vertex];
  const auto entry = [&](i64 arc, auto add) {
    i32 other = community[neighbours[arc]];
    if (bounds) other = either(bounds[neighbours[arc]] == bounds[vertex], other, own);
    // Most lanes would wait their turn at this one sum.
    if (team.size > 1 && other == own) return void(own_link += weights[arc]);
    add(other, weights[arc]);
  };
  tallies.sum_row(team, graph.origin + vertex, graph.row_length[vertex], graph.n_vertices, entry,
                  weigh);
  best = team.max(best);
  const float staying =
      bounds ? 0 : float(team.sum(own_link)) - float(volume[own] - graph.strength[vertex]) * price;
  // With no community worth joining, a vertex may still do better alone, under its own number.
  const i32 target = best ? u32(best) ^ luck : volume[vertex] == 0 ? vertex : own;
  return {vertex, target, bits_float(best >> 32) - staying};
}

// A mover unsettles those that are choosing beside it. It can take twice their link off the margin
// of any other neighbour that it is not joining, and unsettles it with a chance of that share. So a
// hub is not asked again at every stir. Summing the shares would cost an atomic an arc.
template <class Team>
DEVICE void unsettle_neighbours(Team team, const Round& round, Move move, u32 luck) {
  const Graph& graph = round.graph;
  const i32 *neighbours = graph.neighbours, *community = round.community;
  const i64* weights = graph.weights;
  const u16* patience = round.patience;
  bool* unsettled = round.unsettled;
  const i32 reach = magnitude(2 / random_unit(luck));
  for (i64 arc : team.share(graph.row_start[move.vertex], graph.row_end(move.vertex))) {
    const i32 other = neighbours[arc];
    const i32 stir =
        either(community[other] == move.target, CHOOSING, magnitude(float(weights[arc])) + reach);
    team.set_if(patience[other] <= stir, unsettled + other);
  }
}

// Lists the moves that pay, and bids for them. Returns this lane's count of the arcs read.
DEVICE i64 choose_moves(const Round& round, Seating seating, Tallies& tallies) {
  const Graph& graph = round.graph;
  const i64 n_choosers = round.counts->choosers;
  Appender<Block, Move> moves;
  i64 arcs = 0;
  const auto chooser = [&](i64 place) { return round.choosers[place].vertex; };
  const auto length_of = [&](i64 place) {
    graph.look_ahead(chooser, place, n_choosers, round.community,
                     [&](i32 other) { prefetch(round.volume + other), tallies.expect(other); });
    return graph.row_length[chooser(place)];
  };
  for_each_row(Span{0, n_choosers}, length_of, [&](auto team, i64 place) {
    const i32 vertex = chooser(place);
    const u64 luck = random_bits(~seating.key, vertex);
    const Move move = best_move(team, round, vertex, luck, tallies);
    if (team.leads()) {
      arcs += graph.row_length[vertex];
      round.choosers[place].patience = magnitude(smaller(larger(move.gain, -move.gain), 1e30f) + 2);
    }
    if (move.target == round.community[vertex]) return;
    if (move.gain <= LEAST_GAIN * float(graph.strength[vertex])) return;
    if (!round.bounds) {
      unsettle_neighbours(team, round, move, luck >> 32);
      // Asking the mover again takes a tenth longer, and makes runs agree a little more.
      if (round.haste == 0) round.unsettled[vertex] = true;
    } else if (round.patience[move.target] == CHOOSING && move.target > vertex) {
      return;  // or two that choose each other would swap places
    } else {
      round.unsettled[move.target] = false;  // it is no longer alone
    }
    if (team.leads()) moves.append_if(true, [&](i64 place) { round.moves[place] = move; });
  });
  const i64 n_moves = moves.close();
  if (Block::leads()) round.counts->moves = n_moves;
  for (i64 place : Block::share(n_moves)) {
    const auto bids_at = [&](i64 place) {
      return round.bids_for(round.moves[place].target / ROUNDS, seating.round);
    };
    prefetch(bids_at(smaller(place + 8, n_moves - 1)));
    const auto [vertex, target, gain] = round.moves[place];
    const i64 strength = graph.strength[vertex];
    round.crew.add(bids_at(place), u64(strength));
    round.crew.raise(bids_at(place) + 1, u64(ranked(gain / float(strength), vertex)));
  }
  for (i64 word : Block::share(2 * round.seats.size())) {
    round.bids_for(round.seats.first, seating.round + 1)[word] = 0;
  }
  return arcs;
}

// A community that has room for many of a herd, though not for all, draws lots for about half of
// that room. One a round would take a hub's leaves for ever.
DEVICE bool wins_a_place(const Round& round, Move move, float crowding, int number) {
  const float margin = 8 * float(round.graph.strength[move.vertex]) * round.price(move.vertex);
  const u32 luck = random_bits(round.key + number, move.vertex);
  return move.gain - margin > 2 * crowding * random_unit(luck);
}

// A mover goes ahead if it bid best, or if its gain covers its half of the crowding that it and
// the other bidders cause each other. Returns this lane's share of the gain.
DEVICE i64 make_moves(const Round& round, int number) {
  const auto [n_choosers, n_moves] = *round.counts;
  for (i64 place : Block::share(n_choosers)) {
    round.patience[round.choosers[place].vertex] = round.choosers[place].patience;
  }
  i64 gained = 0;
  for (i64 place : Block::share(n_moves)) {
    const Move later = round.moves[smaller(place + 8, i64(n_moves) - 1)];
    if (PREFETCHES) prefetch(round.volume + later.target), prefetch(round.community + later.vertex);
    const auto [vertex, target, gain] = round.moves[place];
    const i64 strength = round.graph.strength[vertex];
    const u64* bids = round.bids_for(target / ROUNDS, number);
    const float crowding = float(i64(bids[0]) - strength) * round.price(vertex);
    const bool is_crowded_out = (i32(bids[1]) != vertex) & (gain <= crowding / 2);
    if (is_crowded_out && !wins_a_place(round, round.moves[place], crowding, number)) {
      round.unsettled[vertex] = true;
      continue;
    }
    round.crew.add(round.volume + round.community[vertex], -strength);
    round.crew.add(round.volume + target, strength);
    round.community[vertex] = target;
    gained += i64(smaller(gain, 2 * float(strength)));  // a high resolution could overflow it
  }
  return gained;
}

DEVICE void add_to_log(i64* entry, i64 amount) {
  amount = Warp::sum(amount);
  if (Warp::leads() && amount) atomic_add(entry, amount);
}

// Takes some steps of a level. A crew of several blocks takes one, as only a stage's end
// synchronises it. A crew's `first_step` is odd, and only lists; a level's is -1. The arcs read in
// each sweep are added to `arcs_read`, unless that is null.
DEVICE void take_steps(const Round& round, Span steps, i64 first_step, i64 level, Tallies& tallies,
                       i64* arcs_read) {
  // A refinement is ordered as a sweep after the last.
  const i64 first_sweep = level << 32 | (round.bounds ? MOST_SWEEPS : 0);
  for (int step = steps.first; step < steps.last; ++step) {
    const int sweep = step / STEPS_PER_SWEEP, coming = (step + 1) / 2;
    const i64 row = (sweep + 1) * round.log_width;
    const Seating seating{random_bits(round.key, first_sweep + coming / ROUNDS), coming % ROUNDS};
    const bool is_new = step == steps.first || step % STEPS_PER_SWEEP == 0;
    if (is_new && !is_worth_sweeping(round, sweep)) break;
    if (step % 2 == 0) {
      const i64 arcs = choose_moves(round, seating, tallies);
      if (arcs_read) add_to_log(arcs_read + row, arcs);
    } else {
      if (step != first_step) add_to_log(round.log + row, make_moves(round, step / 2));
      Block::sync();
      list_choosers(round, seating, step == first_step);
    }
    Block::sync();
  }
}

// After a refinement, each group starts the next level in the community that it came from. That
// takes the number of its first group, which `find_first_groups` leaves in `first_group`.
DEVICE void find_first_groups(Span vertices, const i32* community, const i32* group,
                              i32* first_group) {
  for (i64 vertex : Lane::items(vertices)) {
    atomic_min(first_group + community[vertex], group[vertex]);
  }
}

DEVICE void hand_down(Span vertices, const i32* community, const i32* group, const i32* first_group,
                      i64 origin, i32* next_start) {
  for (i64 vertex : Lane::items(vertices)) {
    next_start[group[vertex]] = first_group[community[vertex]] - origin;
  }
}

}  // namespace louvain_moves
