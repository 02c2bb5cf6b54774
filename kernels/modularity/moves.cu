// Louvain's local moves, in parallel and yet the same on any number of lanes.
//
// A sweep is ROUNDS rounds, each over a hashed share of the vertices. In a round they choose
// against a frozen state, a guard turns away herds, and the rest move. Sums are integers.
#include "core/appender.cuh"
#include "core/rounds.cuh"
#include "core/tally.cuh"
#include "modularity/batch.cuh"

namespace louvain_moves {

constexpr int STEPS_PER_SWEEP = 3 * ROUNDS;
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
  u64* bids;  // by community: the strength that wants in, then the best bid
  i32* choosers;
  Move* moves;
  i32* n_moves;
  Span seats;
  float pressure;  // resolution / total

  DEVICE float price(i32 vertex) const { return float(graph.strength[vertex]) * pressure; }
  DEVICE u64* bids_for(i32 target) const { return bids + 2 * i64(target); }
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

// Lists the moves that pay, and bids for them.
DEVICE void choose_moves(const Round& round, Seating seating, Spill spill) {
  const Graph& graph = round.graph;
  const i64 n_choosers = list_choosers(round, seating);
  Tallies tallies(spill);
  Appender<Block, Move> moves;
  const auto chooser = [&](i64 place) { return round.choosers[place]; };
  for_each_listed(round, n_choosers, chooser, [&](auto team, i64 place) {
    const i32 vertex = chooser(place);
    const Move move = best_move(team, round, vertex, seating.key, tallies);
    if (!team.leads()) return;
    const bool pays = (move.target != round.community[vertex]) &
                      (move.gain > LEAST_GAIN * float(graph.strength[vertex]));
    round.unsettled[vertex] = pays;
    moves.append_if(pays, [&](i64 place) { round.moves[place] = move; });
  });
  const i64 n_moves = moves.close();
  if (Block::leads()) *round.n_moves = n_moves;
  for (i64 place : Block::share(n_moves)) {
    prefetch(round.bids_for(round.moves[smaller(place + 8, n_moves - 1)].target));
    const auto [vertex, target, gain] = round.moves[place];
    const i64 strength = graph.strength[vertex];
    atomic_add(round.bids_for(target), u64(strength));
    atomic_max(round.bids_for(target) + 1, u64(ranked(gain / float(strength), vertex)));
  }
}

// A mover goes ahead if it bid best, or if its gain covers its half of the crowding that it and
// the other bidders cause each other. It then unsettles the neighbours that it is not joining.
DEVICE void turn_away_herds(const Round& round) {
  const i64 n_moves = *round.n_moves;
  const Graph& graph = round.graph;
  for (i64 place : Block::share(n_moves)) {
    Move& move = round.moves[place];
    const u64* bids = round.bids_for(move.target);
    const float crowding =
        float(i64(bids[0]) - graph.strength[move.vertex]) * round.price(move.vertex);
    const bool goes_ahead = (i32(bids[1]) == move.vertex) | (move.gain > crowding / 2);
    move.target = either(goes_ahead, move.target, REFUSED);
  }
  Block::sync();
  const auto mover = [&](i64 place) { return round.moves[place].vertex; };
  for_each_listed(round, n_moves, mover, [&](auto team, i64 place) {
    const auto [vertex, target, gain] = round.moves[place];
    if (target == REFUSED) return;
    for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
      const i32 neighbour = graph.neighbours[arc];
      // The mover is unsettled already, and writing to it saves a branch.
      round.unsettled[either(round.community[neighbour] == target, vertex, neighbour)] = true;
    }
  });
}

DEVICE void make_moves(const Round& round, i64* sweep_gain) {
  i64 gained = 0;
  for (i64 place : Block::share(*round.n_moves)) {
    const auto [vertex, target, gain] = round.moves[place];
    if (target == REFUSED) continue;
    atomic_add(round.volume + round.community[vertex], -round.graph.strength[vertex]);
    atomic_add(round.volume + target, round.graph.strength[vertex]);
    round.community[vertex] = target;
    round.bids_for(target)[0] = round.bids_for(target)[1] = 0;
    gained += i64(gain);
  }
  gained = Warp::sum(gained);
  if (Warp::leads() && gained) atomic_add(sweep_gain, gained);
}

DEVICE Round part_in(const Graph& graph, i64 g, Crew crew, MoveState state, double resolution) {
  const Span seats = crew.part(Seating::seats(graph.n_vertices));
  // Each graph before this one may end in a seat that is partly empty.
  const i64 first_seat = graph.origin / ROUNDS + g + seats.first;
  return {graph,
          state.community + graph.origin,
          state.volume + graph.origin,
          state.unsettled + graph.origin,
          state.bids + 2 * graph.origin,
          state.choosers + first_seat,
          reinterpret_cast<Move*>(state.moves) + first_seat,
          state.n_moves + first_seat,
          seats,
          float(resolution / double(larger(graph.total, i64(1))))};
}

// Runs `n_steps` steps a stage. A crew of several blocks takes one, as only a stage's end
// synchronises it. `gains` is sweeps by graphs, from the sweep before the first; a graph stops
// after a sweep that gains no more than its `negligible`.
KERNEL(move_vertices, GraphBatch batch, Crew crew, MoveState state, Spill spill, const u64* keys,
       i64 level, const double* resolution, i64* gains, const i64* negligible, i64 first_stage,
       i64 n_steps) {
  const int first_step = first_stage + stage_index();
  BLOCK_SHARED Round round;  // a copy for each lane would take half of a GPU's registers
  for (i64 g : crew.graphs(batch.n_graphs)) {
    Block::sync();
    if (Block::leads()) round = part_in(batch[g], g, crew, state, resolution[g]);
    Block::sync();
    if (round.seats.size() == 0) continue;
    for (int step = first_step; step < first_step + n_steps; ++step) {
      const i64 sweep = step / STEPS_PER_SWEEP;
      if (gains[sweep * batch.n_graphs + g] <= negligible[g]) break;
      if (step % 3 == 0) {
        const Seating seating{random_bits(keys[g], level << 32 | sweep), step / 3 % ROUNDS};
        choose_moves(round, seating, spill);
      }
      if (step % 3 == 1) turn_away_herds(round);
      if (step % 3 == 2) make_moves(round, gains + (sweep + 1) * batch.n_graphs + g);
      Block::sync();
    }
  }
}

}  // namespace louvain_moves
