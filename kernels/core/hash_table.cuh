// Sums a row's positive weights by key in a hash table that one team shares.
//
// Reading a table empties it, so tables are all zeros between rows.
#pragma once
#include "core/random.cuh"
#include "core/rows.cuh"

// Orders by a float and then by a word, in one integer comparison.
DEVICE i64 ranked(float value, u32 word) {
  const i32 bits = float_bits(value);
  return u64(bits ^ (bits >> 31 & 0x7fffffff)) << 32 | word;
}

struct Entry {
  i32 key;
  i64 weight;
};

struct Slots {
  i64* sums;
  i32* inverted_keys;
  u32* filled;  // if not null, lists the slots in use, to save a search of a roomy table
};

template <class Team>
struct HashTable {
  Slots slots;
  u32 capacity;
  bool direct;  // every possible key has a slot of its own
  i64 n_filled = 0;

  DEVICE void add(i32 key, i64 weight) {
    const u32 slot = direct ? key : claim(key);
    const i64 before = Team::add(slots.sums + slot, weight);
    if (slots.filled) {
      slots.filled[n_filled] = slot;
      n_filled += before == 0;
    }
  }

  // `entry(place, add)` calls `add(key, weight)`. A host's usual table gets a loop of its own.
  template <class AddAt>
  DEVICE void add_all(Steps places, AddAt entry) {
    if (Team::size == 1 && direct && slots.filled) {
      HashTable known{slots, capacity, true, n_filled};
      for (i64 place : places) entry(place, [&](i32 key, i64 weight) { known.add(key, weight); });
      n_filled = known.n_filled;
    } else {
      for (i64 place : places) entry(place, [&](i32 key, i64 weight) { add(key, weight); });
    }
  }

  DEVICE void expect(i32 key) const {
    if (direct) prefetch(slots.sums + key);
  }

  // Calls `visit(key, sum)` on some lane for each key added. Every use must end with this.
  template <class Visit>
  DEVICE void drain(Visit visit) const {
    const auto take = [&](u32 slot) {
      visit(direct ? i32(slot) : ~slots.inverted_keys[slot], slots.sums[slot]);
      slots.sums[slot] = 0;
      if (!direct) slots.inverted_keys[slot] = 0;
    };
    Team::sync();
    if (slots.filled) {
      for (i64 i = 0; i < n_filled; ++i) take(slots.filled[i]);
    } else {
      for (i64 slot : Team::share(capacity)) {
        if (slots.sums[slot]) take(slot);
      }
    }
    Team::sync();
  }

 private:
  DEVICE u32 claim(i32 key) const {
    for (u32 slot = random_below(key * 0x9e3779b1u, capacity);;) {
      i32& held = slots.inverted_keys[slot];
      const i32 before = Team::size > 1 ? atomic_swap_if(&held, 0, ~key) : held;
      // One well-predicted branch: the product is zero if the slot was free or already ours.
      if (i64(before) * (before ^ ~key) == 0) {
        if constexpr (Team::size == 1) held = ~key;
        return slot;
      }
      slot = slot + 1 == capacity ? 0 : slot + 1;
    }
  }
};

// The slots for up to `length` keys below `n_keys`.
DEVICE i64 table_slots(i64 length, i64 n_keys) { return smaller(2 * length, n_keys); }

// Zeroed room in global memory for the hash tables of some rows; see modularity/_workspace.py.
// With no `start`, one block's rows use the same room in turn.
struct Spill {
  i64* words;
  const i64* start;

  // A sum takes a word, and a key half of one.
  static DEVICE i64 words_for(i64 slots) { return slots + (slots + 1) / 2; }

  template <class Team>
  DEVICE HashTable<Team> open(i64 row, i64 length, i64 n_keys) const {
    const u32 capacity = table_slots(length, n_keys);
    i64* sums = words + (start ? start[row] : 0);
    return {{sums, reinterpret_cast<i32*>(sums + capacity)}, capacity, capacity == n_keys};
  }
};

// Where some lanes keep their hash tables. They all make this together.
//
// `open` returns an empty table for up to `length` keys below `n_keys`. `for_each_row` must have
// chosen the team for a row at least that long.
template <class Lanes, bool ALONE = Lanes::size == 1>
class HashTablesOf {
  static constexpr int SLOTS_PER_LANE = 2 * ENTRIES_PER_LANE;

 public:
  static constexpr int SLOTS_ON_CHIP = SLOTS_PER_LANE * Lanes::size;

  DEVICE explicit HashTablesOf(Spill spill) : spill(spill) {
    BLOCK_SHARED i64 sums[SLOTS_ON_CHIP];
    BLOCK_SHARED i32 inverted_keys[SLOTS_ON_CHIP];
    for (i64 slot : Lanes::share(SLOTS_ON_CHIP)) sums[slot] = inverted_keys[slot] = 0;
    Lanes::sync();
    chip = {sums, inverted_keys};
  }

