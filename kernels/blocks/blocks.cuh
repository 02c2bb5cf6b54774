// What the building-block kernels share. gpucommunity/ensemble/blocks/_score.py derives the score.
#pragma once
#include "core/team.cuh"
#include "ensemble/bisect.cuh"

namespace blocks {

// Two blocks are one code, `lower << 32 | higher`. This sorts after them all.
constexpr i64 NO_PAIR = 0x7fffffffffffffffll;

// How many of a block's vertices are in one community.
struct Cell {
  i32 community, count;
};

// One block in one sample: its cells, by rising community.
struct Cells {
  Cell* at;
  i32 length;

  DEVICE i32 find(i32 community) const {
    return first_where(length, [&](i64 i) { return at[i].community >= community; });
  }

  DEVICE i32 count(i32 community) const {
    const i32 i = find(community);
    return i < length && at[i].community == community ? at[i].count : 0;
  }

  // The community that holds most of the block, or -1 if there are no cells.
  DEVICE i32 commonest() const {
    Cell best{-1, 0};
    for (i32 i = 0; i < length; ++i) best = at[i].count > best.count ? at[i] : best;
    return best.community;
  }
};

// The sparse contingency tables of the blocks against every sample.
struct Contingency {
  i64 n_blocks;
  i64 n_samples;
  const i64* sizes;
  const i64* starts;
  const i64* widths;
  i32* lengths;
  i64* cells;

  DEVICE i32& length(i64 block, i64 sample) const { return lengths[block * n_samples + sample]; }
  DEVICE Cells of(i64 block, i64 sample) const {
    Cell* first = reinterpret_cast<Cell*>(cells) + starts[block];
    return {first + sample * widths[block], length(block, sample)};
  }
};

// The terms of the score, as tables. Sums over samples are in fixed point, so exact in any order.
struct ScoreTerms {
  const i64* log_factorial;
  double unit;
  const double* size_cost;
  const double* coupling;
  double log_n;
  double coupling_steps;

  DEVICE i64 log_of(i32 x) const { return log_factorial[x] - log_factorial[x - 1]; }
  DEVICE i64 log_binomial(i64 a, i64 b) const {
    return log_factorial[a + b] - log_factorial[a] - log_factorial[b];
  }

  // G, for blocks whose squared sizes sum to `squares`.
  DEVICE double coupling_at(i64 squares) const {
    const double x = (log(double(squares)) / log_n - 1) * coupling_steps;
    const i64 i = smaller(i64(larger(x, 0.0)), i64(coupling_steps) - 1);
    return coupling[i] + (x - i) * (coupling[i + 1] - coupling[i]);
  }
};

// What joining blocks of sizes a and b costs, when the squared sizes sum to `squares` before.
struct JoinCosts {
  const ScoreTerms& terms;
  i64 squares;
  double coupling = terms.coupling_at(squares);

  DEVICE double of_joining(i64 a, i64 b) const {
    return terms.size_cost[a + b] - terms.size_cost[a] - terms.size_cost[b] +
           terms.coupling_at(squares + 2 * a * b) - coupling;
  }
};

// Orders in which like stands next to like: each sorts by the community in a few samples.
struct Lineups {
  i64 count;
  i64 depth;
  i64 label_bits;
  const i64* samples;

  template <class CommunityIn>
  DEVICE i64 key(i64 lineup, i64 prefix, CommunityIn community_in) const {
    for (i64 i = 0; i < depth; ++i) {
      prefix = prefix << label_bits | (community_in(samples[lineup * depth + i]) + 1);
    }
    return prefix;
  }

  DEVICE bool start_alike(i64 a, i64 b) const { return (a ^ b) >> (depth - 1) * label_bits == 0; }
};

}  // namespace blocks
