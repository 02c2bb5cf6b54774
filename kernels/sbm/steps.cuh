// Moves of one vertex. Each lane tries a later step against the same state, and the first step
// that changes the state is applied, so a block follows exactly the path that one lane would.
#pragma once
#include "core/random.cuh"
#include "sbm/chain.cuh"

namespace sbm {

struct Move {
  i32 vertex, from, to;
  float gain;
  i32 position;  // of the vertex in Chain::members, for the paper's step
};

struct Trial {
  Move move;
  bool accepted;
  i64 amount;
};

// The lowest of the block's lanes that votes, or the block's size.
DEVICE int first_to_vote(bool vote) {
  if constexpr (Block::size > WARP_LANES) {
    return -Block::max(vote ? -Block::lane() : -Block::size);
  }
  const u32 votes = Warp::ballot(vote);
  return votes ? lowest_bit(votes) : Block::size;
}

DEVICE Move move_of_lane(Move own, int lane) {
  if constexpr (Block::size > WARP_LANES) {
    BLOCK_SHARED Move chosen;
    if (Block::lane() == lane) chosen = own;
    Block::sync();
    return chosen;
  }
  return Warp::take(own, lane);
}

// Runs a span of steps, and returns the sum of their amounts.
template <int WAYS, class Try, class Apply>
DEVICE i64 run_steps(const Chain<WAYS>& chain, Span steps, Try try_step, Apply apply) {
  i64 total = 0;
  while (steps.first < steps.last && !chain.outgrown()) {
    const i64 step = steps.first + Block::lane();
    const Trial trial = step < steps.last ? try_step(step) : Trial{};
    const int mover = first_to_vote(trial.accepted);
    if (Block::lane() <= mover) total += trial.amount;
    if (mover < Block::size) apply(move_of_lane(trial.move, mover));
    steps.first += smaller(mover + 1, Block::size);
  }
  Block::sync();
  return Block::sum(total);
}

struct Effect {
  float gain;  // in log likelihood
  i32 neighbours_left, neighbours_joined;
};

// What moving a vertex from slot r to slot s would do, in time proportional to its degree.
template <int WAYS>
DEVICE Effect effect_of(const Chain<WAYS>& chain, i32 vertex, i32 r, i32 s) {
  using Edges = Edges<WAYS>;
  const Model& model = chain.model;
  const auto tally = [&](i32 t) -> Edges& { return chain.tally[t * Block::size]; };
  Effect effect{};
  const i32 loops = model.loops[vertex];
  i32 n_touched = 0;
  Edges degree = Edges::loops(loops);
  constexpr Edges MARK{1};  // keeps r and s off the list
  tally(r) = tally(s) = MARK;
  const i64* offsets = model.adjacency.offsets + vertex;
  for (i64 arc = offsets[0], end = offsets[1]; arc < end; ++arc) {
    const i32 t = chain.label[model.adjacency.neighbours[arc]];
    const Edges edges = chain.count(arc);
    chain.touched[n_touched * Block::size] = t;
    n_touched += tally(t).total() == 0;
    tally(t) += edges;
    degree += edges;
    effect.neighbours_left += t == r;
    effect.neighbours_joined += t == s;
  }
  const Edges to_r = tally(r) - MARK, to_s = tally(s) - MARK;
  tally(r) = tally(s) = {};

  const Group<WAYS> old = chain.group(r), target = chain.group(s);
  const Group<WAYS> leaving{1, degree, to_r.total() + loops};
  const Group<WAYS> rest{old.size - 1, old.degree - degree, old.inner_edges - leaving.inner_edges};
  const auto leave = model.joining(rest, leaving);
  const auto join = model.joining(target, {1, degree, to_s.total() + loops});
  const Edges between = chain.row(r)[s], more_between = to_r.reversed() - to_s;
  Fixed exact = join.exact - leave.exact + model.log_factorial_change(between, more_between);

  const float p = chain.density, shrunk = p * rest.size, grown = p * (target.size + 1);
  const float before = 1 + p * old.size * target.size, after = 1 + grown * rest.size;
  float rounded = join.rounded - leave.rounded + to_float(chain.shrinking[r]) / old.size -
                  to_float(chain.growing[s]) / (target.size + 1);
  // Each of those two sums took the other group's size as fixed.
  rounded += (between.total() + WAYS) * log_growth(before * after, p) -
             more_between.total() * log_ratio(after, 1);

  ROLLED for (i32 i = 0; i < n_touched; ++i) {
    const i32 t = chain.touched[i * Block::size];
    const Edges edges = tally(t);
    const float size = chain.size[t];
    tally(t) = {};
    exact += model.log_factorial_change(chain.row(r)[t], -edges) +
             model.log_factorial_change(chain.row(s)[t], edges);
    rounded += edges.total() * log_ratio(1 + shrunk * size, 1 + grown * size);
  }
  effect.gain = to_float(exact) + rounded;
  return effect;
}

template <int WAYS>
DEVICE void accept(Chain<WAYS>& chain, Move move, Record& record) {
  chain.rearrange(move.from, move.to, [&] { chain.shift(move.vertex, move.from, move.to); });
  record.accept(to_fixed(move.gain));
}

// Offers each vertex in turn the group of a neighbour or, now and then, any group or a new one.
template <int WAYS>
DEVICE void neighbour_steps(Chain<WAYS>& chain, Span vertices, u64 key, Record& record) {
  constexpr float ANY_GROUP = 0.1f;
  const Adjacency& adjacency = chain.model.adjacency;
  const auto try_step = [&](i32 vertex) {
    const u64 bits = random_bits(key, 2 * i64(vertex));
    const i32 r = chain.label[vertex], arcs = adjacency.degree(vertex);
    const i32 choices = chain.k + (chain.size[r] > 1);
    const i32 s =
        arcs == 0 || u32(bits >> 32) < u32(ANY_GROUP * 0x1p32f)
            ? chain.slots[random_below(bits, choices)]
            : chain.label[adjacency
                              .neighbours[adjacency.offsets[vertex] + random_below(bits, arcs)]];
    if (s == r) return Trial{};
    const Effect effect = effect_of(chain, vertex, r, s);
    const auto prior = [&](i32 others) {
      return others ? others + 1.0f : choices / (chain.model.n_vertices - 2.0f);
    };
    const auto chance = [&](i32 neighbours) {
      return ANY_GROUP * larger(arcs, 1) + (1 - ANY_GROUP) * choices * neighbours;
    };
    const float needed =
        log_uniform_over(random_bits(key, 2 * i64(vertex) + 1),
                         prior(chain.size[s]) * chance(effect.neighbours_left),
                         prior(chain.size[r] - 1) * chance(effect.neighbours_joined));
    return Trial{{vertex, r, s, effect.gain}, effect.gain > needed, 1};
  };
  record.propose(
      run_steps(chain, vertices, try_step, [&](Move move) { accept(chain, move, record); }));
}

}  // namespace sbm
