// Real weights to fixed point: see modularity/_weights.py.
#include "core/team.cuh"

namespace fixed_point {

constexpr double ESTIMATE_SCALE = 1 << 30;

// The first stage bounds the sum of the weights, and the second scales them to fill `bits`.
KERNEL(fix_weights, const double* weights, i64 count, const double* largest, i64 bits, i64* bound,
       i64* fixed, i64 first_stage) {
  const auto estimate = [&](i64 i) { return weights[i] / *largest * ESTIMATE_SCALE; };
  if (first_stage + stage_index() == 0) {
    i64 sum = 0;
    for (i64 i : Lane::items(count)) sum += i64(estimate(i)) + 1;
    sum = Block::sum(sum);
    if (Block::leads()) atomic_add(bound, sum);
    return;
  }
  double scale = i64(1) << bits;
  for (i64 rest = *bound; rest > 0; rest >>= 1) scale /= 2;
  for (i64 i : Lane::items(count)) fixed[i] = larger(estimate(i) * scale, 1.0);
}

}  // namespace fixed_point
