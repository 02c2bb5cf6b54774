// Drawing the weights of a pool's variants, and turning them into graphs to cluster.
#include "modularity/batch.cuh"
#include "noise/binomial.cuh"
#include "noise/variants.cuh"

namespace variants {

// Past this many units the noise is under 1e-12 of the weight.
constexpr double MOST_NOISY_UNITS = 1e24;
constexpr int VARIANTS_PER_TASK = 16;

// `counts` is variants by links. A draw depends on its variant's key and its link alone.
// It keeps the mean: as many trials of chance p as fit in the weight, and one for what is left.
KERNEL(draw_bernoulli_counts, const u64* keys, i64 n_variants, const double* weights, i64 n_links,
       double unit, double p, double* counts) {
  for (i64 task : Lane::items((n_variants + VARIANTS_PER_TASK - 1) / VARIANTS_PER_TASK * n_links)) {
    const i64 link = task % n_links, first = task / n_links * VARIANTS_PER_TASK;
    const double units = weights[link] / unit, fitting = units / p + 1e-9;
    const double trials = fitting < 1e18 ? double(i64(fitting)) : fitting;
    const double left = units - trials * p;
    const binomial::Distribution successes(trials, p);
    for (i64 variant = first; variant < smaller(first + VARIANTS_PER_TASK, n_variants); ++variant) {
      const u64 bits = random_bits(keys[variant], link);
      counts[variant * n_links + link] =
          units > MOST_NOISY_UNITS ? units
                                   : successes.draw(bits) + (binomial::unit(bits >> 32) < left);
    }
  }
}

// For links that kept their ends. `edge_links` holds each edge's two arcs, with -1 for one that
// is absent, and is null if the links are the edges.
KERNEL(sum_links_by_edge, GraphBlocks graph_blocks, Variants drawn, const i32* edge_links,
       i64 n_edges, i64* edge_weights) {
  for (i64 variant : graph_blocks.graphs(drawn.n_variants)) {
    const auto weight = [&](i64 link) { return link < 0 ? 0 : drawn.weight(variant, link); };
    for (i64 edge : Lane::items(graph_blocks.part(n_edges))) {
      edge_weights[variant * n_edges + edge] =
          edge_links ? weight(edge_links[2 * edge]) + weight(edge_links[2 * edge + 1])
                     : weight(edge);
    }
  }
}

// For links that moved: fills a batch whose row lengths and strengths start at zero.
KERNEL(fill_rows_from_links, Variants drawn, i64 n_vertices, i64* row_start, i32* row_length,
       i64* strength, i32* neighbours, float* weights) {
  BLOCK_SHARED i64 next_arc;
  for (i64 variant : Block::items(drawn.n_variants)) {
    const i64 origin = variant * n_vertices;
    const auto for_each_arc = [&](auto visit) {
      for (i64 link : Block::share(drawn.n_links)) {
        const i64 weight = drawn.weight(variant, link);
        if (weight == 0) continue;
        const i32 u = drawn.from(variant, link), v = drawn.to(variant, link);
        visit(u, v, weight);
        visit(v, u, weight);
      }
      Block::sync();
    };
    if (Block::leads()) next_arc = 2 * variant * drawn.n_links;
    for_each_arc([&](i32 u, i32 v, i64 weight) {
      Block::add(strength + origin + u, weight);
      Block::add(row_length + origin + u, i32(u != v));
    });
    // Each row is filled from its end, which leaves `row_start` at its start.
    for (i64 row : Block::share(origin, origin + n_vertices)) {
      row_start[row] = Block::add(&next_arc, i64(row_length[row])) + row_length[row];
    }
    Block::sync();
    for_each_arc([&](i32 u, i32 v, i64 weight) {
      if (u == v) return;
      const i64 arc = Block::add(row_start + origin + u, i64(-1)) - 1;
      neighbours[arc] = v;
      weights[arc] = stored(weight);
    });
  }
}

// Adds up a hash of each link, so that the order of the links does not matter.
KERNEL(fingerprint_variants, GraphBlocks graph_blocks, Variants drawn, u64* fingerprints) {
  for (i64 variant : graph_blocks.graphs(drawn.n_variants)) {
    u64 sum = 0;
    for (i64 link : Lane::items(graph_blocks.part(drawn.n_links))) {
      const double count = drawn.count(variant, link);
      u64 count_bits;
      memcpy(&count_bits, &count, sizeof count);
      const u64 ends = u64(drawn.from(variant, link)) << 32 | drawn.to(variant, link);
      if (count > 0) sum += random_bits(random_bits(0, ends), random_bits(0, count_bits));
    }
    sum = Warp::sum(sum);
    if (Warp::leads()) atomic_add(fingerprints + variant, sum);
  }
}

}  // namespace variants
