// The step of Riolo, Cantwell, Reinert and Newman, "Efficient method for estimating the number of
// communities in a network". It draws two groups and then a member, which cancels the prior.
#pragma once
#include "sbm/steps.cuh"

namespace sbm {

// Lists each slot's vertices in `members` from `first_member` on, with room after them for more.
template <int WAYS>
DEVICE void list_members(const Chain<WAYS>& chain) {
  const i32 n = chain.model.n_vertices, spare = n / chain.width + 1;
  Block::sync();
  if (Block::leads()) {
    for (i32 t = 0, at = 0; t < chain.width; at += chain.size[t++] + spare) {
      chain.first_member[t] = at;
    }
  }
  Block::sync();
  // One warp keeps the vertices in order.
  for (i64 first = 0; first < n && Warp::index() == 0; first += Warp::size) {
    const i64 vertex = first + Warp::lane();
    const i32 slot = vertex < n ? chain.label[vertex] : -1;
    i32 ahead = 0;
    for (int lane = 0; lane < Warp::size - 1; ++lane) {
      ahead += Warp::take(slot, lane) == slot && lane < Warp::lane();
    }
    if (vertex < n) chain.members[chain.first_member[slot] + ahead] = vertex;
    Warp::sync();
    if (vertex < n) Warp::add(chain.first_member + slot, 1);
    Warp::sync();
  }
  Block::sync();
  for (i64 t : Block::share(chain.width)) chain.first_member[t] -= chain.size[t];
  Block::sync();
}

// The vertex that each step draws, if the chain stays as it is until then.
template <int WAYS>
struct Picks {
  const Chain<WAYS>& chain;
  u64 key;

  DEVICE i32 group(i64 step) const { return random_below(random_bits(key, 3 * step), chain.k); }
  DEVICE i32 position(i64 step) const {
    const i32 r = chain.slots[group(step)];
    return chain.first_member[r] +
           random_below(random_bits(key, 3 * step + 1) >> 32, chain.size[r]);
  }
  DEVICE i32 vertex(i64 step) const { return chain.members[position(step)]; }

  // On a large graph, each of the loads that lead to a vertex's neighbours misses the cache.
  DEVICE void look_ahead(i64 step) const {
    constexpr int CACHED_VERTICES = 1 << 15, LEAD = 3;
    const Model& model = chain.model;
    if (model.n_vertices <= CACHED_VERTICES) return;
    const i32 later = vertex(step + 2 * LEAD), sooner = vertex(step + LEAD);
    prefetch(chain.members + position(step + 3 * LEAD));
    prefetch(model.adjacency.offsets + later);
    prefetch(model.loops + later);
    prefetch(model.adjacency.neighbours + model.adjacency.offsets[sooner]);
    prefetch(model.adjacency.neighbours + model.adjacency.offsets[sooner + 1]);
  }
};

// A vertex of more than `most_arcs` arcs moves in neither direction, which keeps the balance.
template <int WAYS>
DEVICE void paper_steps(Chain<WAYS>& chain, i64 count, i64 most_arcs, u64 key, Record& record) {
  if (count == 0) return;
  const i32 n = chain.model.n_vertices;
  const Picks<WAYS> picks{chain, key};
  list_members(chain);
  const auto try_step = [&](auto team, i64 step) {
    picks.look_ahead(step);
    const i32 from = picks.group(step), r = chain.slots[from];
    const i32 position = picks.position(step), vertex = chain.members[position];
    const bool opens = random_below(random_bits(key, 3 * step + 1), n - 1) == 0;
    if ((opens ? chain.size[r] : chain.k) == 1) return Trial{};
    if (chain.model.adjacency.degree(vertex) > most_arcs) return Trial{};
    if (is_beyond(team, chain.model, vertex)) return for_the_block(vertex);
    const i32 other = random_below(random_bits(key, 3 * step) >> 32, chain.k - 1);
    const i32 s = chain.slots[opens ? chain.k : other + (other >= from)];
    const float gain = effect_of(team, chain, vertex, r, s).gain;
    const float needed = log_uniform_over(random_bits(key, 3 * step + 2), 1, 1);
    return Trial{{vertex, r, s, gain, position}, gain > needed, 1};
  };
  const auto apply = [&](Move move) {
    const i32 width = chain.width;
    accept(chain, move, record);
    const auto end = [&](i32 slot) { return chain.first_member[slot] + chain.size[slot]; };
    const i32 limit = move.to + 1 < width ? chain.first_member[move.to + 1] : 2 * n + width;
    if (chain.width > width || end(move.to) > limit) {
      list_members(chain);
    } else if (Block::leads()) {
      chain.members[move.position] = chain.members[end(move.from)];
      chain.members[end(move.to) - 1] = move.vertex;
    }
    Block::sync();
  };
  record.propose(run_steps(chain, {0, count}, try_step, apply));
}

}  // namespace sbm
