// The block generator: moves drawn weights among the pairs between two classes of vertices.
//
// Each weight, heaviest first, goes to the unused pair with the most budget left. That is
// sequential, so one lane takes one block of one variant.
#include "core/random.cuh"
#include "core/team.cuh"
#include "noise/variants.cuh"

namespace placement {

// Budgets that no weight reaches.
constexpr i64 RETIRING = 1ll << 60, NONE = -2 * RETIRING;

// See noise/_placement.py.
struct Blocks {
  i64 n_blocks;
  const i64* link_start;
  const i32* links;
  const i64* side_start;
  const i32* vertices;
  const i64* budgets;
};

struct Candidate {
  i64 budget;
  i64 partner_bound;  // no unused pair of this source has a target with more budget
  i64 vertex;

  DEVICE bool precedes(const Candidate& other) const {
    return budget != other.budget ? budget > other.budget : vertex < other.vertex;
  }
};

// A binary heap from the richest candidate down. Budgets only fall.
struct Heap {
  Candidate* at;
  i64 size;

  DEVICE void spend(i64 node, i64 amount) const {
    Candidate sinking = at[node];
    sinking.budget -= amount;
    for (i64 child; (child = 2 * node + 1) < size; node = child) {
      child += child + 1 < size && at[child + 1].precedes(at[child]);
      if (!at[child].precedes(sinking)) break;
      at[node] = at[child];
    }
    at[node] = sinking;
  }

  // Visits the root, and the children of each node for which `visit` returns true.
  template <class Visit>
  DEVICE void search(Visit visit) const {
    for (i64 node = 0;; ++node) {
      while (node < size && visit(node)) node = 2 * node + 1;
      while (node > 0 && node % 2 == 0) node = node / 2 - 1;
      if (node == 0) return;
    }
  }
};

// An open-addressed set of pairs, whose slots start at zero.
struct UsedPairs {
  u64* slots;
  u32 size;
  bool unordered;

  DEVICE u64 key(u64 u, u64 v) const { return unordered && v < u ? v << 32 | u : u << 32 | v; }

  DEVICE u64& slot(u64 pair) const {
    u32 place = random_below(pair * 0x9e3779b97f4a7c15ull >> 32, size);
    while (slots[place] && slots[place] != pair) place = place + 1 < size ? place + 1 : 0;
    return slots[place];
  }
};

// Nodes of the two heaps.
struct Pair {
  i64 source, target;
};

// Ties go to the lowest source, and then to the lowest target.
DEVICE Pair richest_unused_pair(const Heap& sources, const Heap& targets, const UsedPairs& used) {
  Pair best{};
  Candidate best_sum{2 * NONE};
  sources.search([&](i64 node) {
    Candidate& source = sources.at[node];
    const auto could_win = [&](i64 partner) {
      return Candidate{source.budget + partner, 0, source.vertex}.precedes(best_sum);
    };
    if (!could_win(targets.at[0].budget)) return false;
    if (!could_win(source.partner_bound)) return true;

    Candidate partner{NONE};
    i64 partner_node = -1;
    targets.search([&](i64 other) {
      const Candidate& target = targets.at[other];
      if (!target.precedes(partner)) return false;
      if (target.budget > source.partner_bound || target.vertex == source.vertex) return true;
      if (used.slot(used.key(source.vertex, target.vertex))) return true;
      partner = target;
      partner_node = other;
      return false;
    });
    source.partner_bound = partner.budget;
    if (partner_node >= 0 && could_win(partner.budget)) {
      best = {node, partner_node};
      best_sum = {source.budget + partner.budget, 0, source.vertex};
    }
    return true;
  });
  return best;
}

DEVICE Heap fill_heap(const Blocks& blocks, i64 side, Candidate* memory) {
  const i64 first = blocks.side_start[side], last = blocks.side_start[side + 1];
  for (i64 i = first; i < last; ++i) memory[i] = {blocks.budgets[i], -NONE, blocks.vertices[i]};
  return {memory + first, last - first};
}

// `source` and `destination` are variants by links. `heaps` has three words for each candidate
// of each variant, and `pairs` three zeroed words for each link.
KERNEL(place_links, Blocks blocks, Variants drawn, i64 directed, i64* heaps, u64* pairs,
       i32* source, i32* destination) {
  // A warp's lanes take the same block of neighbouring variants, and so finish together.
  const i64 n_tiles = (drawn.n_variants + Warp::size - 1) / Warp::size;
  for (i64 task : Warp::items(n_tiles * blocks.n_blocks)) {
    const i64 block = task % blocks.n_blocks;
    const i64 variant = task / blocks.n_blocks * Warp::size + Warp::lane();
    if (variant >= drawn.n_variants) continue;

    Candidate* memory =
        reinterpret_cast<Candidate*>(heaps) + variant * blocks.side_start[2 * blocks.n_blocks];
    const Heap sources = fill_heap(blocks, 2 * block, memory);
    const Heap own_targets = fill_heap(blocks, 2 * block + 1, memory);
    const Heap targets = own_targets.size ? own_targets : sources;
    const Span span{blocks.link_start[block], blocks.link_start[block + 1]};
    const i64 origin = variant * drawn.n_links;
    const UsedPairs used{pairs + 3 * (origin + span.first), u32(3 * span.size()), !directed};

    for (i64 i = span.first; i < span.last; ++i) {
      const Pair pair = richest_unused_pair(sources, targets, used);
      const u64 ends = used.key(sources.at[pair.source].vertex, targets.at[pair.target].vertex);
      used.slot(ends) = ends;
      const i64 link = blocks.links[i], weight = drawn.weight(variant, link);
      source[origin + link] = ends >> 32;
      destination[origin + link] = u32(ends);
      // A leader's partner has no other pair to offer, and would only slow the searches down.
      const i64 from_source = targets.size == 1 ? RETIRING : weight;
      // If the two share a heap, the deeper one must sink first.
      if (pair.source > pair.target) sources.spend(pair.source, from_source);
      targets.spend(pair.target, sources.size == 1 ? RETIRING : weight);
      if (pair.source <= pair.target) sources.spend(pair.source, from_source);
    }
  }
}

}  // namespace placement
