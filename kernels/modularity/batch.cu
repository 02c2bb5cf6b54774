// Filling a batch of graphs, and scoring partitions of it.
#include "core/appender.cuh"
#include "core/rows.cuh"
#include "graph/graph.cuh"
#include "modularity/batch.cuh"

namespace batches {

// The arrays of a batch that is being filled. `neighbours` is null if it shares the adjacency's,
// and `weights` if they are all equal.
struct Rows {
  i64* total;
  i64* row_start;
  i32* row_length;
  i64* strength;
  i32* neighbours;
  float* weights;
};

// These two are in modularity/_batch.py.
struct Unrounded {
  EdgeList edges;
  i64 n_edges;
  const double* largest;
  const i64* as_fixed;
};

struct EdgeWeights {
  i64 n_edges;
  const i64* weights;
  const bool* is_kept;

  DEVICE i64 operator()(i64 graph, i64 edge) const {
    const i64 place = graph * n_edges + edge;
    return is_kept ? weights[edge] & -i64(is_kept[place]) : weights[place];
  }
};

// Copies one graph's rows for each of its variants, without the edges that weigh nothing.
KERNEL(fill_rows, GraphBatch batch, GraphBlocks graph_blocks, Adjacency adjacency,
       EdgeWeights weight_of, Rows rows) {
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    const i64 origin = batch.vertex_start[g], n_vertices = batch.vertex_start[g + 1] - origin;
    const i64 first_arc = g * adjacency.offsets[n_vertices];
    i64 total = 0;
    const auto length_of = [&](i64 vertex) { return adjacency.degree(vertex); };
    for_each_row(graph_blocks.part(n_vertices), length_of, [&](auto team, i64 vertex) {
      const i64 start = first_arc + adjacency.offsets[vertex];
      Appender<decltype(team), i64> row;
      i64 sum = 0;
      for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
        const i64 weight = weight_of(g, adjacency.edges[arc]);
        sum += weight;
        row.append_if(weight > 0, [&](i64 place) {
          if (rows.neighbours) rows.neighbours[start + place] = adjacency.neighbours[arc];
          if (rows.weights) rows.weights[rows.neighbours ? start + place : arc] = stored(weight);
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

KERNEL(add_loops, GraphBatch batch, GraphBlocks graph_blocks, EdgeList edges, EdgeWeights weight_of,
       Rows rows) {
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    i64 total = 0;
    for (i64 edge : Lane::items(graph_blocks.part(weight_of.n_edges))) {
      if (edges.source[edge] != edges.destination[edge]) continue;
      const i64 twice = 2 * weight_of(g, edge);
      rows.strength[batch.vertex_start[g] + edges.source[edge]] += twice, total += twice;
    }
    total = Block::sum(total);
    if (Block::leads()) atomic_add(rows.total + g, total);
  }
}

// Copies the arcs within communities to the same rows of other arrays.
KERNEL(keep_inside_arcs, GraphBatch batch, GraphBlocks graph_blocks, const i32* community,
       Rows rows) {
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const i32* label = community + graph.origin;
    const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
    for_each_row(graph_blocks.part(graph.n_vertices), length_of, [&](auto team, i64 vertex) {
      const i64 start = graph.row_start[vertex];
      Appender<decltype(team), i64> row;
      for (i64 arc : team.share(start, graph.row_end(vertex))) {
        row.append_if(label[graph.neighbours[arc]] == label[vertex], [&](i64 place) {
          rows.neighbours[start + place] = graph.neighbours[arc];
          if (rows.weights) rows.weights[start + place] = graph.weights[arc];
        });
      }
      const i64 length = row.close();
      if (team.leads()) rows.row_length[graph.origin + vertex] = length;
    });
  }
}

KERNEL(sum_volumes, GraphBatch batch, GraphBlocks graph_blocks, const i32* community, i64* volume) {
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    add_volumes(graph, graph_blocks.share(), community + graph.origin, volume + graph.origin);
  }
}

// Adds up, for each graph, the weight between communities and the weight expected within them.
// With no `community`, each vertex is alone. Any `unrounded` edges stand in for the arcs.
KERNEL(sum_modularity_terms, GraphBatch batch, GraphBlocks graph_blocks, Unrounded unrounded,
       const i32* community, const i64* volume, i64* between, i64* expected) {
  const EdgeList edges = unrounded.edges;
  for (i64 g : graph_blocks.graphs(batch.n_graphs)) {
    const Graph graph = batch[g];
    const auto label = [&](i64 vertex) {
      return community ? community[graph.origin + vertex] : vertex;
    };
    i64 cut = 0, chance = 0;
    for (i64 edge : Lane::items(graph_blocks.part(unrounded.n_edges))) {
      const double share = edges.weight[edge] / *unrounded.largest;
      const i64 weight = larger(share * *unrounded.as_fixed, 1.0);
      cut += 2 * weight & -i64(label(edges.source[edge]) != label(edges.destination[edge]));
    }
    const auto length_of = [&](i64 vertex) {
      return unrounded.n_edges ? 0 : graph.row_length[vertex];
    };
    for_each_row(graph_blocks.part(graph.n_vertices), length_of, [&](auto team, i64 vertex) {
      const i64 start = graph.row_start[vertex];
      for (i64 arc : team.share(start, start + length_of(vertex))) {
        cut += graph.weight(arc) & -i64(label(graph.neighbours[arc]) != label(vertex));
      }
      if (team.leads()) chance += expected_inside(volume[graph.origin + vertex], graph.total);
    });
    graph_blocks.share().report(between + g, cut);
    graph_blocks.share().report(expected + g, chance);
  }
}

}  // namespace batches
