// The graph and the terms of its log likelihood under the degree-corrected block model.
#pragma once
#include "graph/graph.cuh"
#include "sbm/edges.cuh"
#include "sbm/hubs.cuh"
#include "sbm/logs.cuh"

namespace sbm {

// These two are the tuples of the same names in sbm/_model.py.
struct Bundles {
  const i64* offsets;
  const i32* members;
  i64 n_bundles;
};

struct Model {
  Adjacency adjacency;
  Hubs hubs;
  Bundles bundles;
  const i32* arc_counts;  // `ways` for each neighbour, or null if undirected edges all count once
  const i32* loops;
  const i64* log_factorials;
  const float* size_terms;
  i64 n_log_factorials;
  i64 n_vertices;
  i64 ways;
  double density;

  // Whether a lane should leave the vertex's row to a team. The host has no teams.
  DEVICE bool is_hub(i32 vertex) const {
    return Block::size > 1 && adjacency.degree(vertex) >= hubs.least_degree;
  }

  // This lane's part of a vertex's row.
  template <class Team>
  DEVICE Steps arcs(Team, i32 vertex) const {
    return Team::share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1]);
  }

  template <int WAYS>
  DEVICE Edges<WAYS> count(i64 arc) const {
    return Edges<WAYS>::each(
        [&](int w) { return WAYS > 1 || arc_counts ? arc_counts[WAYS * arc + w] : 1; });
  }

  DEVICE Fixed log_factorial(i32 x) const {
    return x < n_log_factorials ? log_factorials[x] : stirling(x);
  }

  // log((x + change)! / x!)
  DEVICE Fixed log_factorial_change(i32 x, i32 change) const {
    return log_factorial(x + change) - log_factorial(x);
  }

  template <int WAYS>
  DEVICE Fixed log_factorial_change(Edges<WAYS> x, Edges<WAYS> change) const {
    Fixed sum = 0;
    for (int w = 0; w < WAYS; ++w) sum += log_factorial_change(x.way[w], change.way[w]);
    return sum;
  }

  // The term of the edges that fall among so many pairs of vertices, each way.
  template <int WAYS>
  DEVICE Fixed edge_term(Edges<WAYS> edges, double pairs) const {
    Fixed sum = -precise_log1p(edges.total() + WAYS, density * pairs);
    for (i32 count : edges.way) sum += log_factorial(count);
    return sum;
  }

  // The terms of a group that no other group enters.
  template <int WAYS>
  DEVICE Fixed own_term(Group<WAYS> group) const {
    if (group.size == 0) return 0;
    const double size = group.size;
    Fixed sum = precise_log1p(group.degree.total(), size - 1) +
                edge_term(Edges<1>{group.inner_edges}, size * size * WAYS / 2);
    for (i32 degree : group.degree.way) sum -= log_factorial_change(group.size - 1, degree);
    return sum;
  }

  // The change in own_term when a vertex joins, in an exact part and a rounded one.
  struct Change {
    Fixed exact;
    float rounded;
  };
  template <int WAYS>
  DEVICE Change joining(Group<WAYS> group, Group<WAYS> vertex) const {
    const float* term = size_terms + 4 * i64(group.size);
    Fixed exact = log_factorial_change(group.inner_edges, vertex.inner_edges);
    for (int w = 0; w < WAYS; ++w) {
      const i32 total = group.size + group.degree.way[w];
      exact += log_factorial(larger(total - 1, 0)) - log_factorial(total + vertex.degree.way[w]);
    }
    return {exact, (group.degree.total() - WAYS) * term[0] +
                       (vertex.degree.total() + WAYS) * term[1] -
                       (group.inner_edges + 1) * term[2] - vertex.inner_edges * term[3]};
  }

  // The log prior of k groups over that of k - 1, their sizes aside.
  DEVICE Fixed opening_term(i32 k) const {
    return log_factorial_change(k - 1, 1) - log_factorial_change(n_vertices - 3, 1);
  }
};

}  // namespace sbm
