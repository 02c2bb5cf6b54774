// Moves of one vertex. Each lane tries a later step against the same state, and the first step
// that changes the state is applied, so a block follows exactly the path that one lane would.
// A lane leaves a hub to the whole block, which tries it only if no earlier step succeeds.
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

// Whether a team must leave this vertex to the block. It then returns `for_the_block(vertex)`.
template <class Team>
DEVICE bool is_beyond(Team, const Model& model, i32 vertex) {
  return Team::size == 1 && model.is_hub(vertex);
}
DEVICE Trial for_the_block(i32 hub) { return {{hub}, true}; }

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

// Runs a span of steps, each by `try_step(team, step)`, and returns the sum of their amounts.
template <int WAYS, class Try, class Apply>
DEVICE i64 run_steps(const Chain<WAYS>& chain, Span steps, Try try_step, Apply apply) {
  i64 total = 0;
  while (steps.first < steps.last && !chain.outgrown()) {
    const i64 step = steps.first + Block::lane();
    Trial own = step < steps.last ? try_step(Lane{}, step) : Trial{};
    int mover;
    Move move;
    while ((mover = first_to_vote(own.accepted)) < Block::size) {
      move = move_of_lane(own.move, mover);
      if (!chain.model.is_hub(move.vertex)) break;
      if constexpr (Block::size > 1) {
        const Trial shared = try_step(Block{}, steps.first + mover);
        if (Block::lane() == mover) own = shared;
        move = shared.move;
        if (shared.accepted) break;
      }
    }
    if (Block::lane() <= mover) total += own.amount;
    if (mover < Block::size) apply(move);
    steps.first += smaller(mover + 1, Block::size);
  }
  Block::sync();
  return Block::sum(total);
}

// A vertex's edges to slots r and s, and its sums with a gain of `term(t, edges)` for each other
// slot that it links to.
template <int WAYS>
struct Row {
  Edges<WAYS> to_r, to_s;
  RowSums<WAYS> sums;
};

template <int WAYS, class Team, class Term>
DEVICE Row<WAYS> read_row(Team team, const Chain<WAYS>& chain, i32 vertex, i32 r, i32 s,
                          Term term) {
  using Edges = Edges<WAYS>;
  RowSums<WAYS> sums{};
  const bool are_single = WAYS == 1 && !chain.model.arc_counts;
  const auto for_each_arc = [&](auto add) {
    for (i64 arc : chain.model.arcs(team, vertex)) {
      const i32 t = chain.label[chain.model.adjacency.neighbours[arc]];
      const Edges edges = chain.count(arc);
      add(t, edges);
      if (!are_single) sums.count(edges, t == r, t == s);
    }
  };
  const auto row = [&](Edges to_r, Edges to_s) -> Row<WAYS> {
    if (!are_single) return {to_r, to_s, sums};
    const Edges degree{chain.model.adjacency.degree(vertex)};
    return {to_r, to_s, {sums.gain, degree, to_r.total(), to_s.total()}};
  };
  if constexpr (Team::size > 1) {
    Edges* to = chain.block_edges;
    Team::sync();
    for (i64 t : Team::share(chain.width)) to[t] = {};
    Team::sync();
    for_each_arc([&](i32 t, Edges edges) { to[t].add(edges); });
    Team::sync();
    ROLLED for (i64 t : Team::share(chain.width)) {
      if (t != r && t != s && to[t].total() > 0) sums.gain += term(t, to[t]);
    }
    sums = Team::sum(sums);
    return row(to[r], to[s]);
  } else {
    const auto to = [&](i32 t) -> Edges& { return chain.lane_edges[t * Block::size]; };
    constexpr Edges MARK{1};  // keeps r and s off the list
    i32 n_touched = 0;
    to(r) = to(s) = MARK;
    for_each_arc([&](i32 t, Edges edges) {
      chain.touched[n_touched * Block::size] = t;
      n_touched += to(t).total() == 0;
      to(t) += edges;
    });
    const Edges to_r = to(r) - MARK, to_s = to(s) - MARK;
    to(r) = to(s) = {};
    ROLLED for (i32 i = 0; i < n_touched; ++i) {
      const i32 t = chain.touched[i * Block::size];
      sums.gain += term(t, to(t));
      to(t) = {};
    }
    return row(to_r, to_s);
  }
}

struct Effect {
  float gain;  // in log likelihood
  i32 neighbours_left, neighbours_joined;
};

// What moving a vertex from slot r to slot s would do, in time proportional to its degree.
template <int WAYS, class Team>
DEVICE Effect effect_of(Team team, const Chain<WAYS>& chain, i32 vertex, i32 r, i32 s) {
  using Edges = Edges<WAYS>;
  const Model& model = chain.model;
  const float p = chain.density, shrunk = p * (chain.size[r] - 1), grown = p * (chain.size[s] + 1);
  const auto [to_r, to_s, sums] = read_row(team, chain, vertex, r, s, [&](i32 t, Edges edges) {
    const float size = chain.size[t];
    return model.log_factorial_change(chain.row(r)[t], -edges) +
           model.log_factorial_change(chain.row(s)[t], edges) +
           to_fixed(edges.total() * log_ratio(1 + shrunk * size, 1 + grown * size));
  });
  const i32 loops = model.loops[vertex];
  const Edges degree = sums.degree + Edges::loops(loops);
  const Group<WAYS> old = chain.group(r), target = chain.group(s);
  const Group<WAYS> leaving{1, degree, to_r.total() + loops};
  const Group<WAYS> rest{old.size - 1, old.degree - degree, old.inner_edges - leaving.inner_edges};
  const auto leave = model.joining(rest, leaving);
  const auto join = model.joining(target, {1, degree, to_s.total() + loops});
  const Edges between = chain.row(r)[s], more_between = to_r.reversed() - to_s;
  const Fixed exact =
      sums.gain + join.exact - leave.exact + model.log_factorial_change(between, more_between);

  const float before = 1 + p * old.size * target.size, after = 1 + grown * rest.size;
  float rounded = join.rounded - leave.rounded + to_float(chain.shrinking[r]) / old.size -
                  to_float(chain.growing[s]) / (target.size + 1);
  // Each of those two sums took the other group's size as fixed.
  rounded += (between.total() + WAYS) * log_growth(before * after, p) -
             more_between.total() * log_ratio(after, 1);
  return {to_float(exact) + rounded, sums.neighbours_left, sums.neighbours_joined};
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
  const auto try_step = [&](auto team, i32 vertex) {
    const u64 bits = random_bits(key, 2 * i64(vertex));
    const i32 r = chain.label[vertex], arcs = adjacency.degree(vertex);
    const i32 choices = chain.k + (chain.size[r] > 1);
    const i32 s =
        arcs == 0 || u32(bits >> 32) < u32(ANY_GROUP * 0x1p32f)
            ? chain.slots[random_below(bits, choices)]
            : chain.label[adjacency
                              .neighbours[adjacency.offsets[vertex] + random_below(bits, arcs)]];
    if (s == r) return Trial{};
    if (is_beyond(team, chain.model, vertex)) return for_the_block(vertex);
    const Effect effect = effect_of(team, chain, vertex, r, s);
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
