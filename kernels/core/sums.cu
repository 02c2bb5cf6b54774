// Sums of real numbers that do not depend on the device or on thread order.
#include "core/team.cuh"

namespace sums {

constexpr int STRANDS = 128;
constexpr i64 LONGEST_FOR_A_LANE = 4 * STRANDS;

// Spreads the values over a fixed number of partial sums, however many lanes the block has.
DEVICE void sum_long_run(const double* values, i64 length, double* sum) {
  BLOCK_SHARED double strands[STRANDS];
  for (i64 strand : Block::share(STRANDS)) strands[strand] = 0;
  for (i64 first = 0; first < length; first += STRANDS) {
    for (i64 strand : Block::share(smaller<i64>(STRANDS, length - first))) {
      strands[strand] += values[first + strand];
    }
  }
  for (int half = STRANDS / 2; half > 0; half /= 2) {
    Block::sync();
    for (i64 strand : Block::share(half)) strands[strand] += strands[strand + half];
  }
  if (Block::leads()) *sum = strands[0];
  Block::sync();
}

KERNEL(sum_runs, const double* values, const i64* starts, i64 n_runs, double* sums) {
  const auto is_long = [&](i64 run) { return starts[run + 1] - starts[run] > LONGEST_FOR_A_LANE; };
  bool saw_long = false;
  for (i64 run : Lane::items(n_runs)) {
    saw_long |= is_long(run);
    if (is_long(run)) continue;
    double sum = 0;
    for (i64 i = starts[run]; i < starts[run + 1]; ++i) sum += values[i];
    sums[run] = sum;
  }
  if (!Block::max<i32>(saw_long)) return;
  for (i64 run : Block::items(n_runs)) {
    if (is_long(run)) sum_long_run(values + starts[run], starts[run + 1] - starts[run], sums + run);
  }
}

}  // namespace sums
