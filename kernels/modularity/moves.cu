// Louvain's local moves, in parallel and yet the same on any number of lanes.
//
// A sweep is ROUNDS rounds, each over a hashed share of the vertices. In a round they choose
// against a frozen state; then a guard turns away herds, and the rest move. Sums are integers.
#include "core/appender.cuh"
#include "core/rounds.cuh"
#include "core/tally.cuh"
#include "modularity/batch.cuh"

namespace louvain_moves {

constexpr int STEPS_PER_SWEEP = 2 * ROUNDS;
// A sweep that gains under 2**-16 of the total weight is the level's last.
constexpr int NEGLIGIBLE_GAIN_BITS = 16;
// Gains below this share of a vertex's strength are rounding, and would let ties swap for ever.
constexpr float LEAST_GAIN = 1e-6f;

// See modularity/_moves.py.
struct MoveState {
  i32* community;
  i64* volume;
  bool* unsettled;
  u64* bids;
  i32* choosers;
  i32* moves;
  i32* n_moves;
  i64* log;
};

struct Move {
  i32 vertex;
  i32 target;
  float gain;
};

constexpr i32 REFUSED = -1;

// One block's part in the rounds of one graph. Its lists have a place for each of its seats.
struct Round {
  Graph graph;
  i32* community;
  i64* volume;
  bool* unsettled;
  u64* bids;
  i32* choosers;
  Move* moves;
  i32* n_moves;
  Span seats;
  float pressure;  // resolution / total

  DEVICE float price(i32 vertex) const { return float(graph.strength[vertex]) * pressure; }

