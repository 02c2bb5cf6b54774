// All that the posterior needs to know of a partition: its groups' sizes and the edges between
// them.
#pragma once
#include "sbm/model.cuh"

namespace sbm {

// The tables of many partitions, one row each: the class of the same name in sbm/_counts.py.
struct Counts {
  i32* sizes;
  i32* degrees;
  i32* links;
  i64 capacity;
};

// Each group has a slot. Empty slots add nothing to any sum, so loops need no test for them.
template <int WAYS>
struct Tables {
  i32* size;
  Edges<WAYS>* degree;
  Edges<WAYS>* links;  // between slots, as the row sees them; the diagonal counts both ends
  i32 capacity;

  static DEVICE Tables of(const Counts& counts, i64 partition) {
    const i64 first = partition * counts.capacity;
    return {counts.sizes + first, reinterpret_cast<Edges<WAYS>*>(counts.degrees) + first,
            reinterpret_cast<Edges<WAYS>*>(counts.links) + first * counts.capacity,
            i32(counts.capacity)};
  }

  DEVICE Edges<WAYS>* row(i32 slot) const { return links + i64(slot) * capacity; }

  DEVICE Group<WAYS> group(i32 slot) const {
    return {size[slot], degree[slot], row(slot)[slot].total() / 2};
  }

  // What the i-th group, in `slot_of(i)`, adds to the log posterior weight of those before it.
  // Returns this lane's part of that.
  template <class SlotOf>
  DEVICE Fixed score_term(const Model& model, i32 i, SlotOf slot_of) const {
    const i32 r = slot_of(i);
    Fixed sum = 0;
    if (Warp::leads()) {
      sum = model.own_term(group(r)) + model.log_factorial(size[r]) + model.opening_term(i + 1);
    }
    ROLLED for (i64 j : Warp::share(i)) {
      sum += model.edge_term(row(r)[slot_of(j)], double(size[r]) * size[slot_of(j)]);
    }
    return sum;
  }

  // Takes over another's slots, in the order that `slot_of` gives.
  template <class SlotOf>
  DEVICE void copy(const Tables& from, SlotOf slot_of) const {
    for (i64 r : Block::share(capacity)) {
      size[r] = from.size[slot_of(r)], degree[r] = from.degree[slot_of(r)];
    }
    ROLLED for (i32 r = 0; r < capacity; ++r) {
      const Edges<WAYS>* theirs = from.row(slot_of(r));
      for (i64 t : Block::share(capacity)) row(r)[t] = theirs[slot_of(t)];
    }
  }
};

}  // namespace sbm
