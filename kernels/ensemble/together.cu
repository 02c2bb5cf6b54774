// How often pairs of vertices share a community.
#include "core/team.cuh"

namespace together {

// `labels` is vertices by samples, so that a pair compares two runs of memory.
KERNEL(count_together, const i32* labels, i64 n_samples, const i32* first, const i32* second,
       i64 n_pairs, i32* counts) {
  for (i64 pair : Warp::items(n_pairs)) {
    const i32* ours = labels + first[pair] * n_samples;
    const i32* theirs = labels + second[pair] * n_samples;
    i32 count = 0;
    for (i64 sample : Warp::share(n_samples)) count += ours[sample] == theirs[sample];
    count = Warp::sum(count);
    if (Warp::leads()) counts[pair] += count;
  }
}

// A cell is the vertices of one group in one community, and cells are sorted by community and
// group. Adds up the pairs that share a community, in the upper half of a table by group.
KERNEL(count_pairs_of_groups, const i64* communities, const i64* groups, const i64* sizes,
       i64 n_cells, i64 n_groups, i64* counts) {
  for (i64 cell : Warp::items(n_cells)) {
    for (i64 other : Warp::share(cell, n_cells)) {
      if (communities[other] != communities[cell]) break;
      atomic_add(counts + groups[cell] * n_groups + groups[other], sizes[cell] * sizes[other]);
    }
  }
}

}  // namespace together