  // The strength that wants in, then the best bid. Odd and even rounds each have their own, so
  // that one round's can be cleared while the next round's come in.
  DEVICE u64* bids_for(i32 target, int number) const {
    return bids + 4 * i64(target) + number % 2 * 2;
  }
};

// Calls `work(team, place)` for each place in a list of vertices.
template <class VertexAt, class Work>
DEVICE void for_each_listed(const Round& round, i64 count, VertexAt vertex_at, Work work) {
  const auto length_of = [&](i64 place) {
    round.graph.look_ahead(vertex_at, place, count, round.community);
    return round.graph.row_length[vertex_at(place)];
  };
  for_each_row(Span{0, count}, length_of, work);
}

DEVICE i64 list_choosers(const Round& round, Seating seating) {
  Appender<Block, i32> choosers;
  const i32 last = round.graph.n_vertices - 1;
  for (i64 seat : Lane::items(round.seats)) {
    const i32 vertex = seating.vertex_at(seat);
    choosers.append_if((vertex <= last) & round.unsettled[smaller(vertex, last)],
                       [&](i64 place) { round.choosers[place] = vertex; });
  }
  return choosers.close();
}

template <class Team>
DEVICE Move best_move(Team team, const Round& round, i32 vertex, u64 key, Tallies& tallies) {
  const Graph& graph = round.graph;
  const i32 own = round.community[vertex];
  const i64 strength = graph.strength[vertex];
  const float price = round.price(vertex);
  const Steps arcs = team.share(graph.row_start[vertex], graph.row_end(vertex));
  i64 own_link = 0;
  for (i64 arc : arcs) {
    const i32 other = round.community[graph.neighbours[arc]];
    own_link += graph.weights[arc] & -i64(other == own);
    prefetch(round.volume + other);
  }
  own_link = team.sum(own_link);
  const float staying = float(own_link) - float(round.volume[own] - strength) * price;
  if (staying >= float(strength - own_link)) return {vertex, own, 0};
  Tally links =
      tallies.open(team, graph.origin + vertex, graph.row_length[vertex], graph.n_vertices);
  for (i64 arc : arcs) {
    const i32 other = round.community[graph.neighbours[arc]];
    if (team.size == 1 || other != own) links.add(other, graph.weights[arc]);
  }
  const u32 tie_breaker = random_bits(~key, vertex);
  i64 best = 0;
  links.drain([&](i32 other, i64 link) {
    const i64 is_own = -i64(other == own);
    const float value = float(link) - float(round.volume[other]) * price;
    // Only a positive value can win, and those rank as their bits do.
    best = larger(best, i64(u64(float_bits(value)) << 32 | (other ^ tie_breaker)) | is_own);
  });
  best = team.max(best);
  // With no community worth joining, a vertex may still do better alone, under its own number.
  const i32 target = best ? u32(best) ^ tie_breaker : round.volume[vertex] == 0 ? vertex : own;
  return {vertex, target, bits_float(best >> 32) - staying};
}

// The best bidder always moved, so the movers' targets are all that had bids.
DEVICE void clear_bids(const Round& round, int number) {
  for (i64 place : Block::share(*round.n_moves)) {
    const i32 target = round.moves[place].target;
    if (target != REFUSED)
      round.bids_for(target, number)[0] = round.bids_for(target, number)[1] = 0;
  }
}

// Lists the moves that pay, and bids for them. Returns this lane's count of the arcs read.
DEVICE i64 choose_moves(const Round& round, Seating seating, Spill spill) {
  const Graph& graph = round.graph;
  const i64 n_choosers = list_choosers(round, seating);
  Tallies tallies(spill);
  Appender<Block, Move> moves;
  i64 arcs = 0;
  const auto chooser = [&](i64 place) { return round.choosers[place]; };
  for_each_listed(round, n_choosers, chooser, [&](auto team, i64 place) {
    const i32 vertex = chooser(place);
    const Move move = best_move(team, round, vertex, seating.key, tallies);
    if (!team.leads()) return;
    arcs += graph.row_length[vertex];
    const bool pays = (move.target != round.community[vertex]) &
                      (move.gain > LEAST_GAIN * float(graph.strength[vertex]));
    round.unsettled[vertex] = pays;
    moves.append_if(pays, [&](i64 place) { round.moves[place] = move; });
  });
  const i64 n_moves = moves.close();
  if (Block::leads()) *round.n_moves = n_moves;
  for (i64 place : Block::share(n_moves)) {
    prefetch(round.bids_for(round.moves[smaller(place + 8, n_moves - 1)].target, seating.round));
    const auto [vertex, target, gain] = round.moves[place];
    const i64 strength = graph.strength[vertex];
    u64* bids = round.bids_for(target, seating.round);
    atomic_add(bids, u64(strength));
    atomic_max(bids + 1, u64(ranked(gain / float(strength), vertex)));
  }
  return arcs;
}

// A mover goes ahead if it bid best, or if its gain covers its half of the crowding that it and
// the other bidders cause each other. Returns this lane's share of the gain.
DEVICE i64 make_moves(const Round& round, int number) {
  const i64 n_moves = *round.n_moves;
  for (i64 place : Block::share(n_moves)) {
    Move& move = round.moves[place];
    const u64* bids = round.bids_for(move.target, number);
    const float crowding =
        float(i64(bids[0]) - round.graph.strength[move.vertex]) * round.price(move.vertex);
    const bool goes_ahead = (i32(bids[1]) == move.vertex) | (move.gain > crowding / 2);
    move.target = either(goes_ahead, move.target, REFUSED);
  }
  i64 gained = 0;
  for (i64 place : Block::share(n_moves)) {
    const auto [vertex, target, gain] = round.moves[place];
    if (target == REFUSED) continue;
    atomic_add(round.volume + round.community[vertex], -round.graph.strength[vertex]);
    atomic_add(round.volume + target, round.graph.strength[vertex]);
    atomic_store(round.community + vertex, target);
    gained += i64(gain);
  }
  Block::sync();
  return gained;
}

// A mover unsettles the neighbours that it is not joining. Other blocks may be moving some of
// them, but those are unsettled whichever community is read.
DEVICE void unsettle_neighbours(const Round& round) {
  const Graph& graph = round.graph;
  const auto mover = [&](i64 place) { return round.moves[place].vertex; };
  for_each_listed(round, *round.n_moves, mover, [&](auto team, i64 place) {
    const auto [vertex, target, gain] = round.moves[place];
    if (target == REFUSED) return;
    const i32 *neighbours = graph.neighbours, *community = round.community;
    bool* unsettled = round.unsettled;
    for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
      const i32 neighbour = neighbours[arc];
      // The mover is unsettled already, and writing to it saves a branch.
      unsettled[either(atomic_load(community + neighbour) == target, vertex, neighbour)] = true;
    }
  });
}

