// Swaps the ends of pairs of edges, which keeps every degree (detection/_shuffle.py).
#include "core/random.cuh"
#include "core/team.cuh"

namespace shuffle {

constexpr int SLOTS_PER_EDGE = 4;
constexpr i32 FREE = -1;

struct Swaps {
  i64 n_edges;
  const i32* tails;
  i32* heads;
  i64* proposed;  // by edge: the pair of vertices that it would join
  bool* refused;
  i32* slots;  // a hash table of edges, by what they propose

  // Edge i of the first half swaps with this one of the second. An odd one out stays as it is.
  DEVICE i64 partner(i64 edge, i64 round) const {
    const u32 half = n_edges / 2;
    return half + u32(edge + half - u32(round) % half) % half;
  }
  DEVICE i64 present(i64 edge) const { return pair_of(tails[edge], heads[edge]); }
  DEVICE u32 n_slots() const { return SLOTS_PER_EDGE * n_edges; }
  DEVICE u32 first_slot(i64 pair) const { return random_below(random_bits(0, pair), n_slots()); }
  DEVICE u32 next_slot(u32 slot) const { return slot + 1 == n_slots() ? 0 : slot + 1; }

  static DEVICE i64 pair_of(i64 u, i64 v) { return smaller(u, v) << 32 | larger(u, v); }
};

DEVICE void propose(const Swaps& swaps, i64 edge, i64 other) {
  swaps.proposed[edge] = Swaps::pair_of(swaps.tails[edge], swaps.heads[other]);
  swaps.refused[edge] = swaps.tails[edge] == swaps.heads[other];
}

DEVICE void refuse_if_proposed_twice(const Swaps& swaps, i32 edge) {
  const i64 pair = swaps.proposed[edge];
  for (u32 slot = swaps.first_slot(pair);; slot = swaps.next_slot(slot)) {
    const i32 rival = atomic_swap_if(swaps.slots + slot, FREE, edge);
    if (rival == FREE) return;
    if (swaps.proposed[rival] != pair) continue;
    swaps.refused[edge] = swaps.refused[rival] = true;
    return;
  }
}

DEVICE void refuse_any_proposal_of(const Swaps& swaps, i64 pair) {
  for (u32 slot = swaps.first_slot(pair); swaps.slots[slot] != FREE; slot = swaps.next_slot(slot)) {
    if (swaps.proposed[swaps.slots[slot]] == pair) swaps.refused[swaps.slots[slot]] = true;
  }
}

// Four stages a round. A swap is refused if it would make a loop or repeat an edge.
KERNEL(swap_ends, Swaps swaps, i64 first_stage) {
  const i64 stage = first_stage + stage_index(), round = stage / 4, half = swaps.n_edges / 2;
  const auto coming = [&](i64 edge) { return smaller(edge + 16, 2 * half - 1); };
  if (stage % 4 == 0) {
    for (i64 slot : Lane::items(swaps.n_slots())) swaps.slots[slot] = FREE;
    for (i64 edge : Lane::items(half)) {
      propose(swaps, edge, swaps.partner(edge, round));
      propose(swaps, swaps.partner(edge, round), edge);
    }
  } else if (stage % 4 == 1) {
    for (i64 edge : Lane::items(2 * half)) {
      prefetch(swaps.slots + swaps.first_slot(swaps.proposed[coming(edge)]));
      refuse_if_proposed_twice(swaps, edge);
    }
  } else if (stage % 4 == 2) {
    for (i64 edge : Lane::items(swaps.n_edges)) {
      prefetch(swaps.slots + swaps.first_slot(swaps.present(coming(edge))));
      refuse_any_proposal_of(swaps, swaps.present(edge));
    }
  } else {
    for (i64 edge : Lane::items(half)) {
      const i64 other = swaps.partner(edge, round);
      if (swaps.refused[edge] | swaps.refused[other]) continue;
      const i32 head = swaps.heads[edge];
      swaps.heads[edge] = swaps.heads[other];
      swaps.heads[other] = head;
    }
  }
}

}  // namespace shuffle
