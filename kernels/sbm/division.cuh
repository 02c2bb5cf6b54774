// Dividing the vertices of two groups afresh, as a split proposes and a merge must undo.
#pragma once
#include "sbm/steps.cuh"

namespace sbm {

// The vertices of two slots but for their anchors, as they are divided between the two.
template <int WAYS>
struct Division {
  enum Pass { ROUGH, FREE, TO_ORIGINS };
  static constexpr int ROUGH_PASSES = 2;
  static constexpr int DAMPING = 3;  // added to each degree, or the mode settles on a few leaves
  static constexpr float FIELD_RANGE = 1 << 29;

  Chain<WAYS>& chain;
  const i32 r, s;
  i32 n_members = 0;

  // A member is its vertex and, in the lowest bit, whether it began in s.
  DEVICE i32 vertex(i64 member) const { return u32(chain.members[member]) >> 1; }
  DEVICE i32 origin(i64 member) const { return chain.members[member] & 1 ? s : r; }
  DEVICE i32 other(i32 slot) const { return r + s - slot; }

  // One warp lists them, in order.
  DEVICE void collect(i32 first_anchor, i32 second_anchor) {
    const i64 n = chain.model.n_vertices;
    n_members = chain.size[r] + chain.size[s] - 2;
    for (i64 first = 0, listed = 0; first < n && Warp::index() == 0; first += Warp::size) {
      const i64 vertex = first + Warp::lane();
      const i32 slot = vertex < n ? chain.label[vertex] : -1;
      const bool inside =
          (slot == r || slot == s) && vertex != first_anchor && vertex != second_anchor;
      const u32 votes = Warp::ballot(inside);
      if (!votes) continue;
      const i32 at = listed + count_bits(votes & ((1u << Warp::lane()) - 1));
      if (inside) chain.members[at] = vertex << 1 | (slot == s);
      listed += count_bits(votes);
    }
    Block::sync();
  }

  template <class Destination>
  DEVICE void send(Destination destination) {
    const auto try_step = [&](auto, i64 member) {
      const i32 from = chain.label[vertex(member)], to = destination(member);
      return Trial{{vertex(member), from, to}, from != to};
    };
    run_steps(chain, {0, n_members}, try_step,
              [&](Move move) { chain.shift(move.vertex, move.from, move.to); });
  }

  // Divides the members afresh, looking at nothing but the edges among them, and refines that by
  // passes of a heat bath. Returns the log chance of the last pass's choices.
  DEVICE Fixed divide(i32 first_anchor, i32 second_anchor, Pass last, u64 key) {
    const i32* field = leading_mode(first_anchor, second_anchor, random_bits(key, 0));
    const bool first_is_higher = field[first_anchor] > field[second_anchor];
    send([&](i64 member) { return (field[vertex(member)] > 0) == first_is_higher ? r : s; });
    for (int pass = 1;; ++pass) {
      const Fixed log_chance =
          heat_bath(pass > ROUGH_PASSES ? last : ROUGH, random_bits(key, pass));
      if (pass > ROUGH_PASSES) return log_chance;
    }
  }

 private:
  // The members' rows lie far apart in a large graph.
  DEVICE void look_ahead(i64 member) const {
    constexpr int LEAD = 4;
    if (member + 2 * LEAD >= n_members) return;
    const Adjacency& adjacency = chain.model.adjacency;
    prefetch(adjacency.offsets + vertex(member + 2 * LEAD));
    prefetch(adjacency.neighbours + adjacency.offsets[vertex(member + LEAD)]);
    prefetch(adjacency.neighbours + adjacency.offsets[vertex(member + LEAD) + 1]);
  }

  // Power iteration from noise, towards the strongest contrast among the members: two sides that
  // keep apart, or two that link only to each other. A heat bath alone is slow to find either.
  // Arcs are followed forwards and backwards in turn, so that sides may also differ in direction.
  // The field is of integers, whose sums are the same however many lanes share a row.
  DEVICE const i32* leading_mode(i32 first_anchor, i32 second_anchor, u64 key) const {
    const Adjacency& adjacency = chain.model.adjacency;
    const i32 count = n_members + 2;
    const auto vertex_at = [&](i64 i) {
      return i < n_members ? vertex(i) : i == n_members ? first_anchor : second_anchor;
    };
    i32* now = chain.field;
    i32* next = now + chain.model.n_vertices;
    for (i64 i : Block::share(count)) now[vertex_at(i)] = i32(random_bits(key, i)) >> 2;
    const int rounds = 3 * (29 - leading_zeros(count));  // three for each doubling past four
    for (int round = 0; round < rounds; ++round) {
      Block::sync();
      i64 sum = 0;
      i32 largest = 1;
      chain.for_each_vertex(count, vertex_at, [&](auto team, i32 i) {
        look_ahead(i);
        i64 total = 0;
        i32 arcs = 0;
        for (i64 arc : chain.model.arcs(team, vertex_at(i))) {
          const i32 v = adjacency.neighbours[arc], t = chain.label[v];
          const bool is_linked = WAYS == 1 || chain.count(arc).way[round % WAYS];
          if ((t == r || t == s) && is_linked) total += now[v], ++arcs;
        }
        const i32 mean = float(team.sum(total)) / (team.sum(arcs) + DAMPING);
        if (team.leads()) next[i] = mean, sum += mean;
        largest = larger(largest, larger(mean, -mean));
      });
      const i32 mean = Block::sum(sum) / count;
      const float scale = FIELD_RANGE / Block::max(largest);
      Block::sync();
      for (i64 i : Block::share(count)) now[vertex_at(i)] = float(i64(next[i]) - mean) * scale;
    }
    Block::sync();
    return now;
  }

  // Draws each member's side given the others, and returns the log chance of those choices.
  // A rough pass only prepares the next, so it lets the cached sums age and returns nothing.
  DEVICE Fixed heat_bath(Pass pass, u64 key) {
    const i32 most_age = pass == ROUGH ? smaller(chain.size[r], chain.size[s]) / 8 : 0;
    i32 age = 0;
    const auto refresh = [&] { chain.measure(r, s), age = 0; };
    const auto try_step = [&](auto team, i64 member) {
      const i32 u = vertex(member), from = chain.label[u], to = other(from);
      if (is_beyond(team, chain.model, u)) return for_the_block(u);
      const float log_odds = effect_of(team, chain, u, from, to).gain +
                             log_ratio(chain.size[to] + 1, chain.size[from]);
      const float coin = random_unit(random_bits(key, member));
      const bool moves =
          pass == TO_ORIGINS ? to == origin(member) : log_ratio(coin, 1 - coin) < log_odds;
      if (pass == ROUGH) return Trial{{u, from, to}, moves};
      const float against = moves ? -log_odds : log_odds;
      const float surprise = larger(against, 0.0f) + log_growth(1, expf(-fabsf(against)));
      return Trial{{u, from, to}, moves, -to_fixed(surprise)};
    };
    refresh();
    return run_steps(chain, {0, n_members}, try_step, [&](Move move) {
      chain.shift(move.vertex, move.from, move.to);
      if (++age > most_age) refresh();
    });
  }
};

}  // namespace sbm
