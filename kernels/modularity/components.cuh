// Connected pieces of communities, by a lock-free union-find whose roots are the lowest vertices.
//
// One cheap pass makes a few trees of each community. Only the vertices outside its first tree then
// look further, as in Sutton, Ben-Nun and Barak, "Optimizing Parallel Graph Connectivity
// Computation via Subgraph Sampling".
#pragma once
#include "core/rows.cuh"
#include "modularity/batch.cuh"

namespace components {

// Halves the path as it goes. Racing writes are safe, as each points further up the same tree.
DEVICE i32 find_root(i32* parent, i32 vertex) {
  for (i32 above; (above = atomic_load(parent + vertex)) != vertex;) {
    const i32 next = atomic_load(parent + above);
    if (next != above) atomic_store(parent + vertex, next);
    vertex = next;
  }
  return vertex;
}

// By vertex of one graph.
struct Forest {
  i32* parent;
  i32* is_root;
  i32* first_vertex;  // by community; it starts above any vertex

  DEVICE Forest from(i64 origin) const {
    return {parent + origin, is_root + origin, first_vertex + origin};
  }

  // Returns a vertex at or near the root of both.
  DEVICE i32 unite(i32 a, i32 b) const {
    while ((a = find_root(parent, a)) != (b = find_root(parent, b))) {
      const i32 high = larger(a, b);
      if (atomic_swap_if(parent + high, high, smaller(a, b)) != high) continue;
      is_root[high] = 0;
      break;
    }
    return smaller(a, b);
  }
};

// Puts each vertex under its lowest neighbour in its community. Returns this lane's sum of the
// weights between communities, while they are at hand.
template <class WeightOf>
HOT i64 plant_trees(const Graph& graph, WeightOf weight_of, Span vertices, const i32* community,
                    Forest forest) {
  const i32* neighbours = graph.neighbours;
  i64 cut = 0;
  const auto length_of = [&](i64 vertex) { return graph.row_length[vertex]; };
  for_each_row(vertices, length_of, [&](auto team, i64 vertex) {
    const i32 own = community[vertex];
    u32 lowest = vertex;
    for (i64 arc : team.share(graph.row_start[vertex], graph.row_end(vertex))) {
      const i64 is_outside = -i64(community[neighbours[arc]] != own);
      cut += weight_of(arc) & is_outside,
          lowest = smaller(lowest, u32(neighbours[arc] | is_outside));
    }
    lowest = ~team.max(~lowest);
    if (!team.leads()) return;
    forest.parent[vertex] = lowest, forest.is_root[vertex] = lowest == vertex;
    atomic_min(forest.first_vertex + own, i32(lowest));
  });
  return cut;
}

HOT void join_trees(const Graph& graph, Span vertices, const i32* community, Forest forest) {
  const i32* neighbours = graph.neighbours;
  if (vertices.size() < graph.n_vertices) fetch_all(forest.parent, graph.n_vertices);
  const auto length_of = [&](i64 vertex) {
    const bool is_joined =
        find_root(forest.parent, vertex) == forest.first_vertex[community[vertex]];
    return is_joined ? SKIP_ROW : graph.row_length[vertex];
  };
  for_each_row(vertices, length_of, [&](auto team, i64 vertex) {
    i32 top = find_root(forest.parent, vertex);
    const auto is_inside = [&](i64 arc) { return community[neighbours[arc]] == community[vertex]; };
    team.for_each_if({graph.row_start[vertex], graph.row_end(vertex)}, is_inside, [&](i64 arc) {
      // Most links join what is joined already, and two steps up show that without a loop.
      const i32 other = atomic_load(forest.parent + atomic_load(forest.parent + neighbours[arc]));
      if (other != top) top = forest.unite(top, neighbours[arc]);
    });
  });
}

}  // namespace components
