// Builds the next level of a batch, in which each community is one vertex.
#include "core/tally.cuh"
#include "modularity/batch.cuh"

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

// Adds the arcs that leave one group to its tally, by the group that they enter.
template <class Team>
DEVICE void tally_border(Tally<Team>& links, const Graph& fine, const i32* group_of,
                         Borders borders, i64 group, i64 first_group, i64 last_group) {
  const Span border{borders.start[group], borders.start[group + 1]};
  const auto vertex_at = [&](i64 place) { return borders.vertices[place] - fine.origin; };
  const auto add_row = [&](auto lanes, i64 place) {
    fine.look_ahead(vertex_at, place, borders.start[last_group], group_of);
    const i64 vertex = vertex_at(place);
    for (i64 arc : lanes.share(fine.row_start[vertex], fine.row_end(vertex))) {
      const i32 other = group_of[fine.neighbours[arc]];
      if (other != group) links.add(other - first_group, fine.weights[arc]);
    }
  };
  if constexpr (Team::size == BLOCK_LANES) {
    for_each_row(border, [&](i64 place) { return fine.row_length[vertex_at(place)]; }, add_row);
  } else {
    for (i64 place = border.first; place < border.last; ++place) add_row(Team{}, place);
  }
}

// Fills the rows of `coarse`. Weight within a group drops out: it lives on in the group's strength.
KERNEL(sum_rows, GraphBatch fine, GraphBatch coarse, Crew crew, const i32* group, Borders borders,
       Spill spill, i32* row_length, i32* neighbours, i64* weights) {
  Tallies tallies(spill);
  for (i64 g : crew.graphs(fine.n_graphs)) {
    const Graph below = fine[g], graph = coarse[g];
    const i64 first = graph.origin, last = first + graph.n_vertices;
    const auto length_of = [&](i64 vertex) { return borders.n_leaving[first + vertex]; };
    for_each_row(crew.part(graph.n_vertices), length_of, [&](auto team, i64 vertex) {
      const i64 row = first + vertex;
      Tally links = tallies.open(team, row, length_of(vertex), graph.n_vertices);
      tally_border(links, below, group + below.origin, borders, row, first, last);
      links.drain([&](i32 neighbour, i64 weight) {
        const i64 arc = graph.row_start[vertex] + team.add(row_length + row, 1);
        neighbours[arc] = neighbour;
        weights[arc] = weight;
      });
    });
  }
}

}  // namespace contraction
