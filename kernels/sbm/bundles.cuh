// Moving a tight knot of vertices as one, which single steps could only do by first breaking it.
#pragma once
#include "core/random.cuh"
#include "sbm/transfer.cuh"

namespace sbm {

// The members of a bundle that lie in slot r. Their edges to each slot go to `chain.block_edges`.
template <int WAYS>
DEVICE Group<WAYS> part_of(const Chain<WAYS>& chain, const i32* members, i32 n_members, i32 r) {
  using Edges = Edges<WAYS>;
  const Model& model = chain.model;
  const i32 marked = chain.empty_slot();
  const auto relabel = [&](i32 from, i32 to) {
    Block::sync();
    for (i64 i : Block::share(n_members)) {
      if (chain.label[members[i]] == from) chain.label[members[i]] = to;
    }
    Block::sync();
  };
  Block::sync();
  for (i64 t : Block::share(chain.width)) chain.block_edges[t] = {};
  for (i64 i : Block::share(n_members)) {
    prefetch(model.adjacency.neighbours + model.adjacency.offsets[members[i]]);
    prefetch(model.loops + members[i]);
  }
  relabel(r, marked);
  i32 size = 0;
  Edges inner{}, outer{};
  const auto member = [&](i32 i) { return members[i]; };
  chain.for_each_vertex(n_members, member, [&](auto team, i32 i) {
    const i32 vertex = members[i];
    if (chain.label[vertex] != marked) return;
    if (team.leads()) ++size, inner += Edges::loops(model.loops[vertex]);
    for (i64 arc : model.arcs(team, vertex)) {
      const i32 t = chain.label[model.adjacency.neighbours[arc]];
      const Edges edges = chain.count(arc), leaving = t == marked ? Edges{} : edges;
      chain.block_edges[t].add(leaving);
      outer += leaving;
      inner += edges - leaving;
    }
  });
  relabel(marked, r);
  return {Block::sum(size), Block::sum(inner + outer), Block::sum(inner.total()) / 2};
}

// Draws a slot other than r in proportion to `chain.block_edges`, by a race of exponential clocks.
template <int WAYS>
DEVICE i32 linked_slot(const Chain<WAYS>& chain, i32 r, u64 key) {
  u64 first = ~0ull;
  for (i64 t : Block::share(chain.width)) {
    const i32 edges = chain.block_edges[t].total();
    if (t == r || edges == 0) continue;
    const float time = fabsf(log_uniform_over(random_bits(key, t), 1, 1)) / edges;
    first = smaller(first, u64(float_bits(time)) << 32 | t);
  }
  return u32(~Block::max(~first));
}

// Offers one group's share of a bundle a group that it links to or, now and then, any or a new one.
template <int WAYS>
DEVICE void bundle_step(Chain<WAYS>& chain, u64 key, Record& record) {
  constexpr float ANY_GROUP = 0.25f;
  const Bundles& bundles = chain.model.bundles;
  const u64 bits = random_bits(key, 0), choice = random_bits(key, 1);
  const i64* offsets = bundles.offsets + random_below(bits, bundles.n_bundles);
  const i32* members = bundles.members + offsets[0];
  const i32 n_members = offsets[1] - offsets[0];
  const i32 r = chain.label[members[random_below(bits >> 32, n_members)]];
  const Group<WAYS> part = part_of(chain, members, n_members, r);
  const Edges<WAYS>* edges = chain.block_edges;
  const i32 choices = chain.k - (part.size == chain.size[r]);
  if (choices == 0) return;

  const auto ways_out = [&](i32 from) {
    return part.degree.total() - 2 * part.inner_edges - edges[from].total();
  };
  const auto chance = [&](i32 from, i32 to) {
    if (ways_out(from) == 0) return 1.0f / choices;
    return ANY_GROUP / choices + (1 - ANY_GROUP) * edges[to].total() / ways_out(from);
  };
  const i32 any = random_below(choice, choices);
  const i32 s = ways_out(r) == 0 || random_unit(choice >> 32) < ANY_GROUP
                    ? chain.slots[any + (any >= chain.rank[r])]
                    : linked_slot(chain, r, random_bits(key, 2));
  // With other members waiting in s, no step could undo this one.
  i32 waiting = 0;
  for (i64 i : Block::share(n_members)) waiting += chain.label[members[i]] == s;
  if (Block::sum(waiting) > 0) return;

  record.propose(1);
  const Transfer change = transfer(chain, r, s, part, edges, chain.k);
  const float needed = log_uniform_over(random_bits(key, 3), chance(s, r), chance(r, s));
  if (change.total() <= to_fixed(needed)) return;
  chain.rearrange(r, s, [&] {
    for (i32 i = 0; i < n_members; ++i) {
      if (chain.label[members[i]] == r) chain.shift(members[i], r, s);
    }
  });
  record.accept(change.likelihood);
}

}  // namespace sbm
