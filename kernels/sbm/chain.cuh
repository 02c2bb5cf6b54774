// One chain's partition with its counts, which a block loads, keeps current and stores again.
#pragma once
#include "sbm/tables.cuh"

namespace sbm {

// Working memory, one row a block, in the capacity of the chains' Counts.
struct Workspace {
  i64* slopes;
  i32* links;
  i32* groups;
  i32* lane_edges;
  u16* touched;
  u16* labels;
  i32* members;
  i32* fields;
};

// What one kind of move has done to a chain.
struct Record {
  i64 proposed;  // attempts that would have changed the partition
  i64 accepted;
  Fixed gain;  // in log likelihood

  DEVICE void propose(i64 count) {
    if (Block::leads()) proposed += count;
  }
  DEVICE void accept(Fixed change) {
    if (Block::leads()) ++accepted, gain += change;
  }
};

// Hands out the block's on-chip memory while it lasts, and then its row of the workspace.
struct Placement {
  // With the records, eight warps fit the 64 KB of a T4's multiprocessor, in blocks of any width.
  static constexpr int CHIP_BYTES = 7680 * Warp::per_block;

  u8* chip;
  i64 used = 0;

  template <class T>
  DEVICE T* operator()(T* rows, i64 length) {
    const i64 bytes = (length * sizeof(T) + 7) / 8 * 8;
    if (used + bytes > CHIP_BYTES) return rows + block_index() * length;
    used += bytes;
    return reinterpret_cast<T*>(chip + used - bytes);
  }
};

// A group keeps its slot for as long as it lives. Loops run over the first `width` slots, of which
// at least one is always empty.
template <int WAYS>
struct Chain : Tables<WAYS> {
  using Edges = sbm::Edges<WAYS>;
  using Tables<WAYS>::size, Tables<WAYS>::degree, Tables<WAYS>::capacity, Tables<WAYS>::row;
  static constexpr int WIDTH_STEP = 4;

  const Model model;
  const float density;
  i32 k = 0;
  i32 width = 0;

  u16* label;
  i32* slots;  // the k groups, then the empty slots
  i32* rank;   // each slot's position in `slots`
  // A move changes the edge terms of its two groups with every other group, even where no edge
  // moves. These hold that change, times the larger of the group's sizes before and after.
  Fixed* shrinking;
  Fixed* growing;
  // For the moves' own use.
  Edges* lane_edges;   // each lane's edges by slot, zero between steps
  u16* touched;        // each lane's list of the slots where those are not zero
  Edges* block_edges;  // by slot, of a hub or a bundle
  i32* first_member;
  i32* members;
  i32* field;

  DEVICE Chain(const Model& model, const Workspace& space, Placement place,
               const Tables<WAYS>& counted, const i32* labels)
      : model(model), density(model.density) {
    const auto as_edges = [](i32* counts) { return reinterpret_cast<Edges*>(counts); };
    capacity = counted.capacity;
    shrinking = place(space.slopes, 2 * capacity);
    growing = shrinking + capacity;
    size = place(space.groups, (4 + 2 * WAYS) * capacity);
    slots = size + capacity;
    rank = slots + capacity;
    first_member = rank + capacity;
    degree = as_edges(first_member + capacity);
    block_edges = degree + capacity;
    lane_edges = as_edges(place(space.lane_edges, WAYS * Block::size * capacity)) + Block::lane();
    touched = place(space.touched, Block::size * capacity) + Block::lane();
    this->links = as_edges(place(space.links, i64(WAYS) * capacity * capacity));
    label = place(space.labels, model.n_vertices);
    members = place(space.members, 2 * model.n_vertices + capacity);
    field = place(space.fields, 2 * model.n_vertices);

    this->copy(counted, [](i32 slot) { return slot; });
    for (i64 t : Block::share(capacity)) slots[t] = rank[t] = t;
    for (i32 t = 0; t < capacity; ++t) lane_edges[t * Block::size] = {};
    for (i64 vertex : Block::share(model.n_vertices)) label[vertex] = labels[vertex];
    for (i64 t : Block::share(capacity)) k += counted.size[t] > 0;
    k = Block::sum(k);
    Block::sync();
    widen();
  }

  // Once this is true, the chain must stop and be run again with more capacity.
  DEVICE bool outgrown() const { return k >= width; }
  DEVICE i32 empty_slot() const { return slots[k]; }
  DEVICE Edges count(i64 arc) const { return model.count<WAYS>(arc); }

  // Calls `work(team, i)` for each i below `count`: by a lane or, if `vertex_at(i)` is a hub, a
  // warp.
  template <class VertexAt, class Work>
  DEVICE void for_each_vertex(i32 count, VertexAt vertex_at, Work work) const {
    for (i32 i = Block::lane(); i - Warp::lane() < count; i += Block::size) {
      const bool is_hub = i < count && model.is_hub(vertex_at(i));
      if (i < count && !is_hub) work(Lane{}, i);
      if constexpr (Warp::size > 1) {
        for (u32 hubs = Warp::ballot(is_hub); hubs; hubs &= hubs - 1) {
          work(Warp{}, i - Warp::lane() + lowest_bit(hubs));
        }
      }
    }
  }

