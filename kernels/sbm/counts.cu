// Work on many partitions that spreads over the whole grid, however few they are.
#include "core/random.cuh"
#include "sbm/tables.cuh"

namespace sbm {

// Calls `visit(team, partition, vertex)` for this block's share of them.
template <class Visit>
DEVICE void for_each_label(const Model& model, i64 n_partitions, Visit visit) {
  const i64 n = model.n_vertices, n_hubs = model.hubs.n_hubs;
  const Span span = block_span(n_partitions * n);
  for (i64 row = span.first / n; row * n < span.last; ++row) {
    const Span part{larger<i64>(span.first - row * n, 0), smaller(span.last - row * n, n)};
    for (i64 vertex : Lane::items(part)) {
      if (!model.is_hub(vertex)) visit(Lane{}, row, vertex);
    }
  }
  if constexpr (Block::size > 1) {
    for (i64 item = block_index(); item < n_partitions * n_hubs; item += block_count()) {
      visit(Block{}, item / n_hubs, model.hubs.vertices[item % n_hubs]);
    }
  }
}

template <int WAYS, class Team>
DEVICE void count_vertex(Team team, const Model& model, Tables<WAYS> tables, const i32* label,
                         i32 vertex) {
  const auto add = [](Edges<WAYS>& sum, Edges<WAYS> edges) {
    for (int w = 0; w < WAYS; ++w) atomic_add(sum.way + w, edges.way[w]);
  };
  const i32 r = label[vertex];
  const auto loops = Edges<WAYS>::loops(model.loops[vertex]);
  Edges<WAYS> inner{}, degree{};
  for (i64 arc : model.arcs(team, vertex)) {
    const i32 t = label[model.adjacency.neighbours[arc]];
    const auto edges = model.count<WAYS>(arc);
    degree += edges;
    if (t == r) inner += edges;
    if (t != r) add(tables.row(r)[t], edges);
  }
  inner = team.sum(inner), degree = team.sum(degree);
  if (!team.leads()) return;
  add(tables.row(r)[r], inner + loops);
  add(tables.degree[r], degree + loops);
  atomic_add(tables.size + r, 1);
}

// Fills counts that start at zero.
KERNEL(count_groups, Model model, const i32* labels, i64 n_partitions, Counts counts) {
  for_each_label(model, n_partitions, [&](auto team, i64 row, i32 vertex) {
    const i32* label = labels + row * model.n_vertices;
    if (model.ways == 1) count_vertex(team, model, Tables<1>::of(counts, row), label, vertex);
    if (model.ways == 2) count_vertex(team, model, Tables<2>::of(counts, row), label, vertex);
  });
}

// Adds up the score of one partition, whose groups fill the capacity of its counts.
KERNEL(score_groups, Model model, Counts counts, i64* score) {
  const auto same = [](i32 slot) { return slot; };
  for (i64 r : Warp::items(counts.capacity)) {
    const Fixed term =
        Warp::sum(model.ways == 1 ? Tables<1>::of(counts, 0).score_term(model, r, same)
                                  : Tables<2>::of(counts, 0).score_term(model, r, same));
    if (Warp::leads()) atomic_add(score, term);
  }
}

// A Metropolis step to the group of a random neighbour, with the log likelihood taken to first
// order in the counts. That is close for groups that one vertex hardly changes.
template <int WAYS, class Team>
DEVICE i32 rough_step(Team team, const Model& model, Tables<WAYS> tables, const i32* label,
                      i32 vertex, u64 bits) {
  const Adjacency& adjacency = model.adjacency;
  const i64 first = adjacency.offsets[vertex], end = adjacency.offsets[vertex + 1];
  const i32 r = label[vertex];
  const i32 s =
      end > first ? label[adjacency.neighbours[first + random_below(bits, end - first)]] : r;
  if (s == r) return r;

  const float ours = tables.size[r], theirs = tables.size[s];
  RowSums<WAYS> sums{};
  for (i64 arc : model.arcs(team, vertex)) {
    const i32 t = label[adjacency.neighbours[arc]];
    const auto edges = model.count<WAYS>(arc);
    const float rate = float(model.density) * tables.size[t];
    for (int w = 0; w < WAYS; ++w) {
      if (edges.way[w] == 0) continue;
      sums.gain +=
          to_fixed(edges.way[w] * log_ratio((tables.row(s)[t].way[w] + 1) * (1 + rate * ours),
                                            tables.row(r)[t].way[w] * (1 + rate * theirs)));
    }
    sums.count(edges, t == r, t == s);
  }
  sums = team.sum(sums);
  const auto degree = sums.degree + Edges<WAYS>::loops(model.loops[vertex]);
  float gain = to_float(sums.gain);
  for (int w = 0; w < WAYS; ++w) {
    gain += (degree.way[w] + 1) *
            log_ratio(1 + tables.degree[r].way[w] / ours, 1 + tables.degree[s].way[w] / theirs);
  }
  const float needed = log_uniform_over(bits >> 32, (theirs + 1) * larger(sums.neighbours_left, 1),
                                        ours * sums.neighbours_joined);
  return gain > needed ? s : r;
}

// Every vertex decides at once, against the same counts. That is inexact, and so for warm-up only.
KERNEL(sweep_roughly, Model model, const i32* start, i64 n_partitions, Counts counts, u64 key,
       i64 first_chain, i32* end) {
  for_each_label(model, n_partitions, [&](auto team, i64 row, i32 vertex) {
    const i32* label = start + row * model.n_vertices;
    const u64 bits = random_bits(random_bits(key, first_chain + row), vertex);
    const i32 next = model.ways == 1
                         ? rough_step(team, model, Tables<1>::of(counts, row), label, vertex, bits)
                         : rough_step(team, model, Tables<2>::of(counts, row), label, vertex, bits);
    if (team.leads()) end[row * model.n_vertices + vertex] = next;
  });
}

}  // namespace sbm
