// The graph and the terms of its log likelihood under the degree-corrected block model.
#pragma once
#include "core/team.cuh"
#include "graph/graph.cuh"
#include "sbm/logs.cuh"

namespace sbm {

struct Group {
  i32 size;
  i32 degree;
  i32 inner_edges;
};

// These two are the tuples of the same names in sbm/_model.py.
struct Bundles {
  const i64* offsets;
  const i32* members;
  i64 n_bundles;
};

struct Model {
  Adjacency adjacency;
  Bundles bundles;
  const i32* arc_counts;  // null if every edge counts once
  const i32* loops;
  const i64* log_factorials;
  const float* size_terms;
  i64 n_log_factorials;
  i64 n_vertices;
  double density;

  DEVICE i32 count(i64 arc) const { return arc_counts ? arc_counts[arc] : 1; }

  DEVICE Fixed log_factorial(i32 x) const {
    return x < n_log_factorials ? log_factorials[x] : stirling(x);
  }

  // log((x + change)! / x!)
  DEVICE Fixed log_factorial_change(i32 x, i32 change) const {
    return log_factorial(x + change) - log_factorial(x);
  }

  // The term of the edges that fall among so many pairs of vertices.
  DEVICE Fixed edge_term(i32 edges, double pairs) const {
    return log_factorial(edges) - precise_log1p(edges + 1, density * pairs);
  }

  // The terms of a group that no other group enters.
  DEVICE Fixed own_term(Group group) const {
    if (group.size == 0) return 0;
    const double size = group.size;
    return precise_log1p(group.degree, size - 1) -
           log_factorial_change(group.size - 1, group.degree) +
           edge_term(group.inner_edges, size * size / 2);
  }

  // The change in own_term when a vertex joins, in an exact part and a rounded one.
  struct Change {
    Fixed exact;
    float rounded;
  };
  DEVICE Change joining(Group group, Group vertex) const {
    const float* term = size_terms + 4 * i64(group.size);
    const i32 total = group.size + group.degree;
    return {log_factorial(larger(total - 1, 0)) - log_factorial(total + vertex.degree) +
                log_factorial_change(group.inner_edges, vertex.inner_edges),
            (group.degree - 1) * term[0] + (vertex.degree + 1) * term[1] -
                (group.inner_edges + 1) * term[2] - vertex.inner_edges * term[3]};
  }

  // The log prior of k groups over that of k - 1, their sizes aside.
  DEVICE Fixed opening_term(i32 k) const {
    return log_factorial_change(k - 1, 1) - log_factorial_change(n_vertices - 3, 1);
  }
};

}  // namespace sbm