  // Runs `shifts`, which may move vertices between two slots, and then brings all else up to date.
  // Only s may be empty before, and only r may become so.
  template <class Shifts>
  DEVICE void rearrange(i32 r, i32 s, Shifts shifts) {
    Block::sync();
    const bool was_empty = size[s] == 0;
    both(r, s, [&](i32 slot) { spread<-1>(slot, shrinking, growing); });
    shifts();
    both(r, s, [&](i32 slot) { spread<1>(slot, shrinking, growing); });
    measure(r, s);
    if (was_empty && size[s] > 0) ++k, widen();
    if (size[r] == 0) close(r);
  }

  DEVICE void shift(i32 vertex, i32 from, i32 to) {
    Block::sync();
    Edges moved{};
    ROLLED for (i64 arc : model.arcs(Block{}, vertex)) {
      const i32 t = label[model.adjacency.neighbours[arc]];
      const Edges edges = count(arc);
      row(from)[t].add(-edges);
      row(t)[from].add(-edges.reversed());
      row(to)[t].add(edges);
      row(t)[to].add(edges.reversed());
      moved += edges;
    }
    moved = Block::sum(moved);
    Block::sync();
    if (Block::leads()) {
      const Edges loops = Edges::loops(model.loops[vertex]);
      row(from)[from] -= loops;
      row(to)[to] += loops;
      degree[from] -= moved + loops;
      degree[to] += moved + loops;
      --size[from];
      ++size[to];
      label[vertex] = to;
    }
    Block::sync();
  }

  // Shifts all of a slot's vertices, without a look at their edges.
  DEVICE void shift_all(i32 from, i32 to) {
    Block::sync();
    for (i64 vertex : Block::share(model.n_vertices)) {
      label[vertex] = label[vertex] == from ? to : label[vertex];
    }
    ROLLED for (i64 t : Block::share(width)) row(to)[t] += row(from)[t], row(from)[t] = {};
    Block::sync();
    ROLLED for (i64 t : Block::share(width)) row(t)[to] += row(t)[from], row(t)[from] = {};
    if (Block::leads()) {
      size[to] += size[from], size[from] = 0;
      degree[to] += degree[from], degree[from] = {};
    }
    Block::sync();
  }

  // Computes two slots' `shrinking` and `growing` afresh.
  DEVICE void measure(i32 r, i32 s) {
    both(r, s, [&](i32 slot) { measure(slot); });
  }

  // The log posterior weight of the unlabelled partition.
  DEVICE double score() const {
    Fixed total = 0;
    for (i64 i : Warp::items(Span{0, k})) {
      total += this->score_term(model, i, [&](i32 j) { return slots[j]; });
    }
    return Block::sum(total) / double(FIXED_ONE);
  }

  // These two number the groups from 0 to k - 1.
  DEVICE void write(i32* labels) const {
    for (i64 vertex : Block::share(model.n_vertices)) labels[vertex] = rank[label[vertex]];
  }
  DEVICE void write(const Tables<WAYS>& counted) const {
    counted.copy(*this, [&](i32 i) { return slots[i]; });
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
    const Edges* edges = row(r);
    const float ours = size[r];
    ROLLED for (i32 t = Block::lane(); t < width; t += Block::size) {
      const u32 weight = edges[t].total() + WAYS;
      const float theirs = size[t];
      down[t] += SIGN * Fixed(u64(weight) * slope(theirs, ours));
      up[t] += SIGN * Fixed(u64(weight) * slope(theirs + 1, ours));
    }
  }

  DEVICE void measure(i32 r) {
    const Edges* edges = row(r);
    const float ours = size[r];
    Fixed down = 0, up = 0;
    ROLLED for (i32 t = Block::lane(); t < width; t += Block::size) {
      const u32 weight = (edges[t].total() + WAYS) & -i32(t != r);
      down += u64(weight) * slope(ours, size[t]);
      up += u64(weight) * slope(ours + 1, size[t]);
    }
    down = Block::sum(down);
    up = Block::sum(up);
    Block::sync();
    if (Block::leads()) shrinking[r] = down, growing[r] = up;
    Block::sync();
  }

  DEVICE void close(i32 slot) {
    --k;
    if (Block::leads()) {
      const i32 last = slots[k], at = rank[slot];
      slots[at] = last, rank[last] = at;
      slots[k] = slot, rank[slot] = k;
    }
    Block::sync();
  }

  DEVICE void widen() {
    if (k < width) return;
    const i32 first_new = width;
    width = smaller((k / WIDTH_STEP + 1) * WIDTH_STEP, capacity);
    ROLLED for (i32 slot = first_new; slot < width; ++slot) measure(slot);
  }
};

}  // namespace sbm
