// Builds the next level of a batch, in which each community is one vertex.
#include "batch.cuh"
#include "tally.cuh"

namespace contraction {

// See modularity/_contraction.py.
struct Groups {
  const i32* group;
  const i32* leaving;
};

struct Borders {
  const i32* vertices;
  const i64* start;
  const i64* n_leaving;
};

// `census` counts a border's vertices in its high half, which gives each a place, in any order,
// and their leaving arcs in its low half.
KERNEL(measure_borders, Groups groups, const i64* strength, i64 n_vertices, i32* place, i64* census,
       i64* group_strength) {
  for (i64 vertex : Lane::items(n_vertices)) {
    const i64 group = groups.group[vertex], leaving = groups.leaving[vertex];
    place[vertex] = atomic_add(census + group, i64(leaving > 0) << 32 | leaving) >> 32;
    atomic_add(group_strength + group, strength[vertex]);
  }
}

KERNEL(list_borders, Groups groups, const i32* place, i64 n_vertices, const i64* start,
       i32* vertices) {
  for (i64 vertex : Lane::items(n_vertices)) {
    if (groups.leaving[vertex]) vertices[start[groups.group[vertex]] + place[vertex]] = vertex;
  }
}

// Fills the rows of `coarse`. Weight within a group drops out: it lives on in the group's strength.
KERNEL(sum_rows, GraphBatch fine, GraphBatch coarse, Crew crew, const i32* group, Borders borders,
       Spill spill, i32* row_length, i32* neighbours, i64* weights) {
  Tallies tallies(spill);
  for (i64 g : crew.graphs(fine.n_graphs)) {
    const Graph below = fine[g], graph = coarse[g];
    const i32* group_of = group + below.origin;
    const i64 end = borders.start[graph.origin + graph.n_vertices];
    const auto member_at = [&](i64 place) { return borders.vertices[place] - below.origin; };
    const auto length_of = [&](i64 vertex) { return borders.n_leaving[graph.origin + vertex]; };
    for_each_row(crew.part(graph.n_vertices), length_of, [&](auto team, i64 vertex) {
      const i64 row = graph.origin + vertex;
      Tally links = tallies.open(team, row, borders.n_leaving[row], graph.n_vertices);
      // Lanes take turns along the members' rows, as if those were laid end to end.
      i64 turn = team.lane();
      for (i64 place = borders.start[row]; place < borders.start[row + 1]; ++place) {
        below.look_ahead(member_at, place, end, group_of);
        const i64 member = member_at(place), last = below.row_end(member);
        i64 arc = below.row_start[member] + turn;
        for (; arc < last; arc += team.size) {
          const i32 other = group_of[below.neighbours[arc]];
          if (other != row) links.add(other - graph.origin, below.weights[arc]);
        }
        turn = arc - last;
      }
      links.drain([&](i32 neighbour, i64 weight) {
        const i64 arc = graph.row_start[vertex] + team.add(row_length + row, 1);
        neighbours[arc] = neighbour;
        weights[arc] = weight;
      });
    });
  }
}

}  // namespace contraction
