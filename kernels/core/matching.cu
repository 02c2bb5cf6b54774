// A greedy matching: in each pass, a pair is matched when it is the best left to both its ends.
#include "core/matching.cuh"

namespace matching {

// A pass is two steps: each end finds its `highest` priority, and pairs that have both are matched.
// A grid of several blocks takes one step a stage.
KERNEL(match_ends, Matching matching, i64 n_pairs, i64 n_ends, i64* highest, i64 first_stage,
       i64 n_steps) {
  const i64 first_step = first_stage + stage_index();
  i64* pair_of = matching.pair_of_end;
  for (i64 step = first_step; step < first_step + n_steps; ++step) {
    i64* best = highest + step / 2 * n_ends;
    for (i64 pair : Lane::items(n_pairs)) {
      const i64 a = matching.first[pair], b = matching.second[pair];
      const i64 priority = matching.priorities[pair];
      if (priority == NO_PRIORITY) continue;
      if (step % 2 == 0) {
        if (pair_of[a] >= 0 || pair_of[b] >= 0) continue;
        atomic_max(best + a, priority), atomic_max(best + b, priority);
      } else if (best[a] == priority && best[b] == priority) {
        pair_of[a] = pair_of[b] = matching.listed[atomic_add(matching.n_listed, i64(1))] = pair;
      }
    }
    Block::sync();
  }
}

}  // namespace matching
