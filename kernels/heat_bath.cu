// Heat-bath sweeps of the planted-partition model (pipeline/_model.py).
#include "graph.cuh"
#include "rounds.cuh"
#include "tally.cuh"

namespace heat_bath {

// A tally holds a count of links above this bit, and the evidence of their weights below it.
constexpr int COUNT_BIT = 36;
constexpr float EVIDENCE_UNIT = 1.0f / 256;
constexpr i64 LOWEST_RANK = -0x7fffffffffffffffll - 1;

struct Rates {
  const float* affinity;    // by community: the log odds that one link to it brings
  const float* crowding;    // by community: the links expected, per degree and unit of volume
  const i64* bin_evidence;  // by weight bin: the further log odds, in EVIDENCE_UNITs
};

struct Chain {
  i32* community;
  i32* size;
  i64* volume;
};

// The largest of log weights plus this noise is a draw in proportion to the weights.
DEVICE float with_gumbel_noise(float size, u64 key, i32 community) {
  return exact_log(size / -exact_log(random_unit(random_bits(key, community))));
}

// Draws a community for each vertex of one round. `recorded` is a draw among all communities. The
// chain follows `drawn`, among linked ones only: a small community that strays could not form
// again.
KERNEL(draw_communities, Adjacency adjacency, const u8* arc_bins, i64 n_vertices, i64 n_communities,
       Rates rates, Chain chain, Spill spill, u64 key, i64 round, i32* drawn, i32* recorded) {
  Tallies tallies(spill);
  const Seating seating{key, int(round)};
  const auto length_of = [&](i64 seat) {
    const i32 vertex = seating.vertex_at(seat);
    return vertex < n_vertices && adjacency.degree(vertex) ? adjacency.degree(vertex) : SKIP_ROW;
  };
  for_each_row(block_span(Seating::seats(n_vertices)), length_of, [&](auto team, i64 seat) {
    const i32 vertex = seating.vertex_at(seat), degree = adjacency.degree(vertex);
    const i32 own = chain.community[vertex];
    const u64 vertex_key = random_bits(~key, vertex);
    Tally links = tallies.open(team, vertex, degree, n_communities);
    for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
      links.add(chain.community[adjacency.neighbours[arc]],
                (i64(1) << COUNT_BIT) + rates.bin_evidence[arc_bins[arc]]);
    }
    const auto crowding = [&](i32 community) {
      const i64 volume = chain.volume[community] - (community == own ? degree : 0);
      return float(degree) * float(volume) * rates.crowding[community];
    };
    // One random vertex stands for all the communities that this one has no link to.
    const i32 stranger = chain.community[random_below(vertex_key, n_vertices)];
    i64 best = LOWEST_RANK;
    i32 knows_stranger = 0;
    links.drain([&](i32 community, i64 sum) {
      const i64 count = (sum + (i64(1) << (COUNT_BIT - 1))) >> COUNT_BIT;
      const float evidence = float(sum - (count << COUNT_BIT)) * EVIDENCE_UNIT;
      const float size = chain.size[community] - (community == own);
      const float score = float(count) * rates.affinity[community] + evidence -
                          crowding(community) + with_gumbel_noise(size, vertex_key, community);
      best = larger(best, ranked(score, community));
      knows_stranger |= community == stranger;
    });
    best = team.max(best);
    knows_stranger = team.max(knows_stranger);
    if (!team.leads()) return;
    const float straying = with_gumbel_noise(n_vertices, vertex_key, stranger) - crowding(stranger);
    drawn[vertex] = i32(best);
    const bool is_option = !knows_stranger && chain.volume[stranger] > 0;
    recorded[vertex] = is_option && ranked(straying, 0) > best ? stranger : i32(best);
  });
}

KERNEL(join_drawn_communities, Adjacency adjacency, i64 n_vertices, Chain chain, u64 key, i64 round,
       const i32* drawn) {
  for (i64 seat : Lane::items(Seating::seats(n_vertices))) {
    const i32 vertex = Seating{key, int(round)}.vertex_at(seat);
    if (vertex >= n_vertices || drawn[vertex] == chain.community[vertex]) continue;
    const i32 from = chain.community[vertex], to = drawn[vertex];
    const i64 degree = adjacency.degree(vertex);
    atomic_add(chain.size + from, -1);
    atomic_add(chain.size + to, 1);
    atomic_add(chain.volume + from, -degree);
    atomic_add(chain.volume + to, degree);
    chain.community[vertex] = to;
  }
}

}  // namespace heat_bath
