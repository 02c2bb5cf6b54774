// Filling a batch of graphs, and scoring partitions of it.
#include "core/rows.cuh"
#include "graph/graph.cuh"
#include "modularity/batch.cuh"

namespace batches {

// Copies one graph's rows for each row of `edge_weights`, without the edges that weigh nothing.
// `neighbours` is null if the batch shares the adjacency's.
KERNEL(fill_rows, GraphBatch batch, Crew crew, Adjacency adjacency, const i64* edge_weights,
       i64 n_edges, i32* row_length, i64* strength, i32* neighbours, i64* weights) {
  using Row = ShortRowTeam;
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    for (i64 vertex : Row::items(crew.part(graph.n_vertices))) {
      const i64 last = adjacency.offsets[vertex + 1];
      i64 filled = graph.row_start[vertex], sum = 0;
      for (i64 first = adjacency.offsets[vertex]; first < last; first += Row::size) {
        const i64 arc = first + Row::lane();
        const i64 weight = arc < last ? edge_weights[g * n_edges + adjacency.edges[arc]] : 0;
        const u32 kept = Row::ballot(weight > 0);
        if (weight > 0) {
          const i64 place = filled + count_bits(kept & ((1u << Row::lane()) - 1));
          if (neighbours) neighbours[place] = adjacency.neighbours[arc];
          weights[place] = weight;
        }
        filled += Row::size == 1 ? kept : count_bits(kept);
        sum += weight;
      }
      sum = Row::sum(sum);
      if (Row::leads()) {
        row_length[graph.origin + vertex] = filled - graph.row_start[vertex];
        strength[graph.origin + vertex] = sum;
      }
    }
  }
}

KERNEL(spread_over_vertices, GraphBatch batch, Crew crew, const i32* by_graph, i32* by_vertex) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    for (i64 vertex : Lane::items(crew.part(graph.n_vertices))) {
      by_vertex[graph.origin + vertex] = by_graph[g];
    }
  }
}

KERNEL(sum_volumes, GraphBatch batch, Crew crew, const i32* community, i64* volume) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    for (i64 vertex : Lane::items(crew.part(graph.n_vertices))) {
      atomic_add(volume + graph.origin + community[graph.origin + vertex], graph.strength[vertex]);
    }
  }
}

// Adds up, for each graph, the weight between communities and the weight expected within them.
KERNEL(sum_modularity_terms, GraphBatch batch, Crew crew, const i32* community, const i64* volume,
       i64* between, i64* expected) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const i32* labels = community + graph.origin;
    i64 cut = 0, chance = 0;
    const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
    for_each_row(crew.part(graph.n_vertices), length_of, [&](auto team, i64 vertex) {
      for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
        cut += graph.weights[arc] & -i64(labels[graph.neighbours[arc]] != labels[vertex]);
      }
      const double size = volume[graph.origin + vertex];
      if (team.leads() && size > 0) chance += i64(size * (size / double(graph.total)));
    });
    cut = Warp::sum(cut);
    chance = Warp::sum(chance);
    if (Warp::leads()) {
      atomic_add(between + g, cut);
      atomic_add(expected + g, chance);
    }
  }
}

}  // namespace batches
