// Kernels that exist only to test the launch path and the teams.
#include "core/team.cuh"

namespace probes {

struct Line {
  const double* x;
  double slope;
  i64 offset;
};

KERNEL(evaluate_line, Line line, u64 tag, i64 n, double* y, u64* tags) {
  for (i64 i : Lane::items(n)) {
    y[i] = line.slope * line.x[i] + line.offset;
    if (tags) tags[i] = tag;
  }
}

KERNEL(count_blocks_slowly, i64* count) {
  for (volatile int step = 0; step < 100000;) step = step + 1;
  if (Block::leads()) atomic_add(count, i64(1));
}

// What each team finds out about one row of a table: one row of `found`, in this order.
enum Finding { SIZE, SUM, MAX, ADDED, LAST_LANES_VIEW, ODD, FIRST_ODD, TAKEN, N_FINDINGS };

template <class Row>
DEVICE void survey(const i64* table, i64 n_rows, i64 width, i64* found) {
  for (i64 row : Row::items(n_rows)) {
    const i64* cells = table + row * width;
    i64* out = found + row * N_FINDINGS;
    i64 sum = 0, max = -1;
    for (i64 i : Row::share(width)) {
      sum += cells[i], max = larger(max, cells[i]);
      Row::add(out + ADDED, cells[i]);
    }
    Row::sync();
    if (Row::lane() == Row::size - 1) out[LAST_LANES_VIEW] = out[ADDED];
    sum = Row::sum(sum), max = Row::max(max);
    if (Row::leads()) out[SIZE] = Row::size, out[SUM] = sum;
    if (Row::lane() == Row::size - 1) out[MAX] = max;
    if constexpr (Row::size <= WARP_LANES) {
      const i64 mine = cells[Row::lane() % width];
      const u32 odd = Row::ballot(mine % 2);
      const i64 taken = Row::take(mine, row % Row::size);
      if (Row::leads()) {
        out[ODD] = count_bits(odd), out[FIRST_ODD] = odd ? lowest_bit(odd) : -1, out[TAKEN] = taken;
      }
    }
  }
}

KERNEL(survey_rows, const i64* table, i64 n_rows, i64 width, i64 lanes, i64* found) {
  if (lanes == 1) survey<Lane>(table, n_rows, width, found);
  if (lanes == 4) survey<Team<4>>(table, n_rows, width, found);
  if (lanes == 8) survey<Team<8>>(table, n_rows, width, found);
  if (lanes == 32) survey<Warp>(table, n_rows, width, found);
  if (lanes == 128) survey<Block>(table, n_rows, width, found);
}

}  // namespace probes
