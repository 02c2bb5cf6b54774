// The planted-partition model, fitted to several partitions of one graph (planted/_model.py).
#pragma once
#include "graph/graph.cuh"
#include "modularity/batch.cuh"

namespace planted {

constexpr int MOST_BINS = 12;
constexpr float EVIDENCE_UNIT = 1.0f / 256;
constexpr double PRIOR_LINKS = 8;  // what the prior on a community's rate is worth

// A sum of links holds a count of links above this bit, and the evidence of their weights below it.
constexpr int COUNT_BIT = 36;
constexpr i64 ONE_LINK = i64(1) << COUNT_BIT;

DEVICE i64 links_in(i64 sum) { return (sum + ONE_LINK / 2) >> COUNT_BIT; }
DEVICE float evidence_in(i64 sum) { return float(sum - links_in(sum) * ONE_LINK) * EVIDENCE_UNIT; }

struct Links {
  Adjacency adjacency;
  const u8* marks;  // by arc: the bin of its weight, and above that its fold
  i64 n_vertices;
  i64 n_bins;
};

// Adds to memory that only a run's blocks write.
DEVICE void add(GraphBlocks graph_blocks, i64* at, i64 x) {
  graph_blocks.size == 1 ? Block::add(at, x) : atomic_add(at, x);
}

// What one run's communities add up to. Rates are multiples of chance.
struct Totals {
  double n_links, n_vertices, n_communities;  // without the vertices that have no link
  double n_labels, rate_between, nats_saved;

  DEVICE double expected(double volume) const { return volume * volume / (4 * n_links); }

  // In links expected by chance. The prior's mean keeps the usual share of a community inside it.
  DEVICE double prior_exposure(double volume) const {
    const double surplus = larger(n_links * (1 - rate_between), 1.0);
    return PRIOR_LINKS / (rate_between + 2 * surplus / larger(volume, 1.0));
  }
};

// Arrays have a row for each run.
struct Fit {
  i64 n_runs;
  i64 width;
  i64 first_fold;
  i32* labels;
  i32* degree;
  i64* size;
  i64* volume;
  i64* inside;
  i64* by_bin;
  float* affinity;
  float* crowding;
  i64* bin_evidence;
  double* totals;

  DEVICE Fit row(i64 run, i64 n_vertices) const {
    return {1,
            width,
            first_fold + run,
            labels + run * n_vertices,
            degree + run * n_vertices,
            size + run * width,
            volume + run * width,
            inside + run * width,
            by_bin + run * 2 * MOST_BINS,
            affinity + run * width,
            crowding + run * width,
            bin_evidence + run * MOST_BINS,
            totals + run * sizeof(Totals) / 8};
  }

  DEVICE Totals& whole() const { return *reinterpret_cast<Totals*>(totals); }
  DEVICE bool sees(u8 mark) const { return mark >> 4 != first_fold; }
  DEVICE i64 evidence_of(u8 mark) const { return bin_evidence[mark & 15]; }

  // For a vertex being in a community, given the sum of its links to it, and leaving out sizes.
  DEVICE float log_odds(i32 community, i64 sum, i32 own_degree, bool is_member) const {
    const i64 others = volume[community] - (is_member ? own_degree : 0);
    return float(links_in(sum)) * affinity[community] + evidence_in(sum) -
           float(own_degree) * float(others) * crowding[community];
  }
};

// Stirling's series, to 1e-4.
OUTLINED double log_gamma(double x) {
  const double y = x + 2;
  return (y - 0.5) * log(y) - y + 1 / (12 * y) + 0.9189385332046727 - log(x * (x + 1));
}

// The log likelihood of a Poisson count, averaged over a gamma prior on its rate.
OUTLINED double poisson_evidence(double count, double exposure, double prior_count,
                                 double prior_exposure) {
  return log_gamma(count + prior_count) - (count + prior_count) * log(exposure + prior_exposure) -
         log_gamma(prior_count) + prior_count * log(prior_exposure);
}

// What a community adds to the log posterior, with its rate integrated out.
DEVICE double community_evidence(const Totals& whole, i64 size, i64 volume, i64 inside) {
  return log_gamma(size + 1) + poisson_evidence(inside, whole.expected(volume), PRIOR_LINKS,
                                                whole.prior_exposure(volume));
}

}  // namespace planted
