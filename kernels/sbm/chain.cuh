// One chain's partition with its counts, which a warp builds from the labels and keeps current.
#pragma once
#include "sbm/model.cuh"

namespace sbm {

// Working memory, one row a chain, for partitions of fewer than `capacity` groups.
struct Workspace {
  i64* slopes;
  i32* links;
  i32* groups;
  i32* tallies;
  u16* touched;
  u16* labels;
  i32* members;
  float* fields;
  i64 capacity;
};

// What one kind of move has done to a chain.
struct Record {
  i64 proposed;  // attempts that would have changed the partition
  i64 accepted;
  Fixed gain;  // in log likelihood

  DEVICE void propose(i64 count) {
    if (Warp::leads()) proposed += count;
  }
  DEVICE void accept(Fixed change) {
    if (Warp::leads()) ++accepted, gain += change;
  }
};

// Hands out a warp's share of on-chip memory while it lasts, and then the chain's workspace.
struct Placement {
  u8* chip;
  i64 room;
  i64 row;
  i64 used = 0;

  template <class T>
  DEVICE T* operator()(T* rows, i64 length) {
    const i64 bytes = (length * sizeof(T) + 7) / 8 * 8;
    if (used + bytes > room) return rows + row * length;
    used += bytes;
    return reinterpret_cast<T*>(chip + used - bytes);
  }
};

// A group keeps its slot for as long as it lives. Empty slots add nothing to any sum, so loops run
// over all `width` slots without a test; at least one of them is always empty.
struct Chain {
  static constexpr int WIDTH_STEP = 4;

  const Model model;
  const float density;
  const i32 capacity;
  i32 k = 0;
  i32 width = 0;

  u16* label;
  i32* size;
  i32* degree;
  i32* slots;  // the k groups, then the empty slots
  i32* rank;   // each slot's position in `slots`
  i32* links;  // edges between slots; the diagonal counts each twice
  // A move changes the edge terms of its two groups with every other group, even where no edge
  // moves. These hold that change, times the larger of the group's sizes before and after.
  Fixed* shrinking;
  Fixed* growing;
  // For the moves' own use.
  i32* tally;    // each lane's edges by slot, zero between steps
  u16* touched;  // each lane's list of the slots in its tally
  i32* by_slot;
  i32* members;
  float* field;

  DEVICE Chain(const Model& model, const Workspace& space, Placement place, const i32* labels)
      : model(model), density(model.density), capacity(space.capacity) {
    shrinking = place(space.slopes, 2 * capacity);
    growing = shrinking + capacity;
    size = place(space.groups, 5 * capacity);
    degree = size + capacity;
    slots = degree + capacity;
    rank = slots + capacity;
    by_slot = rank + capacity;
    tally = place(space.tallies, Warp::size * capacity) + Warp::lane();
    touched = place(space.touched, Warp::size * capacity) + Warp::lane();
    links = place(space.links, i64(capacity) * capacity);
    label = place(space.labels, model.n_vertices);
    members = place(space.members, 2 * model.n_vertices + capacity);
    field = place(space.fields, 2 * model.n_vertices);
    count(labels);
    widen();
  }

  // Once this is true, the chain must stop and be run again with more capacity.
  DEVICE bool outgrown() const { return k >= width; }
  DEVICE i32 empty_slot() const { return slots[k]; }
  DEVICE i32* row(i32 slot) const { return links + i64(slot) * capacity; }
  DEVICE Group group(i32 slot) const { return {size[slot], degree[slot], row(slot)[slot] / 2}; }

  // Runs `shifts`, which may move vertices between two slots, and then brings all else up to date.
  // Only s may be empty before, and only r may become so.
  template <class Shifts>
  DEVICE void rearrange(i32 r, i32 s, Shifts shifts) {
    Warp::sync();
    const bool was_empty = size[s] == 0;
    both(r, s, [&](i32 slot) { spread<-1>(slot, shrinking, growing); });
    shifts();
    both(r, s, [&](i32 slot) { spread<1>(slot, shrinking, growing); });
    measure(r, s);
    if (was_empty && size[s] > 0) ++k, widen();
    if (size[r] == 0) close(r);
  }

  DEVICE void shift(i32 vertex, i32 from, i32 to) {
    Warp::sync();
    const i64* offsets = model.adjacency.offsets + vertex;
    i32 moved = 0;
    ROLLED for (i64 arc : Warp::share(offsets[0], offsets[1])) {
      const i32 t = label[model.adjacency.neighbours[arc]], edges = model.count(arc);
      Warp::add(row(from) + t, -edges);
      Warp::add(row(t) + from, -edges);
      Warp::add(row(to) + t, edges);
      Warp::add(row(t) + to, edges);
      moved += edges;
    }
    moved = Warp::sum(moved);
    Warp::sync();
    if (Warp::leads()) {
      const i32 loop_ends = 2 * model.loops[vertex];
      row(from)[from] -= loop_ends;
      row(to)[to] += loop_ends;
      degree[from] -= moved + loop_ends;
      degree[to] += moved + loop_ends;
      --size[from];
      ++size[to];
      label[vertex] = to;
    }
    Warp::sync();
  }

