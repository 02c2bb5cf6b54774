// Connected pieces of communities, by a lock-free union-find whose roots are the lowest vertices.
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
KERNEL(unite_within_communities, GraphBatch batch, Crew crew, const i32* community, i32* parent,
       i32* is_root, i32* leaving) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const i32* labels = community + graph.origin;
    const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
    for_each_row(crew.part(graph.n_vertices), length_of, [&](auto team, i64 vertex) {
      i32 outward = 0, top = graph.origin + vertex;
      for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
        const i32 neighbour = graph.neighbours[arc];
        const bool inside = labels[neighbour] == labels[vertex];
        outward += !inside;
        // Most links join what is joined already, and one branch on that is well predicted.
        const bool joins = inside & (neighbour < vertex);
        const i32 other = atomic_load(parent + either(joins, graph.origin + neighbour, top));
        if (other != top) top = unite(parent, is_root, top, other);
      }
      outward = team.sum(outward);
      if (team.leads()) leaving[graph.origin + vertex] = outward;
    });
  }
}

// `roots_so_far` is the running sum of `is_root`. A graph's first vertex is always a root.
KERNEL(number_pieces, GraphBatch batch, Crew crew, i32* parent, const i32* roots_so_far, i32* group,
       i64* start) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const i64 first = batch.vertex_start[g], last = batch.vertex_start[g + 1] - 1;
    for (i64 own : Lane::items(crew.part(last + 1 - first))) {
      group[first + own] = roots_so_far[find_root(parent, first + own)] - 1;
      if (own > 0) continue;
      if (g == 0) start[0] = 0;
      start[g + 1] = roots_so_far[last];
    }
  }
}

}  // namespace components
