// How much is left unsaid by a set of observations.
#include "core/team.cuh"

namespace monitor {

// Splits each cell of partitions by what one vertex shows, and sums `x_log_x` of the parts' counts.
// `shown` is vertices by partitions. Each lane takes a row of zeros in `histograms`, and keeps it
// so.
KERNEL(split_cells, const i32* shown, i64 n_partitions, const i64* vertices, i64 n_vertices,
       const i64* rows, const i64* counts, const i64* cell_starts, i64 n_cells, const i64* x_log_x,
       i32* histograms, i64 n_histograms, i64 n_outcomes, i64* sums) {
  for (i64 lane : Lane::items(n_histograms)) {
    i32* histogram = histograms + lane * n_outcomes;
    const Span part = Span{0, n_vertices}.part(lane, n_histograms);
    for (i64 item = part.first; item < part.last; ++item) {
      const i32* outcome = shown + vertices[item] * n_partitions;
      i64 sum = 0;
      for (i64 cell = 0; cell < n_cells; ++cell) {
        const i64 first = cell_starts[cell], last = cell_starts[cell + 1];
        for (i64 i = first; i < last; ++i) histogram[outcome[rows[i]]] += counts[i];
        for (i64 i = first; i < last; ++i) {
          sum += x_log_x[histogram[outcome[rows[i]]]];
          histogram[outcome[rows[i]]] = 0;
        }
      }
      sums[item] = sum;
    }
  }
}

}  // namespace monitor
