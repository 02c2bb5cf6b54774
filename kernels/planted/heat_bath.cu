// Heat-bath sweeps of the planted-partition model (planted/_model.py).
#include "core/rounds.cuh"
#include "core/tally.cuh"
#include "graph/graph.cuh"

namespace heat_bath {

// A tally holds a count of links above this bit, and the evidence of their weights below it.
constexpr int COUNT_BIT = 36;
constexpr float EVIDENCE_UNIT = 1.0f / 256;
// Gumbel noise lies between -2.9 and 16.7, and the log of a size between 0 and 21.5.
constexpr float HOPELESS_LAG = 42;
constexpr i64 LOWEST_RANK = -0x7fffffffffffffffll - 1;

struct Model {
  Adjacency adjacency;
  const u8* arc_bins;
  i64 n_vertices;
  i64 n_communities;
  const float* affinity;    // by community: the log odds that one link to it brings
  const float* crowding;    // by community: the links expected, per degree and unit of volume
  const i64* bin_evidence;  // by weight bin: the further log odds, in EVIDENCE_UNITs
};

// `recorded` is each vertex's draw among all communities. The chain follows `drawn`, among linked
// ones only: a small community that strays could not form again.
struct Chain {
  i32* community;
  i32* size;
  i64* volume;
  i32* drawn;
  i32* recorded;
};

// The largest of log weights plus this noise is a draw in proportion to the weights.
DEVICE float with_gumbel_noise(float size, u64 key, i32 community) {
  return exact_log(size / -exact_log(random_unit(random_bits(key, community))));
}

template <class Team>
DEVICE void draw(Team team, const Model& model, Chain chain, i32 vertex, u64 key,
                 Tallies& tallies) {
  const Adjacency& adjacency = model.adjacency;
  const i32 degree = adjacency.degree(vertex), own = chain.community[vertex];
  // One random vertex stands for all the communities that this one has no link to.
  const i32 stranger = chain.community[random_below(key, model.n_vertices)];
  const auto crowding = [&](i32 community) {
    const i64 volume = chain.volume[community] - (community == own ? degree : 0);
    return float(degree) * float(volume) * model.crowding[community];
  };
  const auto log_odds = [&](i32 community, i64 sum) {
    const i64 count = (sum + (i64(1) << (COUNT_BIT - 1))) >> COUNT_BIT;
    const float evidence = float(sum - (count << COUNT_BIT)) * EVIDENCE_UNIT;
    return float(count) * model.affinity[community] + evidence - crowding(community);
  };

  Tally links = tallies.open(team, vertex, degree, model.n_communities);
  i64 own_sum = 0;
  for (i64 arc : team.share(adjacency.offsets[vertex], adjacency.offsets[vertex + 1])) {
    const i32 other = chain.community[adjacency.neighbours[arc]];
    const i64 link = (i64(1) << COUNT_BIT) + model.bin_evidence[model.arc_bins[arc]];
    own_sum += link & -i64(other == own);
    if (team.size == 1 || other != own) links.add(other, link);
  }
  own_sum = team.sum(own_sum);
  const float staying = log_odds(own, own_sum);
  // Noise is the costly part, and most rivals of a linked community cannot win with any.
  const auto is_hopeless = [&](float odds) { return own_sum && odds < staying - HOPELESS_LAG; };
  i64 best = LOWEST_RANK;
  i32 knows_stranger = own_sum && stranger == own;
  links.drain([&](i32 community, i64 sum) {
    knows_stranger |= community == stranger;
    const float odds = log_odds(community, sum);
    if (is_hopeless(odds) | (community == own)) return;
    const float noise = with_gumbel_noise(chain.size[community], key, community);
    best = larger(best, ranked(odds + noise, community));
  });
  best = team.max(best);
  knows_stranger = team.max(knows_stranger);
  if (!team.leads()) return;

  if (own_sum && best == LOWEST_RANK && is_hopeless(-crowding(stranger))) {
    chain.drawn[vertex] = chain.recorded[vertex] = own;
    return;
  }
  if (own_sum) {
    best = larger(best, ranked(staying + with_gumbel_noise(chain.size[own] - 1, key, own), own));
  }
  const float straying = with_gumbel_noise(model.n_vertices, key, stranger) - crowding(stranger);
  const bool is_option = !knows_stranger && chain.volume[stranger] > 0;
  chain.drawn[vertex] = i32(best);
  chain.recorded[vertex] = is_option && ranked(straying, 0) > best ? stranger : i32(best);
}

// Starts fetching what the coming seats will read. A GPU hides that wait behind other teams.
DEVICE void look_ahead(const Model& model, Chain chain, Seating seating, i64 seat, Span seats) {
  if (BLOCK_LANES > 1 || seat + 5 >= seats.last) return;
  const Adjacency& adjacency = model.adjacency;
  const i64 first = adjacency.offsets[seating.vertex_at(seat + 4)];
  prefetch(adjacency.neighbours + first), prefetch(adjacency.neighbours + first + 16);
  prefetch(model.arc_bins + first);
  if (model.n_vertices < CACHED_LABELS) return;
  const i32 next = seating.vertex_at(seat + 1);
  for (i64 arc = adjacency.offsets[next]; arc < adjacency.offsets[next + 1]; ++arc) {
    prefetch(chain.community + adjacency.neighbours[arc]);
  }
}

DEVICE void draw_all(const Model& model, Chain chain, Seating seating, Span seats, Spill spill) {
  Tallies tallies(spill);
  const auto length_of = [&](i64 seat) {
    look_ahead(model, chain, seating, seat, seats);
    const i32 vertex = seating.vertex_at(seat);
    const i32 degree = vertex < model.n_vertices ? model.adjacency.degree(vertex) : 0;
    return degree ? degree : SKIP_ROW;
  };
  for_each_row(seats, length_of, [&](auto team, i64 seat) {
    const i32 vertex = seating.vertex_at(seat);
    draw(team, model, chain, vertex, random_bits(~seating.key, vertex), tallies);
  });
}

DEVICE void join_drawn(const Model& model, Chain chain, Seating seating, Span seats) {
  for (i64 seat : Lane::items(seats)) {
    const i32 vertex = seating.vertex_at(seat);
    if (vertex >= model.n_vertices || chain.drawn[vertex] == chain.community[vertex]) continue;
    const i32 from = chain.community[vertex], to = chain.drawn[vertex];
    const i64 degree = model.adjacency.degree(vertex);
    atomic_add(chain.size + from, -1);
    atomic_add(chain.size + to, 1);
    atomic_add(chain.volume + from, -degree);
    atomic_add(chain.volume + to, degree);
    chain.community[vertex] = to;
  }
}

// Two stages a round: its vertices draw against a frozen state, and then move.
KERNEL(redraw_communities, Model model, Chain chain, Spill spill, u64 key, i64 first_stage) {
  const int stage = first_stage + stage_index();
  const Seating seating{key, stage / 2};
  const Span seats = block_span(Seating::seats(model.n_vertices));
  if (stage % 2 == 0) draw_all(model, chain, seating, seats, spill);
  if (stage % 2 == 1) join_drawn(model, chain, seating, seats);
}

}  // namespace heat_bath
