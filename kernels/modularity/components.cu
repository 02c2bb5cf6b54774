// Connected pieces of the communities of a batch: see components.cuh.
#include "modularity/components.cuh"

namespace components {

// In two stages. Also counts each vertex's arcs to other communities.
KERNEL(unite_within_communities, GraphBatch batch, GraphBlocks graph_blocks, const i32* community,
       Forest forest, i32* leaving, i64 first_stage) {
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const Span vertices = graph_blocks.part(graph.n_vertices);
    const i32* labels = community + graph.origin;
    if (first_stage + stage_index() == 0) {
      plant_trees(graph, [](i64) { return 0; }, vertices, labels, forest.from(graph.origin));
      count_leaving(graph, vertices, labels, leaving + graph.origin);
    } else {
      join_trees(graph, vertices, labels, forest.from(graph.origin));
    }
  }
}

// `roots_so_far` is the running sum of `is_root`. A graph's first vertex is always a root.
KERNEL(number_pieces, GraphBatch batch, GraphBlocks graph_blocks, i32* parent,
       const i32* roots_so_far, i32* group, i64* start) {
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    const i64 first = batch.vertex_start[g], last = batch.vertex_start[g + 1] - 1;
    for (i64 own : Lane::items(graph_blocks.part(last + 1 - first))) {
      group[first + own] = roots_so_far[first + find_root(parent + first, own)] - 1;
      if (own > 0) continue;
      if (g == 0) start[0] = 0;
      start[g + 1] = roots_so_far[last];
    }
  }
}

}  // namespace components