DEVICE void add_to_log(i64* entry, i64 amount) {
  amount = Warp::sum(amount);
  if (Warp::leads() && amount) atomic_add(entry, amount);
}

DEVICE Round part_in(const Graph& graph, i64 g, Crew crew, MoveState state, double resolution) {
  const Span seats = crew.part(Seating::seats(graph.n_vertices));
  // Each graph before this one may end in a seat that is partly empty.
  const i64 first_seat = graph.origin / ROUNDS + g + seats.first;
  return {graph,
          state.community + graph.origin,
          state.volume + graph.origin,
          state.unsettled + graph.origin,
          state.bids + 4 * graph.origin,
          state.choosers + first_seat,
          reinterpret_cast<Move*>(state.moves) + first_seat,
          state.n_moves + first_seat,
          seats,
          float(resolution / double(larger(graph.total, i64(1))))};
}

// `finer_start` is the `vertex_start` of the level below, if there is one. A graph that did not
// shrink there has finished.
KERNEL(begin_moves, GraphBatch batch, Crew crew, MoveState state, i64 each_alone,
       const i64* finer_start) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const Round round = part_in(graph, g, Crew{1}, state, 0);
    for (i64 vertex : Lane::items(crew.part(graph.n_vertices))) {
      if (each_alone)
        round.community[vertex] = vertex, round.volume[vertex] = graph.strength[vertex];
      round.unsettled[vertex] = true;
      for (int word = 0; word < 4; ++word) round.bids[4 * vertex + word] = 0;
      if (vertex % ROUNDS == 0) round.n_moves[vertex / ROUNDS] = 0;
      if (vertex > 0) continue;
      const bool shrank = !finer_start || graph.n_vertices < finer_start[g + 1] - finer_start[g];
      state.log[g] = shrank ? graph.total : 0;
    }
  }
}

// Runs `n_steps` steps a stage, on the graphs in `running` or else on all. A crew of several
// blocks takes one step, as only a stage's end synchronises it. The arcs read are logged
// only if `is_watched`, since all blocks add them to one word.
KERNEL(move_vertices, GraphBatch batch, Crew crew, MoveState state, const i32* running,
       i64 n_running, Spill spill, const u64* keys, i64 level, const double* resolution,
       i64 is_watched, i64 first_stage, i64 n_steps) {
  const int first_step = first_stage + stage_index();
  const i64 log_width = batch.n_graphs + 1;
  BLOCK_SHARED Round round;  // a copy for each lane would take half of a GPU's registers
  for (i64 place : crew.graphs(n_running)) {
    const i64 g = running ? running[place] : place;
    Block::sync();
    if (Block::leads()) round = part_in(batch[g], g, crew, state, resolution[g]);
    Block::sync();
    if (round.seats.size() == 0) continue;
    for (int step = first_step; step < first_step + n_steps; ++step) {
      const int sweep = step / STEPS_PER_SWEEP, number = step / 2 % ROUNDS;
      i64* log = state.log + (sweep + 1) * log_width;
      if (log[g - log_width] <= round.graph.total >> NEGLIGIBLE_GAIN_BITS) break;
      if (step % 2 == 0) {
        clear_bids(round, number + 1);
        const Seating seating{random_bits(keys[g], level << 32 | sweep), number};
        const i64 arcs = choose_moves(round, seating, spill);
        if (is_watched) add_to_log(log + batch.n_graphs, arcs);
      } else {
        add_to_log(log + g, make_moves(round, number));
        unsettle_neighbours(round);
      }
      Block::sync();
    }
  }
}

// Clears a sweep's last bids, so that other crews can take over.
KERNEL(withdraw_bids, GraphBatch batch, Crew crew, MoveState state, const i32* running,
       i64 n_running) {
  for (i64 place : crew.graphs(n_running)) {
    const i64 g = running ? running[place] : place;
    const Round round = part_in(batch[g], g, crew, state, 0);
    if (round.seats.size() == 0) continue;
    clear_bids(round, ROUNDS - 1);
    Block::sync();
    if (Block::leads()) *round.n_moves = 0;
  }
}

}  // namespace louvain_moves
