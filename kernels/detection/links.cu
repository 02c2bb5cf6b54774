// What `detect` works out for each link before it clusters.
#include "core/random.cuh"
#include "core/rows.cuh"
#include "graph/graph.cuh"

namespace detection {

constexpr int FOLDS = 10, NEVER_HIDDEN = 15;
constexpr i64 MOST_PROBES = 32;

// Deals the edges into folds, once for each row of `folds`. A fold that holds
// all of a vertex's links gives them up, so that no run loses a vertex.
KERNEL(deal_folds, Adjacency adjacency, EdgeList edges, i64 n_edges, u64 key, i64 n_deals,
       u8* folds) {
  for (i64 item : Lane::items(n_deals * n_edges)) {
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

// Counts the neighbours that an edge's ends share, from an even sample if both have many.
KERNEL(count_triangles, Adjacency adjacency, EdgeList edges, i64 n_edges, double* triangles) {
  using Row = ShortRowTeam;
  for (i64 edge : Row::items(n_edges)) {
    const i32 a = edges.source[edge], b = edges.destination[edge];
    const bool a_has_fewer = adjacency.degree(a) <= adjacency.degree(b);
    const i32 few = a_has_fewer ? a : b, many = a_has_fewer ? b : a;
    const i64 degree = adjacency.degree(few), n_probes = smaller(degree, MOST_PROBES);
    const i32* own = adjacency.neighbours + adjacency.offsets[few];
    i32 shared = 0;
    for (i64 probe : Row::share(n_probes)) {
      const i32 wanted = own[degree == n_probes ? probe : probe * degree / MOST_PROBES];
      const i32* at = adjacency.neighbours + adjacency.offsets[many];
      for (i32 left = adjacency.degree(many); left > 1; left -= left / 2) {
        at += either(at[left / 2] <= wanted, left / 2, 0);
      }
      shared += *at == wanted;
    }
    shared = Row::sum(shared);
    if (Row::leads()) triangles[edge] = a == b ? 0 : double(shared) * degree / n_probes;
  }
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
