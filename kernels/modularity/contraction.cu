// The steps of contracting a batch, on any number of blocks: see contraction.cuh.
#include "modularity/contraction.cuh"

namespace contraction {

KERNEL(measure_borders, Groups groups, Borders borders, const i64* strength, i64 n_vertices,
       i32* place, i64* group_strength) {
  const Share share{block_index(), block_count()};
  for (i64 vertex : Lane::items(n_vertices)) {
    place[vertex] = join_border(share, borders, groups.group[vertex], groups.leaving[vertex]);
    share.add(group_strength + groups.group[vertex], strength[vertex]);
  }
}

KERNEL(lay_out_groups, Borders borders, i64 n_groups, i64 most_groups, i64 slots_on_chip,
       i64* row_start, i64* spill_start, i64* totals) {
  lay_out(block_span(n_groups), borders, most_groups, slots_on_chip, row_start, spill_start,
          totals);
}

KERNEL(list_borders, Groups groups, Borders borders, const i32* place, i64 n_vertices) {
  list_vertices(block_span(n_vertices), groups, borders, place);
}

KERNEL(sum_heavy_groups, GraphBatch batch, GraphBlocks graph_blocks, GraphBatch coarse,
       Groups groups, Borders borders, Spill spill) {
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    sum_heavy(coarse[g], batch[g], graph_blocks.part(batch[g].n_vertices), groups, borders, spill);
  }
}

KERNEL(sum_rows, GraphBatch batch, GraphBlocks graph_blocks, GraphBatch coarse, Groups groups,
       Borders borders, i64 n_listed, Spill spill, Rows rows) {
  HashTables hash_tables(spill);
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    const Graph graph = coarse[g];
    sum_into(rows, graph, graph_blocks.part(graph.n_vertices), batch[g], groups, borders, n_listed,
             spill, hash_tables);
  }
}

}  // namespace contraction
