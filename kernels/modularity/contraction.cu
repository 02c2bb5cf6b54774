// The steps of contracting a batch, for crews of any size: see contraction.cuh.
#include "modularity/contraction.cuh"

namespace contraction {

KERNEL(measure_borders, Groups groups, Borders borders, const i64* strength, i64 n_vertices,
       i32* place, i64* group_strength) {
  take_census(Crew{block_count()}, groups, borders, strength, n_vertices, place, group_strength);
}

KERNEL(lay_out_groups, Borders borders, i64 n_groups, i64 most_groups, i64 slots_on_chip,
       i64* row_start, i64* spill_start, i64* totals) {
  lay_out(block_span(n_groups), borders, most_groups, slots_on_chip, row_start, spill_start,
          totals);
}

KERNEL(list_borders, Groups groups, Borders borders, const i32* place, i64 n_vertices) {
  list_vertices(block_span(n_vertices), groups, borders, place);
}

// The whole grid tallies the groups that one block would take too long over.
KERNEL(tally_heavy_groups, GraphBatch batch, Crew crew, GraphBatch coarse, Groups groups,
       Borders borders, Spill spill) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph below = batch[g], graph = coarse[g];
    const i32* group_of = groups.group + below.origin;
    const auto length_of = [&](i64 vertex) {
      return borders.is_heavy(group_of[vertex]) ? below.row_length[vertex] : SKIP_ROW;
    };
    for_each_row(crew.part(below.n_vertices), length_of, [&](auto team, i64 vertex) {
      const i64 group = group_of[vertex];
      Tally links = spill.open<AnyLanes>(group, borders.n_leaving(group), graph.n_vertices);
      tally_row(team, links, below, vertex, group_of, group, graph.origin);
    });
  }
}

KERNEL(sum_rows, GraphBatch batch, Crew crew, GraphBatch coarse, Groups groups, Borders borders,
       i64 n_listed, Spill spill, Rows rows) {
  Tallies tallies(spill);
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = coarse[g];
    sum_into(rows, graph, crew.part(graph.n_vertices), batch[g], groups, borders, n_listed, spill,
             tallies);
  }
}

}  // namespace contraction
