// Connected pieces of communities, by a lock-free union-find whose roots are the lowest vertices.
#pragma once
#include "core/rows.cuh"
#include "modularity/batch.cuh"

namespace components {

// Halves the path as it goes. Racing writes are safe, as each points further up the same tree.
DEVICE i32 find_root(i32* parent, i32 vertex) {
  for (i32 above; (above = atomic_load(parent + vertex)) != vertex;) {
    const i32 next = atomic_load(parent + above);
    if (next != above) atomic_store(parent + vertex, next);
    vertex = next;
  }
  return vertex;
}

// Returns a vertex at or near the root of both.
DEVICE i32 unite(i32* parent, i32* is_root, i32 a, i32 b) {
  while ((a = find_root(parent, a)) != (b = find_root(parent, b))) {
    const i32 high = larger(a, b);
    if (atomic_swap_if(parent + high, high, smaller(a, b)) != high) continue;
    is_root[high] = 0;
    break;
  }
  return smaller(a, b);
}

// `parent` starts as 0, 1, 2, ... over the whole batch, and `is_root` as ones. Also counts each
// vertex's arcs to other communities, while they are at hand.
DEVICE void unite_rows(const Graph& graph, Span vertices, const i32* community, i32* parent,
                       i32* is_root, i32* leaving) {
  const i32* labels = community + graph.origin;
  const i32* parents = parent + graph.origin;
  const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
  for_each_row(vertices, length_of, [&](auto team, i64 vertex) {
    const i32 label = labels[vertex];
    const i32* neighbours = graph.neighbours;
    i32 outward = 0, top = graph.origin + vertex;
    const auto joins = [&](i64 arc) {
      const bool inside = labels[neighbours[arc]] == label;
      outward += !inside;
      return inside & (neighbours[arc] < vertex);
    };
    team.for_each_if({graph.row_start[vertex], graph.row_end(vertex)}, joins, [&](i64 arc) {
      // Most links join what is joined already, and two steps up show that without a loop.
      const i32 other = atomic_load(parent + atomic_load(parents + neighbours[arc]));
      if (other != top) top = unite(parent, is_root, top, graph.origin + neighbours[arc]);
    });
    outward = team.sum(outward);
    if (team.leads()) leaving[graph.origin + vertex] = outward;
  });
}

}  // namespace components
