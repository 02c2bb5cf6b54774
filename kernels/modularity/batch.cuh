// Many weighted graphs side by side, and the blocks that work on each.
#pragma once
#include "core/rows.cuh"

// A fixed-point weight as an arc holds it. Rounding down keeps a row's sum within its strength.
DEVICE float stored(i64 weight) {
  const float nearest = weight;
  return bits_float(float_bits(nearest) - (i64(nearest) > weight));
}

// One graph of a batch, on its own vertex codes.
struct Graph {
  i64 origin;  // where its vertices start in the batch's arrays
  i32 n_vertices;
  i64 total;
  const i64* row_start;
  const i32* row_length;
  const i64* strength;
  const i32* neighbours;
  const float* weights;
  i64 weight_mask;  // 0 if all arcs have the first's weight, else all ones

  DEVICE i64 row_end(i64 vertex) const { return row_start[vertex] + row_length[vertex]; }
  DEVICE i64 weight(i64 arc) const { return weights[arc & weight_mask]; }

  // Returns `work(weight_of)`. The host compiles it apart for equal weights, and reads none.
  template <class Work>
  DEVICE auto with_weights(Work work) const {
    if constexpr (Block::size == 1) {
      if (!weight_mask) return work([weight = i64(*weights)](i64) { return weight; });
      return work([weights = weights](i64 arc) { return i64(weights[arc]); });
    } else {
      return work([&](i64 arc) { return weight(arc); });
    }
  }

  // For a walk over scattered rows that reads their neighbours' labels: starts fetching what the
  // rows of `coming(n)` will need. In a large graph, `expect` hears of the labels that are coming.
  template <class Coming, class Expect>
  DEVICE void look_ahead(Coming coming, const i32* labels, Expect expect) const {
    if (!PREFETCHES || n_vertices < CACHED_ROWS) return;
    const i64 far = coming(12), near = coming(6), first = row_start[near];
    prefetch(row_start + far), prefetch(row_length + far), prefetch(strength + far),
        prefetch(labels + far);
    prefetch(neighbours + first), prefetch(neighbours + first + 16);
    if (weight_mask) prefetch(weights + first), prefetch(weights + first + 16);
    if (n_vertices < CACHED_LABELS) return;
    const i64 soon = coming(3), next = coming(1);
    for (i64 arc = row_start[soon]; arc < row_end(soon); ++arc) prefetch(labels + neighbours[arc]);
    for (i64 arc = row_start[next]; arc < row_end(next); ++arc) expect(labels[neighbours[arc]]);
  }
};

// See modularity/_batch.py.
struct GraphBatch {
  i64 n_graphs;
  const i64* vertex_start;
  const i64* total;
  const i64* row_start;
  const i32* row_length;
  const i64* strength;
  const i32* neighbours;
  const float* weights;
  i64 weight_mask;

  DEVICE Graph operator[](i64 graph) const {
    const i64 origin = vertex_start[graph];
    return {origin,
            i32(vertex_start[graph + 1] - origin),
            total[graph],
            row_start + origin,
            row_length + origin,
            strength + origin,
            neighbours,
            weights,
            weight_mask};
  }
};

// One of the blocks that work on a graph together.
struct Share {
  i64 index;
  i64 n_blocks;

  // This block's part of the graph's items.
  DEVICE Span of(i64 n_items) const {
    return n_blocks == 1 ? Span{0, n_items} : Span{0, n_items}.part(index, n_blocks);
  }

  // Atomics for memory that only these blocks write. A lone lane needs none, and they are dear.
  template <class T>
  DEVICE T add(T* at, T x) const {
    return n_blocks == 1 ? Block::add(at, x) : atomic_add(at, x);
  }

  template <class T>
  DEVICE void raise(T* at, T x) const {
    if (n_blocks * Block::size > 1) return void(atomic_max(at, x));
    *at = larger(*at, x);
  }

  // Adds up the amounts of all the block's lanes.
  DEVICE void report(i64* total, i64 amount) const {
    amount = Warp::sum(amount);
    if (Warp::leads() && amount) add(total, amount);
  }
};

// The blocks that share a graph. A lone block takes many small graphs in turn.
struct GraphBlocks {
  i64 size;

  DEVICE i64 index() const { return block_index() / size; }
  DEVICE Share share() const { return {block_index() % size, size}; }
  DEVICE Span span(i64 n_graphs) const {
    return Span{0, n_graphs}.part(index(), block_count() / size);
  }
  DEVICE Steps graphs(i64 n_graphs) const { return Block::items(span(n_graphs)); }
  DEVICE Span part(i64 n_items) const { return share().of(n_items); }

  template <class T>
  DEVICE T add(T* at, T x) const {
    return Share{0, size}.add(at, x);
  }
};

// Adds each vertex's strength to the volume of its community.
DEVICE void add_volumes(const Graph& graph, Share share, const i32* community, i64* volume) {
  for (i64 vertex : Lane::items(share.of(graph.n_vertices))) {
    share.add(volume + community[vertex], graph.strength[vertex]);
  }
}

// Counts each vertex's arcs to other groups, and returns this lane's sum of them.
HOT i64 count_leaving(const Graph& graph, Span vertices, const i32* group, i32* leaving) {
  i64 sum = 0;
  const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
  for_each_row(vertices, length_of, [&](auto team, i64 vertex) {
    const i32 own = group[vertex];
    i32 count = 0;
    for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
      count += group[graph.neighbours[arc]] != own;
    }
    count = team.sum(count);
    if (team.leads()) leaving[vertex] = count, sum += count;
  });
  return sum;
}

// The weight that chance would put inside a community.
DEVICE i64 expected_inside(i64 volume, i64 total) {
  return volume > 0 ? i64(double(volume) * (double(volume) / double(total))) : 0;
}
