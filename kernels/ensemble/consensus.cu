// The look-ups behind the price of a merge or a move. Costs are worked out by array code, so that
// a user's own is searched in the same way; see ensemble/consensus/.
#include "core/lists.cuh"

// Arguments for the cost function, and how often each case occurs.
struct Cases {
  double* size;
  double* sample_size;
  double* overlap;
  double* weight;
};

// What a vertex adds to a group's cost through each community that it belongs to.
struct MoveTerms {
  const double* known;
  const double* fresh;
  const i64* fresh_row;
  const i64* fresh_column;
};

namespace consensus {

constexpr i32 PAST_END = 0x7fffffff;

// Adds each member's communities to its group's row of `overlaps`. `members` is sorted, and holds
// `group << 32 | vertex`.
KERNEL(count_overlaps, Lists of_vertex, const i64* members, i64 n_members, i64 n_communities,
       i32* overlaps) {
  const Span span = block_span(n_members);
  for (i64 member : Warp::items(span)) {
    const i32 vertex = members[member], group = members[member] >> 32;
    const bool is_shared = (span.first > 0 && members[span.first - 1] >> 32 == group) ||
                           (span.last < n_members && members[span.last] >> 32 == group);
    i32* row = overlaps + group * n_communities;
    for (i64 i : Warp::share(of_vertex.starts[vertex], of_vertex.starts[vertex + 1])) {
      if (is_shared) {
        atomic_add(row + of_vertex.items[i], 1);
      } else {
        Block::add(row + of_vertex.items[i], 1);
      }
    }
  }
}

// `met` lists, in order, the communities that each group overlaps. A pair of groups has room for
// both lists, and the cases that it does not need get no weight.
KERNEL(list_merged_cases, Lists met, const i32* overlaps, const i64* group_sizes,
       const double* sizes, const double* counts, const i64* first, const i64* second, i64 n_pairs,
       const i64* starts, Cases cases) {
  for (i64 pair : Lane::items(n_pairs)) {
    const i64 a = first[pair], b = second[pair];
    const i64 i_end = met.starts[a + 1], j_end = met.starts[b + 1];
    const double size = group_sizes[a] + group_sizes[b];
    i64 i = met.starts[a], j = met.starts[b], out = starts[pair];
    for (; i < i_end || j < j_end; ++out) {
      const i32 ours = i < i_end ? met.items[i] : PAST_END;
      const i32 theirs = j < j_end ? met.items[j] : PAST_END;
      const i32 community = smaller(ours, theirs);
      double overlap = 0;
      if (ours == community) overlap += overlaps[i++];
      if (theirs == community) overlap += overlaps[j++];
      cases.size[out] = size;
      cases.sample_size[out] = sizes[community];
      cases.overlap[out] = overlap;
      cases.weight[out] = overlap * counts[community];
    }
    for (; out < starts[pair + 1]; ++out) {
      cases.size[out] = cases.sample_size[out] = cases.overlap[out] = 1;
      cases.weight[out] = 0;
    }
  }
}

// `moves` lists each group's moves. A team takes a stretch of them, group by group, and notes in
// its row of `cell_ends` where the cell of each of the group's communities ends. The notes on
// earlier groups point before this group's cells, and so need no clearing.
KERNEL(sum_move_terms, Lists met, Lists of_vertex, const double* counts, MoveTerms terms,
       Lists moves, const i64* vertices, const i64* groups, i64 n_moves, i32* cell_ends,
       i64 n_teams, i64 n_communities, double* sums) {
  for (i64 team : Warp::items(n_teams)) {
    i32* cell_end = cell_ends + team * n_communities;
    for (Span left = Span{0, n_moves}.part(team, n_teams); left.size() > 0;) {
      const i64 group = groups[moves.items[left.first]], first_cell = met.starts[group];
      const i64 last = smaller(moves.starts[group + 1], left.last);
      const double* fresh = terms.fresh + terms.fresh_row[group];
      for (i64 at : Warp::share(first_cell, met.starts[group + 1])) {
        cell_end[met.items[at]] = at + 1;
      }
      Warp::sync();
      for (i64 at : Warp::share(left.first, last)) {
        const i64 move = moves.items[at], vertex = vertices[move];
        double sum = 0;
        for (i64 i = of_vertex.starts[vertex]; i < of_vertex.starts[vertex + 1]; ++i) {
          const i32 community = of_vertex.items[i], end = cell_end[community];
          sum += end > first_cell ? terms.known[end - 1]
                                  : counts[community] * fresh[terms.fresh_column[community]];
        }
        sums[move] = sum;
      }
      Warp::sync();
      left.first = last;
    }
  }
}

}  // namespace consensus
