// Counts of edges as one end sees them. The directed and the undirected model differ only in these.
#pragma once
#include "core/team.cuh"
#include "sbm/logs.cuh"

namespace sbm {

// With one way, a count of edges. With two, the arcs that leave and then those that arrive.
template <int WAYS>
struct Edges {
  i32 way[WAYS];

  template <class OfWay>
  static DEVICE Edges each(OfWay of_way) {
    Edges edges;
    for (int w = 0; w < WAYS; ++w) edges.way[w] = of_way(w);
    return edges;
  }

  // The ends of so many self-loops.
  static DEVICE Edges loops(i32 count) {
    return each([&](int) { return 2 / WAYS * count; });
  }

  DEVICE i32 total() const { return WAYS == 1 ? way[0] : way[0] + way[WAYS - 1]; }

  // The same edges as their other ends see them.
  DEVICE Edges reversed() const {
    return each([&](int w) { return way[WAYS - 1 - w]; });
  }

  DEVICE Edges operator-() const {
    return each([&](int w) { return -way[w]; });
  }
  DEVICE Edges operator+(Edges other) const {
    return each([&](int w) { return way[w] + other.way[w]; });
  }
  DEVICE Edges operator-(Edges other) const { return *this + -other; }
  DEVICE void operator+=(Edges other) { *this = *this + other; }
  DEVICE void operator-=(Edges other) { *this = *this - other; }

  // Adds to a count that the block's other lanes may be adding to.
  DEVICE void add(Edges other) {
    for (int w = 0; w < WAYS; ++w) Block::add(way + w, other.way[w]);
  }
};

template <int WAYS>
struct Group {
  i32 size;
  Edges<WAYS> degree;
  i32 inner_edges;
};

// What the row of a vertex that changes groups adds up to. All are integers, so that the sums are
// the same however many lanes share the row.
template <int WAYS>
struct RowSums {
  Fixed gain;
  Edges<WAYS> degree;
  i32 neighbours_left, neighbours_joined;

  DEVICE void count(Edges<WAYS> edges, bool is_left, bool is_joined) {
    degree += edges, neighbours_left += is_left, neighbours_joined += is_joined;
  }
  DEVICE RowSums operator+(RowSums other) const {
    return {gain + other.gain, degree + other.degree, neighbours_left + other.neighbours_left,
            neighbours_joined + other.neighbours_joined};
  }
};

}  // namespace sbm
