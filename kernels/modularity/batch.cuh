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

  // For a walk over listed rows that reads `by_neighbour`: starts fetching what the rows after
  // `place` will need.
  template <class VertexAt>
  DEVICE void look_ahead(VertexAt vertex_at, i64 place, i64 end, const i32* by_neighbour) const {
    if (!PREFETCHES || n_vertices < CACHED_ROWS || place + 8 >= end) return;
    const i64 far = vertex_at(place + 8), near = vertex_at(place + 4), next = vertex_at(place + 1);
    prefetch(row_start + far), prefetch(row_length + far), prefetch(strength + far);
    for (int arc = 0; arc <= 16; arc += 8) prefetch(weights + row_start[near] + arc);
    for (int arc = 0; arc <= 16; arc += 16) prefetch(neighbours + row_start[near] + arc);
    if (n_vertices < CACHED_LABELS) return;
    for (i64 arc = row_start[next]; arc < row_end(next); ++arc) {
      prefetch(by_neighbour + neighbours[arc]);
    }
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
};