  template <class Team>
  DEVICE HashTable<Team> open(Team, i64 row, i64 length, i64 n_keys) {
    const u32 capacity = table_slots(length, n_keys);
    // Only all the lanes take a row this long.
    if (Team::size == Lanes::size && capacity > SLOTS_ON_CHIP) {
      return spill.open<Team>(row, length, n_keys);
    }
    const int first = Team::index() * Team::size * SLOTS_PER_LANE;
    return {{chip.sums + first, chip.inverted_keys + first}, capacity, capacity == n_keys};
  }

  // Calls `visit(key, sum)` for the keys of a row but `apart`, whose sum it returns. Any key,
  // `apart` too, may also be visited with a sum of zero. `entry(place)` gives a key and a weight.
  template <class Team, class EntryAt, class Visit>
  DEVICE i64 sum_row(Team team, i64 length, i64 n_keys, i32 apart, EntryAt entry, Visit visit) {
    HashTable hash_table = open(team, 0, length, n_keys);
    i64 sum_apart = 0;  // most lanes would wait their turn at this one slot
    for (i64 place : team.share(length)) {
      const auto [key, weight] = entry(place);
      key == apart ? void(sum_apart += weight) : hash_table.add(key, weight);
    }
    hash_table.drain(visit);
    return team.sum(sum_apart);
  }

  DEVICE void spill_into(Spill room) { spill = room; }
  DEVICE void expect(i32) const {}

 private:
  Spill spill;
  Slots chip;
};

// A lone lane has a core's cache to itself, and roomy tables save it mispredicted branches.
template <class Lanes>
class HashTablesOf<Lanes, true> {
  static constexpr i64 SPARE_SLOTS = 1024, SHORT_ROW = 24;
  static constexpr i64 DIRECT_KEYS_OF_ALL_LANES = 1 << 22;  // since each keeps its own table

 public:
  static constexpr i64 SLOTS_ON_CHIP = i64(1) << 62;

  DEVICE explicit HashTablesOf(Spill) {}
  DEVICE void spill_into(Spill) {}

  DEVICE HashTable<Lane> open(Lane, i64, i64 length, i64 n_keys) {
    const i64 hashed = 2 * length + SPARE_SLOTS;
    const bool direct = n_keys <= larger(hashed, most_direct_keys);
    const u32 capacity = direct ? n_keys : hashed;
    if (capacity >= room) grow(capacity + 1);
    u32* filled = capacity > 2 * length ? slots.filled : nullptr;
    return {{slots.sums, slots.inverted_keys, filled}, capacity, direct};
  }

  template <class EntryAt, class Visit>
  DEVICE i64 sum_row(Lane lane, i64 length, i64 n_keys, i32 apart, EntryAt entry, Visit visit) {
    if (n_keys > direct_room) [[unlikely]] {
      HashTable hash_table = open(lane, 0, length, n_keys);
      i64 sum_apart = 0;
      for (i64 place = 0; place < length; ++place)
        hash_table.add(entry(place).key, entry(place).weight);
      hash_table.drain(
          [&](i32 key, i64 sum) { key == apart ? void(sum_apart = sum) : visit(key, sum); });
      return sum_apart;
    }
    i64 *sums = slots.sums, count = 0;
    u32* keys = slots.filled;
    if (length > n_keys) {
      for (i64 place = 0; place < length; ++place) sums[entry(place).key] += entry(place).weight;
      for (i32 key = 0; key < n_keys; ++key) keys[count] = key, count += sums[key] != 0;
    } else if (length > SHORT_ROW) {
      for (i64 place = 0; place < length; ++place) {
        const auto [key, weight] = entry(place);
        const i64 before = sums[key];
        sums[key] = before + weight, keys[count] = key, count += before == 0;
      }
    } else {
      // With repeats listed too, a core predicts where the second loop ends.
      for (; count < length; ++count) {
        const auto [key, weight] = entry(count);
        sums[key] += weight, keys[count] = key;
      }
    }
    const i64 sum_apart = sums[apart];
    sums[apart] = 0;
    for (i64 i = 0; i < count; ++i) visit(keys[i], sums[keys[i]]), sums[keys[i]] = 0;
    return sum_apart;
  }

  DEVICE void expect(i32 key) const {
    if (key < room) prefetch(slots.sums + key);
  }

 private:
  DEVICE void grow(i64 size) {
    room = larger(size, 2 * room);
    slots = {lane_memory<i64>(room), lane_memory<i32>(room), lane_memory<u32>(room)};
    direct_room = smaller(room - 1, most_direct_keys);
  }

  const i64 most_direct_keys = DIRECT_KEYS_OF_ALL_LANES / larger(lone_lane_count(), i64(2));
  Slots slots{};
  i64 room = 0, direct_room = 0;
};

using HashTables = HashTablesOf<Block>;
