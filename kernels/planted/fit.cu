// Fits the planted-partition model's rates to each run's labels.
#include "core/rows.cuh"
#include "planted/model.cuh"

namespace planted {

// `by_bin` counts each bin's links between communities, and then those inside.
KERNEL(measure_communities, Links links, Fit fits, GraphBlocks graph_blocks) {
  const Adjacency& adjacency = links.adjacency;
  BLOCK_SHARED i64 by_bin[2 * MOST_BINS];
  for (i64 run : graph_blocks.graphs(fits.n_runs)) {
    const Fit fit = fits.row(run, links.n_vertices);
    for (i64 bin : Block::share(2 * MOST_BINS)) by_bin[bin] = 0;
    Block::sync();
    const auto length_of = [&](i64 vertex) { return adjacency.degree(vertex); };
    for_each_row(graph_blocks.part(links.n_vertices), length_of, [&](auto team, i64 vertex) {
      const i32 own = fit.labels[vertex];
      i32 degree = 0, inside = 0;
      for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
        const i32 neighbour = adjacency.neighbours[arc];
        const bool seen = fit.sees(links.marks[arc]);
        degree += seen;
        if (neighbour > vertex) continue;
        const bool is_inside = fit.labels[neighbour] == own;
        inside += seen & is_inside;
        if (links.n_bins > 1 && seen) {
          Block::add(by_bin + is_inside * MOST_BINS + (links.marks[arc] & 15), i64(1));
        }
      }
      degree = team.sum(degree), inside = team.sum(inside);
      if (!team.leads()) return;
      fit.degree[vertex] = degree;
      add(graph_blocks, fit.size + own, i64(1));
      add(graph_blocks, fit.volume + own, i64(degree));
      add(graph_blocks, fit.inside + own, i64(inside));
    });
    Block::sync();
    for (i64 bin : Block::share(2 * MOST_BINS)) add(graph_blocks, fit.by_bin + bin, by_bin[bin]);
    Block::sync();
  }
}

// Counts the links that one run sees by the higher of the `ranks` of their ends' communities.
KERNEL(count_by_last_end, Links links, Fit fits, i64 run, const i32* ranks, i64* counts) {
  const Adjacency& adjacency = links.adjacency;
  const Fit fit = fits.row(run, links.n_vertices);
  const auto length_of = [&](i64 vertex) { return adjacency.degree(vertex); };
  for_each_row(block_span(links.n_vertices), length_of, [&](auto team, i64 vertex) {
    const auto place = [&](i64 end) { return i64(ranks[fit.labels[end]]) << 32 | end; };
    i64 count = 0;
    for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
      count += fit.sees(links.marks[arc]) && place(adjacency.neighbours[arc]) < place(vertex);
    }
    count = team.sum(count);
    if (team.leads()) atomic_add(counts + ranks[fit.labels[vertex]], count);
  });
}

// Sets what each bin says for a link being inside. Returns the nats that this saves.
DEVICE double fit_weights(const Fit& fit, i64 n_bins) {
  const i64 *between = fit.by_bin, *inside = fit.by_bin + MOST_BINS;
  double n_between = 0, n_inside = 0, nats = 0;
  for (i64 bin = 0; bin < n_bins; ++bin) n_between += between[bin], n_inside += inside[bin];
  if (n_between + n_inside == 0) return 0;
  for (i64 bin = 0; bin < n_bins; ++bin) {
    const double count = between[bin] + inside[bin];
    const double smoothing = larger(count, 1.0) * n_bins / (n_between + n_inside);
    const double odds = (inside[bin] + smoothing) / (between[bin] + smoothing);
    fit.bin_evidence[bin] =
        rint(log(odds * (n_between + n_bins) / (n_inside + n_bins)) / EVIDENCE_UNIT);
    nats += log_gamma(inside[bin] + 1) + log_gamma(between[bin] + 1) - log_gamma(count + 1);
  }
  nats += log_gamma(n_bins) + log_gamma(n_between + n_inside + n_bins);
  return larger(nats - log_gamma(n_between + n_bins) - log_gamma(n_inside + n_bins), 0.0);
}

// Sums are whole numbers, so that they do not depend on the number of lanes.
KERNEL(fit_rates, Links links, Fit fits) {
  for (i64 run : Block::items(fits.n_runs)) {
    const Fit fit = fits.row(run, links.n_vertices);
    i64 ends = 0, inside = 0, squares = 0, n = 0, k = 0, n_labels = 0, evidence = 0;
    for (i64 community : Block::share(fit.width)) {
      const i64 volume = fit.volume[community];
      ends += volume, inside += fit.inside[community], squares += volume * volume;
      n += volume ? fit.size[community] : 0, k += volume > 0, n_labels += fit.size[community] > 0;
    }
    Totals whole{larger(Block::sum(ends) / 2.0, 1.0), double(Block::sum(n)), double(Block::sum(k)),
                 double(Block::sum(n_labels))};
    const double found = whole.n_links - Block::sum(inside);
    const double expected = whole.n_links - Block::sum(squares) / (4 * whole.n_links);
    whole.rate_between = (found + 1) / (expected + 1);
    for (i64 community : Block::share(fit.width)) {
      const i64 volume = fit.volume[community];
      const double rate = (fit.inside[community] + PRIOR_LINKS) /
                          (whole.expected(volume) + whole.prior_exposure(volume));
      fit.affinity[community] = log(rate / whole.rate_between);
      fit.crowding[community] = (rate - whole.rate_between) / (2 * whole.n_links);
      if (volume == 0) continue;
      const double own =
          community_evidence(whole, fit.size[community], volume, fit.inside[community]);
      evidence += i64(own / EVIDENCE_UNIT);
    }
    evidence = Block::sum(evidence);
    if (!Block::leads()) continue;
    const double vertices = larger(whole.n_vertices, 1.0),
                 groups = larger(whole.n_communities, 1.0);
    const double shapes =
        log_gamma(vertices) - log_gamma(groups) - log_gamma(vertices - groups + 1);
    const double labelling = log_gamma(vertices + 1) + shapes - log_gamma(groups + 1);
    whole.nats_saved = double(evidence) * EVIDENCE_UNIT + poisson_evidence(found, expected, 1, 1) +
                       fit_weights(fit, links.n_bins) - labelling + whole.n_links;
    fit.whole() = whole;
  }
}

}  // namespace planted