  // Computes two slots' `shrinking` and `growing` afresh.
  DEVICE void measure(i32 r, i32 s) {
    both(r, s, [&](i32 slot) { measure(slot); });
  }

  // The log posterior weight of the unlabelled partition.
  DEVICE double score() const {
    Fixed total = 0;
    for (i64 i : Warp::share(k)) {
      const i32 r = slots[i];
      total += model.own_term(group(r)) + model.log_factorial(size[r]) + model.opening_term(i + 1);
      for (i32 j = 0; j < i; ++j) {
        total += model.edge_term(row(r)[slots[j]], double(size[r]) * size[slots[j]]);
      }
    }
    return Warp::sum(total) / double(FIXED_ONE);
  }

  // Writes labels that run from 0 to k - 1.
  DEVICE void write(i32* labels) const {
    for (i64 vertex : Warp::share(model.n_vertices)) labels[vertex] = rank[label[vertex]];
  }

 private:
  // One copy of the code serves both slots.
  template <class Work>
  static DEVICE void both(i32 r, i32 s, Work work) {
    ROLLED for (int second = 0; second < 2; ++second) work(second ? s : r);
  }

  // x log((1 + p x y) / (1 + p (x - 1) y)). The factor x keeps it near 1 for groups of any size.
  DEVICE u32 slope(float x, float y) const {
    const float rise = density * y;
    return i32(x * FIXED_ONE * log_growth(1 + fabsf(x - 1) * rise, rise));
  }

  // Adds or removes one slot's part in the sums of the others.
  template <int SIGN>
  DEVICE void spread(i32 r, Fixed* __restrict__ down, Fixed* __restrict__ up) const {
    const i32* edges = row(r);
    const float ours = size[r];
    ROLLED for (i32 t = Warp::lane(); t < width; t += Warp::size) {
      const u32 weight = edges[t] + 1;
      const float theirs = size[t];
      down[t] += SIGN * Fixed(u64(weight) * slope(theirs, ours));
      up[t] += SIGN * Fixed(u64(weight) * slope(theirs + 1, ours));
    }
  }

  DEVICE void measure(i32 r) {
    const i32* edges = row(r);
    const float ours = size[r];
    Fixed down = 0, up = 0;
    ROLLED for (i32 t = Warp::lane(); t < width; t += Warp::size) {
      const u32 weight = (edges[t] + 1) & -i32(t != r);
      down += u64(weight) * slope(ours, size[t]);
      up += u64(weight) * slope(ours + 1, size[t]);
    }
    down = Warp::sum(down);
    up = Warp::sum(up);
    Warp::sync();
    if (Warp::leads()) shrinking[r] = down, growing[r] = up;
    Warp::sync();
  }

  DEVICE void close(i32 slot) {
    --k;
    if (Warp::leads()) {
      const i32 last = slots[k], at = rank[slot];
      slots[at] = last, rank[last] = at;
      slots[k] = slot, rank[slot] = k;
    }
    Warp::sync();
  }

  DEVICE void widen() {
    if (k < width) return;
    const i32 first_new = width;
    width = smaller((k / WIDTH_STEP + 1) * WIDTH_STEP, capacity);
    ROLLED for (i32 slot = first_new; slot < width; ++slot) measure(slot);
  }

  DEVICE void count(const i32* labels) {
    Warp::sync();
    for (i64 cell : Warp::share(i64(capacity) * capacity)) links[cell] = 0;
    for (i64 t : Warp::share(capacity)) size[t] = degree[t] = 0, slots[t] = rank[t] = t;
    for (i32 t = 0; t < capacity; ++t) tally[t * Warp::size] = 0;
    for (i64 vertex : Warp::share(model.n_vertices)) label[vertex] = labels[vertex];
    Warp::sync();
    const i64* offsets = model.adjacency.offsets;
    for (i64 vertex : Warp::share(model.n_vertices)) {
      const i32 r = label[vertex];
      i32 ends = 2 * model.loops[vertex];
      Warp::add(row(r) + r, ends);
      for (i64 arc = offsets[vertex]; arc < offsets[vertex + 1]; ++arc) {
        Warp::add(row(r) + label[model.adjacency.neighbours[arc]], model.count(arc));
        ends += model.count(arc);
      }
      Warp::add(degree + r, ends);
      Warp::add(size + r, 1);
      k = larger(k, r + 1);
    }
    k = Warp::max(k);
    Warp::sync();
  }
};

}  // namespace sbm
