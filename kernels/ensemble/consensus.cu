// The look-ups behind the price of a merge or a move. Costs are worked out by array code, so that
// a user's own is searched in the same way; see ensemble/consensus/.
#include "core/lists.cuh"
#include "ensemble/bisect.cuh"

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

// `met` lists, in order, the communities that each group overlaps. A pair of groups gets a case for
// each item of the two lists, merged. A community that is in both has no weight the second time.
KERNEL(list_merged_cases, Lists met, const i32* overlaps, const i64* group_sizes,
       const double* sizes, const double* counts, const i64* first, const i64* second, i64 n_pairs,
       const i64* starts, Cases cases) {
  for (i64 pair : Warp::items(n_pairs)) {
    const i64 a = first[pair], b = second[pair];
    const Span ours{met.starts[a], met.starts[a + 1]}, theirs{met.starts[b], met.starts[b + 1]};
    const auto item = [&](Span list, i64 at) { return at < list.last ? met.items[at] : PAST_END; };
    const double size = group_sizes[a] + group_sizes[b];

    // Each lane merges a stretch, from where the lanes before it will end.
    const Span stretch = Span{0, ours.size() + theirs.size()}.part(Warp::lane(), Warp::size);
    i64 i = ours.first, j = theirs.first + stretch.first;
    const i64 skipped = first_where(stretch.first, [&](i64 n) {
      return i + n >= ours.last || met.items[i + n] > item(theirs, j - n - 1);
    });
    i += skipped, j -= skipped;
    i32 previous = i > ours.first ? met.items[i - 1] : -1;
    for (i64 out = starts[pair] + stretch.first; out < starts[pair] + stretch.last; ++out) {
      const i32 x = item(ours, i), y = item(theirs, j), community = smaller(x, y);
      const bool is_repeat = community == previous;
      const i64 own = j + (x <= y) * (i - j), twin = j + is_repeat * (i - 1 - j);
      const bool in_both = is_repeat | (x == y);
      const double overlap = overlaps[own] + in_both * overlaps[in_both * twin];
      cases.size[out] = size;
      cases.sample_size[out] = sizes[community];
      cases.overlap[out] = overlap;
      cases.weight[out] = !is_repeat * overlap * counts[community];
      previous = community, i += x <= y, j += x > y;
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
