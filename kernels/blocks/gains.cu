// What merging two blocks, or moving one vertex, adds to the score.
#include "blocks/blocks.cuh"
#include "core/matching.cuh"

namespace blocks {

// What joining two lists of cells adds to the sum of log count!.
DEVICE i64 overlap_of(Cells a, Cells b, const ScoreTerms& terms) {
  i64 overlap = 0;
  for (i32 i = 0, j = 0; i < a.length && j < b.length;) {
    const Cell x = a.at[i], y = b.at[j];
    overlap += terms.log_binomial(x.count, y.count) & -i64(x.community == y.community);
    i += x.community <= y.community;
    j += y.community <= x.community;
  }
  return overlap;
}

// Orders pairs by merit. Equal merits along a lineup would leave one best pair, so ties scatter.
DEVICE i64 priority_of(float merit, i64 pair) {
  const u32 bits = float_bits(merit);
  return i64(u64(bits >> 31 ? bits ^ 0x7fffffff : bits) << 32 | u32(pair) * 0x9e3779b1u);
}

// `codes` is sorted, and `n_distinct` counts the different ones before each but the first. Repeats
// get no priority, nor with `must_gain` do pairs that would not raise the information.
// With `relative`, a gain counts as a share of what blocks of those sizes could at most overlap.
KERNEL(score_merges, Contingency table, ScoreTerms terms, const i64* squares, i64 relative,
       i64 must_gain, const i64* codes, const i64* n_distinct, i64 n_pairs, i64* first, i64* second,
       i64* overlaps, i64* priorities) {
  const JoinCosts costs{terms, *squares};
  for (i64 pair : Warp::items(n_pairs)) {
    if (codes[pair] == NO_PAIR || (pair > 0 && codes[pair] == codes[pair - 1])) {
      if (Warp::leads())
        first[pair] = second[pair] = overlaps[pair] = 0, priorities[pair] = NO_PRIORITY;
      continue;
    }
    const i64 lower = codes[pair] >> 32, higher = i32(codes[pair]);
    i64 overlap = 0;
    for (i64 sample : Warp::share(table.n_samples)) {
      overlap += overlap_of(table.of(lower, sample), table.of(higher, sample), terms);
    }
    overlap = Warp::sum(overlap);
    if (Warp::leads()) {
      const i64 a = table.sizes[lower], b = table.sizes[higher];
      const double gain = overlap * terms.unit - costs.of_joining(a, b);
      const double most = terms.log_binomial(a, b) * table.n_samples * terms.unit;
      first[pair] = lower, second[pair] = higher, overlaps[pair] = overlap;
      const float merit = relative && gain > 0 ? gain / most : gain;
      const i64 priority = priority_of(merit, pair > 0 ? n_distinct[pair - 1] : 0);
      priorities[pair] = must_gain && (priority <= 0 || overlap <= 0) ? NO_PRIORITY : priority;
    }
  }
}

// One vertex, lifted out of its block, and the best other place found for it so far.
struct Placement {
  const Contingency& table;
  const ScoreTerms& terms;
  const i32* label;
  JoinCosts costs;
  i64 best_block = -1;
  double best_gain = 0;

  DEVICE i64 overlap_with(i64 block, bool absent, i64 first_sample, i64 last_sample) const {
    i64 overlap = 0;
    for (i64 sample : Warp::share(first_sample, last_sample)) {
      overlap += terms.log_of(table.of(block, sample).count(label[sample]) + absent);
    }
    return Warp::sum(overlap);
  }

  // Gives up on a block once it could not win even with all of the remaining samples.
  DEVICE void consider(i64 block) {
    constexpr i64 SAMPLES_AT_ONCE = larger(8, BLOCK_LANES);
    const i64 size = table.sizes[block], most_each = terms.log_of(size + 1);
    const double cost = costs.of_joining(size, 1);
    i64 overlap = 0;
    for (i64 first = 0, last; first < table.n_samples; first = last) {
      const i64 most = overlap + most_each * (table.n_samples - first);
      if (most * terms.unit - cost <= best_gain) return;
      last = smaller(first + SAMPLES_AT_ONCE, table.n_samples);
      overlap += overlap_with(block, true, first, last);
    }
    const double gain = overlap * terms.unit - cost;
    if (overlap > 0 && gain > best_gain) best_block = block, best_gain = gain;
  }
};

// Finds each vertex's best move: to a block next to it in the sorted lineups, to any block
// if there are no lineups, or to a new one, n_blocks + vertex. -1 means that all lose over
// `margin`.
KERNEL(score_moves, Contingency table, ScoreTerms terms, const i64* squares, const i32* labels,
       const i64* block_of, const i64* vertices, i64 n_vertices, Lineups lineups, const i64* keys,
       const i64* order, double margin, i64* targets, double* gains) {
  constexpr int REMEMBERED = 16;
  const i64 n_blocks = table.n_blocks;
  for (i64 item : Warp::items(n_vertices)) {
    const i64 vertex = vertices[item], home = block_of[vertex];
    const i32* label = labels + vertex * table.n_samples;
    const i64 others = table.sizes[home] - 1;
    Placement place{table, terms, label, {terms, *squares - 2 * others}};
    const double staying = place.overlap_with(home, false, 0, table.n_samples) * terms.unit -
                           place.costs.of_joining(others, 1);
    if (staying < margin) {
      place.best_block = n_blocks + vertex;
    } else {
      place.best_gain = staying - margin;
    }

    for (i64 block = 0; lineups.count == 0 && block < n_blocks; ++block) {
      if (block != home) place.consider(block);
    }
    i32 tried[REMEMBERED];
    for (i32& block : tried) block = home;
    for (i64 lineup = 0; lineup < lineups.count; ++lineup) {
      const i64* line = keys + lineup * n_blocks;
      const i64 key = lineups.key(lineup, 0, [&](i64 sample) { return label[sample]; });
      const i64 spot = first_where(n_blocks, [&](i64 i) { return line[i] >= key; });
      for (i64 i = larger(spot - 1, i64(0)); i < smaller(spot + 1, n_blocks); ++i) {
        const i64 block = order[lineup * n_blocks + i];
        i32& slot = tried[block % REMEMBERED];
        if (!lineups.start_alike(line[i], key) || block == home || block == slot) continue;
        slot = block;
        place.consider(block);
      }
    }
    if (Warp::leads()) {
      targets[item] = place.best_block;
      gains[item] = place.best_gain - staying;
    }
  }
}

}  // namespace blocks
