// Builds the next level of a batch, in which each community is one vertex.
#pragma once
#include "core/appender.cuh"
#include "core/hash_table.cuh"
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

// Counts a vertex into its group's border, and returns its place there, which is in any order.
DEVICE i32 join_border(Share share, Borders borders, i64 group, i64 leaving) {
  return leaving ? share.add(borders.census + group, i64(1) << 32 | leaving) >> 32 : 0;
}

// Finds room for each group's border, row and hash table. A lane reserves it for a run of groups.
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
    const i64 slots = table_slots(borders.n_leaving(group), most_groups);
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

// Adds a vertex's arcs that leave its group to the group's hash table, by the group that they
// enter. To save a branch, a lone lane adds the others too.
template <class Lanes, class Team, class WeightOf>
DEVICE void add_leaving_arcs(Lanes lanes, HashTable<Team>& links, const Graph& fine,
                             WeightOf weight_of, i64 vertex, const i32* group_of, i64 group,
                             i64 first_group) {
  const i32* neighbours = fine.neighbours;
  links.add_all(lanes.share(fine.row_start[vertex], fine.row_end(vertex)), [&](i64 arc, auto add) {
    const i32 other = group_of[neighbours[arc]];
    if (Team::size == 1 || other != group) add(other - first_group, weight_of(arc));
  });
}

template <class Team, class WeightOf>
DEVICE void add_border(HashTable<Team>& links, const Graph& fine, WeightOf weight_of,
                       const i32* group_of, Borders borders, i64 group, i64 first_group,
                       i64 n_listed) {
  const Span border{borders.start[group], borders.start[group] + borders.size(group)};
  const auto vertex_at = [&](i64 place) { return borders.vertices[place] - fine.origin; };
  const auto add_row = [&](auto lanes, i64 place) {
    const auto coming = [&](int ahead) { return vertex_at(smaller(place + ahead, n_listed - 1)); };
    fine.look_ahead(coming, group_of, [&](i32 other) { links.expect(other - first_group); });
    add_leaving_arcs(lanes, links, fine, weight_of, vertex_at(place), group_of, group, first_group);
  };
  if constexpr (Team::size > WARP_LANES) {
    for_each_row(border, [&](i64 place) { return fine.row_length[vertex_at(place)]; }, add_row);
  } else {
    for (i64 place = border.first; place < border.last; ++place) add_row(Team{}, place);
  }
}

// All the blocks sum the groups that one would take too long over.
DEVICE void sum_heavy(const Graph& graph, const Graph& below, Span vertices, Groups groups,
                      Borders borders, Spill spill) {
  const i32* group_of = groups.group + below.origin;
  const auto length_of = [&](i64 vertex) {
    return borders.is_heavy(group_of[vertex]) ? below.row_length[vertex] : SKIP_ROW;
  };
  for_each_row(vertices, length_of, [&](auto team, i64 vertex) {
    const i64 group = group_of[vertex];
    HashTable links = spill.open<AnyLanes>(group, borders.n_leaving(group), graph.n_vertices);
    const auto weight_of = [&](i64 arc) { return below.weight(arc); };
    add_leaving_arcs(team, links, below, weight_of, vertex, group_of, group, graph.origin);
  });
}

// The arrays of a level whose rows are being filled.
struct Rows {
  i32* row_length;
  i32* neighbours;
  float* weights;
};

// Fills some rows of `graph`, and returns this lane's count of their arcs. Weight within a group
// drops out: it lives on in the group's strength.
HOT i64 sum_into(Rows rows, const Graph& graph, Span span, const Graph& below, Groups groups,
                 Borders borders, i64 n_listed, Spill spill, HashTables& hash_tables) {
  i64 n_arcs = 0;
  const auto length_of = [&](i64 vertex) { return borders.n_leaving(graph.origin + vertex); };
  for_each_row(span, length_of, [&](auto team, i64 vertex) {
    const i64 row = graph.origin + vertex, length = length_of(vertex);
    const bool is_summed = borders.is_heavy(row);
    HashTable links = is_summed ? spill.open<decltype(team)>(row, length, graph.n_vertices)
                                : hash_tables.open(team, row, length, graph.n_vertices);
    if (!is_summed) {
      below.with_weights([&](auto weight_of) {
        add_border(links, below, weight_of, groups.group + below.origin, borders, row, graph.origin,
                   n_listed);
      });
    }
    const i64 start = graph.row_start[vertex];
    Appender<decltype(team), i64> arcs;
    links.drain([&](i32 neighbour, i64 weight) {
      if (neighbour == vertex) return;
      arcs.append_if(true, [&](i64 place) {
        rows.neighbours[start + place] = neighbour, rows.weights[start + place] = stored(weight);
      });
    });
    const i64 n_kept = arcs.close();
    if (team.leads()) rows.row_length[row] = n_kept, n_arcs += n_kept;
  });
  return n_arcs;
}

}  // namespace contraction
