// Connected pieces of the communities of a batch: see components.cuh.
#include "modularity/components.cuh"

namespace components {

KERNEL(unite_within_communities, GraphBatch batch, Crew crew, const i32* community, i32* parent,
       i32* is_root, i32* leaving) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    unite_rows(graph, crew.part(graph.n_vertices), community, parent, is_root, leaving);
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
