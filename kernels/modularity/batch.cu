// Filling a batch of graphs, and scoring partitions of it.
#include "core/appender.cuh"
#include "core/rows.cuh"
#include "graph/graph.cuh"
#include "modularity/batch.cuh"

namespace batches {

// The arrays of a batch that is being filled. `neighbours` is null if it shares the adjacency's.
struct Rows {
  i64* total;
  i64* row_start;
  i32* row_length;
  i64* strength;
  i32* neighbours;
  i64* weights;
};

// Copies one graph's rows for each row of `edge_weights`, without the edges that weigh nothing.
KERNEL(fill_rows, GraphBatch batch, Crew crew, Adjacency adjacency, const i64* edge_weights,
       i64 n_edges, Rows rows) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const i64 origin = batch.vertex_start[g], n_vertices = batch.vertex_start[g + 1] - origin;
    const i64 first_arc = g * adjacency.offsets[n_vertices];
    i64 total = 0;
    const auto length_of = [&](i64 vertex) { return adjacency.degree(vertex); };
    for_each_row(crew.part(n_vertices), length_of, [&](auto team, i64 vertex) {
      const i64 start = first_arc + adjacency.offsets[vertex];
      Appender<decltype(team), i64> row;
      i64 sum = 0;
      for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
        const i64 weight = edge_weights[g * n_edges + adjacency.edges[arc]];
        sum += weight;
        row.append_if(weight > 0, [&](i64 place) {
          if (rows.neighbours) rows.neighbours[start + place] = adjacency.neighbours[arc];
          rows.weights[rows.neighbours ? start + place : arc] = weight;
        });
      }
      const i64 length = row.close();
      total += sum, sum = team.sum(sum);
      if (!team.leads()) return;
      rows.row_start[origin + vertex] = start;
      rows.row_length[origin + vertex] = length;
      rows.strength[origin + vertex] = sum;
    });
    total = Block::sum(total);
    if (Block::leads()) atomic_add(rows.total + g, total);
  }
}

KERNEL(add_loops, GraphBatch batch, Crew crew, EdgeList edges, const i64* edge_weights, i64 n_edges,
       Rows rows) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    i64 total = 0;
    for (i64 edge : Lane::items(crew.part(n_edges))) {
      if (edges.source[edge] != edges.destination[edge]) continue;
      const i64 twice = 2 * edge_weights[g * n_edges + edge];
      rows.strength[batch.vertex_start[g] + edges.source[edge]] += twice, total += twice;
    }
    total = Block::sum(total);
    if (Block::leads()) atomic_add(rows.total + g, total);
  }
}

KERNEL(sum_volumes, GraphBatch batch, Crew crew, const i32* community, i64* volume) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    add_volumes(graph, crew, community + graph.origin, volume + graph.origin);
  }
}

// Adds up, for each graph, the weight between communities and the weight expected within them.
// With no `community`, each vertex is alone.
KERNEL(sum_modularity_terms, GraphBatch batch, Crew crew, const i32* community, const i64* volume,
       i64* between, i64* expected) {
  for (i64 g : crew.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const auto label = [&](i64 vertex) {
      return community ? community[graph.origin + vertex] : vertex;
    };
    i64 cut = 0, chance = 0;
    const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
    for_each_row(crew.part(graph.n_vertices), length_of, [&](auto team, i64 vertex) {
      for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
        cut += graph.weights[arc] & -i64(label(graph.neighbours[arc]) != label(vertex));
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
