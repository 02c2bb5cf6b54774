// Heat-bath sweeps of the planted-partition model: each vertex redraws its community.
#include "core/hash_table.cuh"
#include "core/rounds.cuh"
#include "planted/model.cuh"

namespace planted {

// Gumbel noise lies between -2.9 and 16.7, and the log of a size between 0 and 21.5.
constexpr float HOPELESS_LAG = 42;
constexpr i64 LOWEST_RANK = -0x7fffffffffffffffll - 1;
constexpr int ROUNDS_AT_ONCE = 2, TURNS = ROUNDS / ROUNDS_AT_ONCE;

// The arrays are optional, and keep each sweep's outcome.
struct Chain {
  i64 n_warm_sweeps;  // in any later one, each vertex takes its likeliest community
  i32* states;
  i32* samples;
};

// The largest of log weights plus this noise is a draw in proportion to the weights.
DEVICE float with_gumbel_noise(float size, u64 key, i32 community) {
  return exact_log(size / -exact_log(random_unit(random_bits(key, community))));
}

// Gives the team's leader a draw among the linked communities, which the chain follows: a small
// community that strays could not form again. Sets any `sample`, a draw among all communities.
template <class Team>
DEVICE i32 draw(Team team, const Links& links, const Fit& fit, HashTable<Team> hash_table,
                i32 vertex, u64 key, bool is_warm, i32* sample) {
  const Adjacency& adjacency = links.adjacency;
  const i32 degree = fit.degree[vertex], own = fit.labels[vertex];
  // One random vertex stands for all the communities that this one has no link to.
  const i32 stranger = sample ? fit.labels[random_below(key, links.n_vertices)] : own;
  i64 own_sum = 0;
  for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
    const u8 mark = links.marks[arc];
    const i32 other = fit.labels[adjacency.neighbours[arc]];
    const i64 link = ONE_LINK + fit.evidence_of(mark);
    own_sum += link & -i64((other == own) & fit.sees(mark));
    // A lone lane saves a branch by adding to its own community what it has no use for.
    if (team.size == 1) hash_table.add(either(fit.sees(mark), other, own), link);
    if (team.size > 1 && other != own && fit.sees(mark)) hash_table.add(other, link);
  }
  own_sum = team.sum(own_sum);
  const float staying = fit.log_odds(own, own_sum, degree, true);
  // A hub that is alone would otherwise wander from one small community to the next, breaking each.
  const bool may_stay = own_sum || fit.size[own] == 1;
  const auto rank = [&](float odds, i64 size, i32 community) {
    const float prior = is_warm ? with_gumbel_noise(size, key, community) : exact_log(size);
    return ranked(odds + prior, community);
  };
  i64 best = LOWEST_RANK;
  i32 knows_stranger = may_stay && stranger == own;
  hash_table.drain([&](i32 community, i64 sum) {
    if (community == own) return;
    knows_stranger |= community == stranger;
    const float odds = fit.log_odds(community, sum, degree, false);
    // Noise is the costly part, and most rivals of a linked community cannot win with any.
    if (may_stay && odds < staying - HOPELESS_LAG) return;
    best = larger(best, rank(odds, fit.size[community], community));
  });
  best = team.max(best);
  knows_stranger = team.max(knows_stranger);
  if (!team.leads()) return own;

  if (best == LOWEST_RANK && !sample) {
    best = own;
  } else if (may_stay) {
    best = larger(best, rank(staying, larger(fit.size[own] - 1, i64(1)), own));
  }
  if (!sample) return i32(best);
  const float straying = with_gumbel_noise(links.n_vertices, key, stranger) +
                         fit.log_odds(stranger, 0, degree, stranger == own);
  const bool is_option = !knows_stranger && fit.volume[stranger] > 0;
  *sample = is_option && ranked(straying, 0) > best ? stranger : i32(best);
  return i32(best);
}

// The vertices of some rounds of a sweep, as consecutive places.
struct Turn {
  u64 key;
  int first_round;

  static DEVICE Turn of(u64 key, i64 index) {
    return {random_bits(key, index / TURNS), int(index % TURNS * ROUNDS_AT_ONCE)};
  }
  DEVICE i32 vertex_at(i64 place) const {
    return RoundOrder{key, first_round + int(place % ROUNDS_AT_ONCE)}.vertex_at(place /
                                                                                ROUNDS_AT_ONCE);
  }
};

