// Builds the next level of a batch, in which each community is one vertex.
#pragma once
#include "core/tally.cuh"
#include "modularity/batch.cuh"

namespace contraction {

// See modularity/_contraction.py.
struct Groups {
  const i32* group;
  const i32* leaving;
};

struct Borders {
  i64* census;
  i64* start;
  i32* vertices;
  i64 most_for_a_block;

  DEVICE i64 size(i64 group) const { return census[group] >> 32; }
  DEVICE i64 n_leaving(i64 group) const { return u32(census[group]); }
  DEVICE bool is_heavy(i64 group) const { return n_leaving(group) > most_for_a_block; }
};

enum Total { LISTED, ARCS, SPILL_WORDS, HEAVY_GROUPS };

// Counting a border's vertices gives each a place, in any order.
DEVICE void take_census(Crew crew, Groups groups, Borders borders, const i64* strength,
                        i64 n_vertices, i32* place, i64* group_strength) {
  for (i64 vertex : Lane::items(crew.part(n_vertices))) {
    const i64 group = groups.group[vertex], leaving = groups.leaving[vertex];
    place[vertex] = crew.add(borders.census + group, i64(leaving > 0) << 32 | leaving) >> 32;
    crew.add(group_strength + group, strength[vertex]);
  }
}

// Finds room for each group's border, row and tally. A lane reserves it for a run of groups.
DEVICE void lay_out(Span span, Borders borders, i64 most_groups, i64 slots_on_chip, i64* row_start,
                    i64* spill_start, i64* totals) {
  const Span run = span.part(Block::lane(), Block::size);
  if (run.size() == 0) return;
  const auto room = [&](i64 group) { return smaller(borders.n_leaving(group), most_groups - 1); };
  i64 listed = 0, arcs = 0;
  for (i64 group = run.first; group < run.last; ++group) {
    listed += borders.size(group), arcs += room(group);
  }
  listed = atomic_add(totals + LISTED, listed), arcs = atomic_add(totals + ARCS, arcs);
  for (i64 group = run.first; group < run.last; ++group) {
    borders.start[group] = listed, row_start[group] = arcs;
    listed += borders.size(group), arcs += room(group);
    const i64 slots = tally_slots(borders.n_leaving(group), most_groups);
    if (borders.is_heavy(group)) atomic_add(totals + HEAVY_GROUPS, i64(1));
    if (borders.is_heavy(group) || slots > slots_on_chip) {
      spill_start[group] = atomic_add(totals + SPILL_WORDS, Spill::words_for(slots));
    }
  }
}

DEVICE void list_vertices(Span vertices, Groups groups, Borders borders, const i32* place) {
  for (i64 vertex : Lane::items(vertices)) {
    if (!groups.leaving[vertex]) continue;
    borders.vertices[borders.start[groups.group[vertex]] + place[vertex]] = vertex;
  }
}

// Adds a vertex's arcs that leave its group to the group's tally, by the group that they enter.
// To save a branch, a lone lane adds the others too.
template <class Lanes, class Team>
DEVICE void tally_row(Lanes lanes, Tally<Team>& links, const Graph& fine, i64 vertex,
                      const i32* group_of, i64 group, i64 first_group) {
  for (i64 arc : lanes.share(fine.row_start[vertex], fine.row_end(vertex))) {
    const i32 other = group_of[fine.neighbours[arc]];
    if (Team::size == 1 || other != group) links.add(other - first_group, fine.weights[arc]);
  }
}

template <class Team>
DEVICE void tally_border(Tally<Team>& links, const Graph& fine, const i32* group_of,
                         Borders borders, i64 group, i64 first_group, i64 n_listed) {
  const Span border{borders.start[group], borders.start[group] + borders.size(group)};
  const auto vertex_at = [&](i64 place) { return borders.vertices[place] - fine.origin; };
  const auto add_row = [&](auto lanes, i64 place) {
    fine.look_ahead(vertex_at, place, n_listed, group_of,
                    [&](i32 other) { links.expect(other - first_group); });
    tally_row(lanes, links, fine, vertex_at(place), group_of, group, first_group);
  };
  if constexpr (Team::size == Block::size) {
    for_each_row(border, [&](i64 place) { return fine.row_length[vertex_at(place)]; }, add_row);
  } else {
    for (i64 place = border.first; place < border.last; ++place) add_row(Team{}, place);
  }
}

// The arrays of a level whose rows are being filled. The lengths start at zero.
struct Rows {
  i32* row_length;
  i32* neighbours;
  i64* weights;
};

// Fills some rows of `graph`. Weight within a group drops out: it lives on in the group's strength.
DEVICE void sum_into(Rows rows, const Graph& graph, Span span, const Graph& below, Groups groups,
                     Borders borders, i64 n_listed, Spill spill, Tallies& tallies) {
  const auto length_of = [&](i64 vertex) { return borders.n_leaving(graph.origin + vertex); };
  for_each_row(span, length_of, [&](auto team, i64 vertex) {
    const i64 row = graph.origin + vertex, length = length_of(vertex);
    const bool is_tallied = borders.is_heavy(row);
    Tally links = is_tallied ? spill.open<decltype(team)>(row, length, graph.n_vertices)
                             : tallies.open(team, row, length, graph.n_vertices);
    if (!is_tallied) {
      tally_border(links, below, groups.group + below.origin, borders, row, graph.origin, n_listed);
    }
    links.drain([&](i32 neighbour, i64 weight) {
      if (neighbour == vertex) return;
      const i64 arc = graph.row_start[vertex] + team.add(rows.row_length + row, 1);
      rows.neighbours[arc] = neighbour;
      rows.weights[arc] = weight;
    });
  });
}

}  // namespace contraction
