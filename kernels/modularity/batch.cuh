// Many weighted graphs side by side, and the blocks that work on each.
#pragma once
#include "core/team.cuh"

// One graph of a batch, on its own vertex codes.
struct Graph {
  i64 origin;  // where its vertices start in the batch's arrays
  i32 n_vertices;
  i64 total;
  const i64* row_start;
  const i32* row_length;
  const i64* strength;
  const i32* neighbours;
  const i64* weights;

  DEVICE i64 row_end(i64 vertex) const { return row_start[vertex] + row_length[vertex]; }

  // For a walk over listed rows that reads their neighbours' labels: starts fetching what the rows
  // after `place` will need. In a large graph, `expect` hears of the labels that are coming.
  template <class VertexAt, class Expect>
  DEVICE void look_ahead(VertexAt vertex_at, i64 place, i64 end, const i32* labels,
                         Expect expect) const {
    constexpr int MOST_ARCS = 256;  // a core finds the rest of a longer row by itself
    if (!PREFETCHES || n_vertices < CACHED_ROWS || place + 16 >= end) return;
    const i64 far = vertex_at(place + 16), near = vertex_at(place + 8);
    prefetch(row_start + far), prefetch(row_length + far), prefetch(strength + far);
    prefetch(labels + far);
    for (int step = 0; step < smaller(row_length[near], MOST_ARCS) + 16; step += 16) {
      const i64 arc = row_start[near] + step;
      prefetch(neighbours + arc), prefetch(weights + arc), prefetch(weights + arc + 8);
    }
    if (n_vertices < CACHED_LABELS) return;
    const i64 soon = vertex_at(place + 4), next = vertex_at(place + 2);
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
  const i64* weights;

  DEVICE Graph operator[](i64 graph) const {
    const i64 origin = vertex_start[graph];
    return {origin,
            i32(vertex_start[graph + 1] - origin),
            total[graph],
            row_start + origin,
            row_length + origin,
            strength + origin,
            neighbours,
            weights};
  }

  // A graph that did not shrink from the level below, if there is one, has finished.
  DEVICE bool has_shrunk(i64 graph, const i64* finer_start) const {
    return !finer_start || vertex_start[graph + 1] - vertex_start[graph] <
                               finer_start[graph + 1] - finer_start[graph];
  }
};

// The blocks that share a graph. Crews of one block each take many small graphs in turn.
struct Crew {
  i64 size;

  DEVICE Steps graphs(i64 n_graphs) const {
    return Block::items(Span{0, n_graphs}.part(block_index() / size, block_count() / size));
  }

  // This block's part of one graph's items.
  DEVICE Span part(i64 n_items) const {
    return size == 1 ? Span{0, n_items} : Span{0, n_items}.part(block_index() % size, size);
  }

  // Atomics for memory that only this crew writes. A lone lane needs none, and they are dear.
  template <class T>
  DEVICE T add(T* at, T x) const {
    return size == 1 ? Block::add(at, x) : atomic_add(at, x);
  }

  template <class T>
  DEVICE void raise(T* at, T x) const {
    if (size * Block::size > 1) return void(atomic_max(at, x));
    *at = larger(*at, x);
  }
};

// Adds each vertex's strength to the volume of its community.
DEVICE void add_volumes(const Graph& graph, Crew crew, const i32* community, i64* volume) {
  for (i64 vertex : Lane::items(crew.part(graph.n_vertices))) {
    crew.add(volume + community[vertex], graph.strength[vertex]);
  }
}
