// Moves of one vertex. Each lane tries a later step against the same state, and the first step
// that changes the state is applied, so a warp follows exactly the path that one lane would.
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

// Runs `count` steps, and returns the sum of their amounts.
template <class Try, class Apply>
DEVICE i64 run_steps(const Chain& chain, i64 count, Try try_step, Apply apply) {
  i64 total = 0;
  for (i64 first = 0; first < count && !chain.outgrown();) {
    const i64 step = first + Warp::lane();
    const Trial trial = step < count ? try_step(step) : Trial{};
    const u32 accepted = Warp::ballot(trial.accepted);
    const int last = accepted ? lowest_bit(accepted) : Warp::size - 1;
    if (Warp::lane() <= last) total += trial.amount;
    if (accepted) apply(Warp::take(trial.move, last));
    first += last + 1;
  }
  Warp::sync();
  return Warp::sum(total);
}

struct Effect {
  float gain;  // in log likelihood
  i32 neighbours_left, neighbours_joined;
};

// What moving a vertex from slot r to slot s would do, in time proportional to its degree.
DEVICE Effect effect_of(const Chain& chain, i32 vertex, i32 r, i32 s) {
  const Model& model = chain.model;
  const auto tally = [&](i32 t) -> i32& { return chain.tally[t * Warp::size]; };
  Effect effect{};
  const i32 loops = model.loops[vertex];
  i32 n_touched = 0, degree = 2 * loops;
  tally(r) = tally(s) = 1;  // which keeps both off the list
  const i64* offsets = model.adjacency.offsets + vertex;
  for (i64 arc = offsets[0], end = offsets[1]; arc < end; ++arc) {
    const i32 t = chain.label[model.adjacency.neighbours[arc]], edges = model.count(arc);
    chain.touched[n_touched * Warp::size] = t;
    n_touched += tally(t) == 0;
    tally(t) += edges;
    degree += edges;
    effect.neighbours_left += t == r;
    effect.neighbours_joined += t == s;
  }
  const i32 to_r = tally(r) - 1, to_s = tally(s) - 1;
  tally(r) = tally(s) = 0;

  const Group old = chain.group(r), target = chain.group(s);
  const Group rest{old.size - 1, old.degree - degree, old.inner_edges - to_r - loops};
  const auto leave = model.joining(rest, {1, degree, to_r + loops});
  const auto join = model.joining(target, {1, degree, to_s + loops});
  const i32 between = chain.row(r)[s];
  Fixed exact = join.exact - leave.exact + model.log_factorial_change(between, to_r - to_s);

  const float p = chain.density, shrunk = p * rest.size, grown = p * (target.size + 1);
  const float before = 1 + p * old.size * target.size, after = 1 + grown * rest.size;
  float rounded = join.rounded - leave.rounded + to_float(chain.shrinking[r]) / old.size -
                  to_float(chain.growing[s]) / (target.size + 1);
  // Each of those two sums took the other group's size as fixed.
  rounded += (between + 1) * log_growth(before * after, p) - (to_r - to_s) * log_ratio(after, 1);

  ROLLED for (i32 i = 0; i < n_touched; ++i) {
    const i32 t = chain.touched[i * Warp::size], edges = tally(t);
    const float size = chain.size[t];
    tally(t) = 0;
    exact += model.log_factorial_change(chain.row(r)[t], -edges) +
             model.log_factorial_change(chain.row(s)[t], edges);
    rounded += edges * log_ratio(1 + shrunk * size, 1 + grown * size);
  }
  effect.gain = to_float(exact) + rounded;
  return effect;
}

DEVICE void accept(Chain& chain, Move move, Record& record) {
  chain.rearrange(move.from, move.to, [&] { chain.shift(move.vertex, move.from, move.to); });
  record.accept(to_fixed(move.gain));
}

// Offers each vertex in turn the group of a neighbour or, now and then, any group or a new one.
DEVICE void neighbour_steps(Chain& chain, i64 count, u64 key, Record& record) {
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
      run_steps(chain, count, try_step, [&](Move move) { accept(chain, move, record); }));
}

}  // namespace sbm
