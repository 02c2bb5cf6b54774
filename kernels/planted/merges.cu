// Prices the merging of linked communities under the planted-partition model.
#include "core/hash_table.cuh"
#include "core/matching.cuh"
#include "planted/model.cuh"

namespace planted {

constexpr double STRONG_EVIDENCE = 3;  // in nats: odds of 20 to 1
// No merge makes a community with more of the links: whether any exist is the verdict's job.
constexpr double LARGEST_SHARE = 0.9;

// Two communities with fewer links between them, for each one inside either, are not worth pricing.
constexpr double FEWEST_BETWEEN = 1.0 / 16;

// A hash table for each run. A slot holds a pair as one key, or 0, and the sum of its links.
struct Pairs {
  i64 n_slots;
  u64* key;
  i64* sum;
};

struct Pair {
  i32 low, high;

  DEVICE static Pair of(u64 key) { return {i32(key >> 32), i32(key)}; }
  DEVICE u64 key() const { return u64(low) << 32 | high; }
};

KERNEL(sum_pairs, Links links, Fit fits, GraphBlocks graph_blocks, EdgeList edges,
       const u8* edge_marks, i64 n_edges, Pairs pairs) {
  for (i64 run : graph_blocks.graphs(fits.n_runs)) {
    const Fit fit = fits.row(run, links.n_vertices);
    u64* keys = pairs.key + run * pairs.n_slots;
    for (i64 edge : Lane::items(graph_blocks.part(n_edges))) {
      const i32 a = fit.labels[edges.source[edge]], b = fit.labels[edges.destination[edge]];
      if (a == b || !fit.sees(edge_marks[edge])) continue;
      const Pair pair{smaller(a, b), larger(a, b)};
      i64 slot = random_below(random_bits(pair.low, pair.high), pairs.n_slots);
      for (;; slot = slot + 1 == pairs.n_slots ? 0 : slot + 1) {
        u64 held = atomic_load(keys + slot);
        if (held == 0) held = atomic_swap_if(keys + slot, u64(0), pair.key());
        if (held == 0 || held == pair.key()) break;
      }
      add(graph_blocks, pairs.sum + run * pairs.n_slots + slot,
          ONE_LINK + fit.evidence_of(edge_marks[edge]));
    }
  }
}

// Kept apart, two communities link at the common rate or, if that is much likelier, at their own.
// Without the second case, neighbours in a hierarchy would merge.
DEVICE double merge_gain(const Fit& fit, Pair pair, i64 sum) {
  const Totals& whole = fit.whole();
  const auto [a, b] = pair;
  const i64 count = links_in(sum), volume = fit.volume[a] + fit.volume[b];
  const i64 inside = fit.inside[a] + fit.inside[b] + count;
  if (count < FEWEST_BETWEEN * smaller(fit.inside[a], fit.inside[b])) return 0;
  if (volume > LARGEST_SHARE * 2 * whole.n_links) return 0;
  const double exposure = fit.volume[a] / (2 * whole.n_links) * fit.volume[b];
  const double common = count * log(whole.rate_between) - whole.rate_between * exposure;
  const double own = poisson_evidence(count, exposure, 1, whole.expected(volume) / inside);
  const double spare = larger(whole.n_vertices - whole.n_communities, 1.0);
  return community_evidence(whole, fit.size[a] + fit.size[b], volume, inside) -
         community_evidence(whole, fit.size[a], fit.volume[a], fit.inside[a]) -
         community_evidence(whole, fit.size[b], fit.volume[b], fit.inside[b]) -
         larger(common, own - STRONG_EVIDENCE) + evidence_in(sum) +
         log(spare / whole.n_communities / whole.n_communities);
}

// Lists the merges with strong evidence, in any order. A priority's high half is the gain.
// Without `first`, it only counts them.
KERNEL(list_merges, Links links, Fit fits, Pairs pairs, i64* n_listed, i64* first, i64* second,
       i64* priorities) {
  for (i64 slot : Lane::items(fits.n_runs * pairs.n_slots)) {
    if (pairs.key[slot] == 0) continue;
    const i64 run = slot / pairs.n_slots;
    const Fit fit = fits.row(run, links.n_vertices);
    const Pair pair = Pair::of(pairs.key[slot]);
    if (!first) {
      const float gain = merge_gain(fit, pair, pairs.sum[slot]);
      pairs.sum[slot] = ranked(gain, pair.low ^ pair.high);
      if (gain > STRONG_EVIDENCE) atomic_add(n_listed, i64(1));
      if (gain <= STRONG_EVIDENCE) pairs.key[slot] = 0;
      continue;
    }
    const i64 place = atomic_add(n_listed, i64(-1)) - 1;
    first[place] = run * fit.width + pair.low;
    second[place] = run * fit.width + pair.high;
    priorities[place] = pairs.sum[slot];
  }
}

// Sums, by community, the entropy of its members' choice between it and the one it is matched with.
//
// Two communities stand for all the ways of placing the vertices in doubt, where the merged one
// stands for itself alone. Without this credit, noisy graphs merge into a few lumps.
KERNEL(sum_doubt, Links links, Fit fits, GraphBlocks graph_blocks, Matching matching, i64* doubt) {
  const Adjacency& adjacency = links.adjacency;
  for (i64 run : graph_blocks.graphs(fits.n_runs)) {
    const Fit fit = fits.row(run, links.n_vertices);
    const i64 origin = run * fit.width;
    const auto other_of = [&](i64 vertex) {
      const i64 own = origin + fit.labels[vertex], pair = matching.pair_of_end[own];
      return (pair < 0 ? own : matching.first[pair] + matching.second[pair] - own) - origin;
    };
    const auto length_of = [&](i64 vertex) {
      return other_of(vertex) == fit.labels[vertex] ? SKIP_ROW : adjacency.degree(vertex);
    };
    for_each_row(graph_blocks.part(links.n_vertices), length_of, [&](auto team, i64 vertex) {
      const i32 own = fit.labels[vertex], other = other_of(vertex), degree = fit.degree[vertex];
      i64 to_own = 0, to_other = 0;
      for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
        if (!fit.sees(links.marks[arc])) continue;
        const i32 label = fit.labels[adjacency.neighbours[arc]];
        const i64 link = ONE_LINK + fit.evidence_of(links.marks[arc]);
        to_own += label == own ? link : 0, to_other += label == other ? link : 0;
      }
      to_own = team.sum(to_own), to_other = team.sum(to_other);
      if (!team.leads()) return;
      const double sizes = larger(fit.size[own] - 1.0, 0.5) / fit.size[other];
      const double lead = fabs(log(sizes) + fit.log_odds(own, to_own, degree, true) -
                               fit.log_odds(other, to_other, degree, false));
      const double odds = exp(-lead), entropy = log(1 + odds) + lead * odds / (1 + odds);
      add(graph_blocks, doubt + origin + own, i64(rint(entropy / EVIDENCE_UNIT)));
    });
  }
}

// Gives the labels after those matched merges that are still strong, less their doubt.
KERNEL(merge_matched, Links links, Fit fits, GraphBlocks graph_blocks, Matching matching,
       const i64* doubt, i32* merged) {
  for (i64 run : graph_blocks.graphs(fits.n_runs)) {
    for (i64 vertex : Lane::items(graph_blocks.part(links.n_vertices))) {
      const i64 at = run * links.n_vertices + vertex, origin = run * fits.width;
      const i64 pair = matching.pair_of_end[origin + (merged[at] = fits.labels[at])];
      if (pair < 0) continue;
      const i64 low = matching.first[pair], high = matching.second[pair];
      const double gain = bits_float(matching.priorities[pair] >> 32);
      const double credit = double(doubt[low] + doubt[high]) * EVIDENCE_UNIT;
      if (gain - credit > STRONG_EVIDENCE) merged[at] = low - origin;
    }
  }
}

}  // namespace planted
