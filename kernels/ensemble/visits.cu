// The sequence of places that each vertex visits across an ensemble, and its repeats.
#include "core/lists.cuh"
#include "core/random.cuh"

namespace visits {

// Adds up, in a row of zeros for each vertex, how often it shares a community with every other.
KERNEL(count_mates, Lists of_vertex, Lists members, const i32* counts, i64 first_vertex, i64 n_rows,
       i64 n_vertices, i32* together) {
  for (i64 row : Block::items(n_rows)) {
    const i64 vertex = first_vertex + row;
    for (i64 i = of_vertex.starts[vertex]; i < of_vertex.starts[vertex + 1]; ++i) {
      const i32 community = of_vertex.items[i], count = counts[community];
      for (i64 j : Block::share(members.starts[community], members.starts[community + 1])) {
        const i32 mate = members.items[j];
        if (mate != vertex) Block::add(together + row * n_vertices + mate, count);
      }
    }
  }
}

// Sample by sample, visits those of a vertex's `mates` that share its community, in their order.
KERNEL(visit_mates, Lists mates, const i32* labels, i64 n_samples, i64 n_vertices, i64 first_vertex,
       i64 n_rows, i64 room, i32* places, i64* lengths) {
  for (i64 row : Lane::items(n_rows)) {
    i64 length = 0;
    for (i64 sample = 0; sample < n_samples && length < room; ++sample) {
      const i32* label = labels + sample * n_vertices;
      for (i64 i = mates.starts[row]; i < mates.starts[row + 1] && length < room; ++i) {
        const i32 mate = mates.items[i];
        if (label[mate] == label[first_vertex + row]) places[row * room + length++] = mate;
      }
    }
    lengths[row] = length;
  }
}

constexpr i32 NONE = -1;
constexpr int WORDS_PER_VISIT = 24;  // 2 states, 3 arcs and 6 slots

// Recognises every run of the places appended so far, in linear time and space: Blumer et al.,
// "The Smallest Automaton Recognizing the Subwords of a Text". Arcs are found by hashing.
class Automaton {
 public:
  struct State {
    i32 longest, suffix, first_arc;
  };
  State* states;

  DEVICE Automaton(i32* memory, i64 length)
      : states(reinterpret_cast<State*>(memory)),
        arcs(reinterpret_cast<Arc*>(memory + 6 * length)),
        slots(memory + 18 * length),
        n_slots(6 * length) {
    for (u32 slot = 0; slot < n_slots; ++slot) slots[slot] = NONE;
    states[0] = {0, NONE, NONE};
  }

  DEVICE i32 follow(i32 state, i32 place) const {
    const i32 arc = slot_of(state, place);
    return arc == NONE ? NONE : arcs[arc].to;
  }

  DEVICE void append(i32 place) {
    i32 state = whole;
    whole = n_states++;
    states[whole] = {states[state].longest + 1, 0, NONE};
    for (; state != NONE && follow(state, place) == NONE; state = states[state].suffix) {
      connect(state, place, whole);
    }
    if (state == NONE) return;
    const i32 next = states[whole].suffix = follow(state, place);
    if (states[next].longest == states[state].longest + 1) return;
    const i32 copy = n_states++;
    states[copy] = {states[state].longest + 1, states[next].suffix, NONE};
    for (i32 arc = states[next].first_arc; arc != NONE; arc = arcs[arc].sibling) {
      connect(copy, arcs[arc].place, arcs[arc].to);
    }
    for (; state != NONE && follow(state, place) == next; state = states[state].suffix) {
      arcs[slot_of(state, place)].to = copy;
    }
    states[next].suffix = states[whole].suffix = copy;
  }

 private:
  struct Arc {
    i32 from, place, to, sibling;
  };
  Arc* arcs;
  i32* slots;
  u32 n_slots;
  i32 n_states = 1, n_arcs = 0, whole = 0;

  DEVICE i32& slot_of(i32 state, i32 place) const {
    u32 slot = random_below(state * 0x9e3779b1u + place * 0x85ebca6bu, n_slots);
    for (i32 arc; (arc = slots[slot]) != NONE; slot = slot + 1 == n_slots ? 0 : slot + 1) {
      if (arcs[arc].from == state && arcs[arc].place == place) break;
    }
    return slots[slot];
  }

  DEVICE void connect(i32 from, i32 place, i32 to) {
    arcs[n_arcs] = {from, place, to, states[from].first_arc};
    slot_of(from, place) = states[from].first_arc = n_arcs++;
  }
};

// Sums, over a row's positions, the length of the shortest run from there that is not seen before.
KERNEL(sum_novel_runs, const i32* places, const i64* lengths, i64 n_rows, i64 room, i32* memory,
       i64* sums) {
  for (i64 row : Lane::items(n_rows)) {
    // A block's lanes reuse their memory, which keeps it in a host core's cache.
    const i64 workspace = block_span(n_rows).first + block_lane();
    const i32* place = places + row * room;
    const i64 length = lengths[row];
    Automaton past(memory + workspace * room * WORDS_PER_VISIT, length);
    i32 state = 0, seen = 0;
    sums[row] = 0;
    for (i64 t = 0; t < length; ++t) {
      for (i32 next; t + seen < length && (next = past.follow(state, place[t + seen])) != NONE;) {
        state = next, ++seen;
      }
      sums[row] += seen + 1;
      past.append(place[t]);
      seen = larger(seen - 1, 0);
      while (state != 0 && seen <= past.states[past.states[state].suffix].longest) {
        state = past.states[state].suffix;
      }
    }
  }
}

}  // namespace visits
