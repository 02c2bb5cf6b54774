// One pass of a greedy matching: a pair is matched when it is the best left to both its ends.
// `matches` holds each end's pair, or -1.
#include "core/team.cuh"

namespace matching {

KERNEL(bid_for_ends, const i64* first, const i64* second, const i64* priorities, i64 n_pairs,
       const i64* matches, i64* best) {
  for (i64 pair : Lane::items(n_pairs)) {
    if (matches[first[pair]] >= 0 || matches[second[pair]] >= 0) continue;
    atomic_max(best + first[pair], priorities[pair]);
    atomic_max(best + second[pair], priorities[pair]);
  }
}

KERNEL(accept_bids, const i64* first, const i64* second, const i64* priorities, i64 n_pairs,
       i64* matches, const i64* best) {
  for (i64 pair : Lane::items(n_pairs)) {
    if (best[first[pair]] == priorities[pair] && best[second[pair]] == priorities[pair]) {
      matches[first[pair]] = matches[second[pair]] = pair;
    }
  }
}

}  // namespace matching
