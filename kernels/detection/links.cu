// What `detect` works out for each link before it clusters.
#include "core/random.cuh"
#include "core/rows.cuh"
#include "graph/graph.cuh"

namespace detection {

constexpr int FOLDS = 10, NEVER_HIDDEN = 15;

// Assigns the edges to folds, once for each row of `folds`. A fold that holds
// all of a vertex's links gives them up, so that no run loses a vertex.
KERNEL(assign_folds, Adjacency adjacency, EdgeList edges, i64 n_edges, u64 key, i64 n_repeats,
       u8* folds) {
  for (i64 item : Lane::items(n_repeats * n_edges)) {
    const i64 edge = item % n_edges, first = item - edge;
    const auto fold_of = [&](i64 other) {
      return random_below(random_bits(key, first + other), FOLDS);
    };
    const u32 fold = fold_of(edge);
    const auto has_another = [&](i32 vertex) {
      for (i64 arc = adjacency.offsets[vertex]; arc < adjacency.offsets[vertex + 1]; ++arc) {
        if (fold_of(adjacency.edges[arc]) != fold) return true;
      }
      return false;
    };
    const i32 a = edges.source[edge], b = edges.destination[edge];
    folds[item] = a != b && has_another(a) && has_another(b) ? fold : NEVER_HIDDEN;
  }
}

// Sums the hidden links' weights by vertex, and those that their own run keeps inside a community.
// Each block gives its sum of their squares.
KERNEL(weigh_hidden_links, EdgeList edges, i64 n_edges, const i64* weights, const u8* folds,
       const i32* runs, i64 n_runs, i64 n_vertices, i64* by_vertex, i64* inside, double* squares) {
  i64 kept = 0;
  double square = 0;
  for (i64 edge : Lane::items(n_edges)) {
    if (folds[edge] >= n_runs) continue;
    const i32 a = edges.source[edge], b = edges.destination[edge];
    const i32* label = runs + folds[edge] * n_vertices;
    const i64 weight = weights[edge];
    atomic_add(by_vertex + a, weight), atomic_add(by_vertex + b, weight);
    kept += weight & -i64(label[a] == label[b]), square += double(weight) * weight;
  }
  kept = Block::sum(kept), square = Block::sum(square);
  if (Block::leads()) atomic_add(inside, kept), squares[block_index()] = square;
}

// Hashes each vertex's links, with its neighbours known by their `names`.
KERNEL(hash_neighbourhoods, Adjacency adjacency, EdgeList edges, const i32* names, i64 n_vertices,
       i64* hashes) {
  const auto length_of = [&](i64 vertex) { return adjacency.degree(vertex); };
  for_each_row(block_span(n_vertices), length_of, [&](auto team, i64 vertex) {
    u64 hash = 0;
    for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
      const u64 weight = float_bits(float(edges.weight[adjacency.edges[arc]]));
      hash += random_bits(weight, u32(names[adjacency.neighbours[arc]]));
    }
    hash = team.sum(hash);
    if (team.leads()) hashes[vertex] = hash;
  });
}

}  // namespace detection
