// From a sorted edge list to rows of neighbours.
#include "core/team.cuh"
#include "graph/graph.cuh"

namespace adjacency {

// `lower` and `higher` list each vertex's edges to lower and to higher vertices, in their low bits.
KERNEL(fill_adjacency, EdgeList edges, i64 n_vertices, const i64* lower, const i64* lower_start,
       const i64* higher, const i64* higher_start, i32* neighbours, i32* arc_edges) {
  using Row = Team<8>;
  for (i64 vertex : Row::items(n_vertices)) {
    for (i64 i : Row::share(lower_start[vertex], lower_start[vertex + 1])) {
      const i64 arc = higher_start[vertex] + i;
      arc_edges[arc] = i32(lower[i]);
      neighbours[arc] = edges.source[i32(lower[i])];
    }
    for (i64 i : Row::share(higher_start[vertex], higher_start[vertex + 1])) {
      const i64 arc = lower_start[vertex + 1] + i;
      arc_edges[arc] = i32(higher[i]);
      neighbours[arc] = edges.destination[higher[i]];
    }
  }
}

}  // namespace adjacency