// Starts fetching what the coming places will read.
DEVICE void look_ahead(const Links& links, const Fit& fit, Turn turn, i64 place, Span places) {
  if (!PREFETCHES || links.n_vertices < CACHED_ROWS || place + 8 >= places.last) return;
  const Adjacency& adjacency = links.adjacency;
  const i64 first = adjacency.offsets[turn.vertex_at(place + 4)];
  prefetch(adjacency.neighbours + first), prefetch(adjacency.neighbours + first + 16);
  prefetch(links.marks + first);
  if (links.n_vertices < CACHED_LABELS) return;
  const i32 next = turn.vertex_at(place + 1);
  for (i64 arc = adjacency.offsets[next]; arc < adjacency.offsets[next + 1]; ++arc) {
    prefetch(fit.labels + adjacency.neighbours[arc]);
  }
}

DEVICE void join(const Fit& fit, GraphBlocks graph_blocks, i32 vertex, i32 to) {
  const i32 from = fit.labels[vertex];
  if (from == to) return;
  add(graph_blocks, fit.size + from, i64(-1));
  add(graph_blocks, fit.size + to, i64(1));
  add(graph_blocks, fit.volume + from, -i64(fit.degree[vertex]));
  add(graph_blocks, fit.volume + to, i64(fit.degree[vertex]));
  fit.labels[vertex] = to;
}

// A turn's vertices draw against one copy of the fits and move in the other, and then the copies
// swap roles. A grid of several blocks takes one turn a stage. Only the labels, sizes and volumes
// are kept current, and a sweep ends with them in `fits`.
KERNEL(redraw_communities, Links links, Fit fits, Fit copies, GraphBlocks graph_blocks, Chain chain,
       Spill spill, const u64* keys, i64 first_stage, i64 n_turns) {
  static_assert(TURNS % 2 == 0);
  const i64 n = links.n_vertices, first_turn = first_stage + stage_index();
  const Span slots = graph_blocks.part(RoundOrder::n_slots(n));
  const Span places{ROUNDS_AT_ONCE * slots.first, ROUNDS_AT_ONCE * slots.last};
  HashTables hash_tables(spill);
  for (i64 run : graph_blocks.graphs(fits.n_runs)) {
    for (i64 index = first_turn; index < first_turn + n_turns; ++index) {
      const Fit fit = (index % 2 ? copies : fits).row(run, n);
      const Fit next = (index % 2 ? fits : copies).row(run, n);
      const Turn turn = Turn::of(keys[run], index),
                 before = Turn::of(keys[run], larger(index - 1, i64(0)));
      // The other copy lacks the moves of the turn before.
      for (i64 place : Lane::items(places)) {
        const i32 vertex = before.vertex_at(place);
        if (vertex < n) join(next, graph_blocks, vertex, fit.labels[vertex]);
      }
      Block::sync();

      const i64 sweep = index / TURNS, n_warm = chain.n_warm_sweeps;
      const bool is_warm = sweep < n_warm;
      i32* sample = chain.samples && is_warm ? chain.samples + (run * n_warm + sweep) * n : nullptr;
      const auto length_of = [&](i64 place) {
        look_ahead(links, fit, turn, place, places);
        const i32 vertex = turn.vertex_at(place);
        return vertex < n ? links.adjacency.degree(vertex) : SKIP_ROW;
      };
      for_each_row(places, length_of, [&](auto team, i64 place) {
        const i32 vertex = turn.vertex_at(place);
        const i64 length = links.adjacency.degree(vertex);
        i32 drawn = fit.labels[vertex];
        if (fit.degree[vertex]) {
          drawn = draw(team, links, fit,
                       hash_tables.open(team, run * n + vertex, length, fit.width), vertex,
                       random_bits(~turn.key, vertex), is_warm, sample ? sample + vertex : nullptr);
        }
        if (!team.leads()) return;
        join(next, graph_blocks, vertex, drawn);
        if (sample && fit.degree[vertex] == 0) sample[vertex] = drawn;
        if (chain.states && is_warm) chain.states[(run * n + vertex) * n_warm + sweep] = drawn;
      });
      Block::sync();
    }
  }
}

}  // namespace planted
