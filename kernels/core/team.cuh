// Lanes that work together, and how a grid shares out its items.
#pragma once
#include "core/platform.cuh"

template <class T>
DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

// `condition ? a : b`, for where a compiler would guess wrongly that a branch is cheaper.
DEVICE i32 either(bool condition, i32 a, i32 b) { return b ^ ((a ^ b) & -i32(condition)); }

// Reads an array that a core's cache can hold. What other cores have written comes several times
// as fast in order as it would one line at a time.
template <class T>
DEVICE void fetch_all(const T* array, i64 count) {
  if constexpr (PREFETCHES) {
    if (count > CACHED_LABELS) return;
    for (i64 i = 0; i < count; i += 64 / sizeof(T)) atomic_load(array + i);
  }
}

// first, first + step, ... below last, for a range-based loop.
struct Steps {
  i64 first, last, step;

  DEVICE Steps begin() const { return *this; }
  DEVICE i64 end() const { return last; }
  DEVICE bool operator!=(i64 bound) const { return first < bound; }
  DEVICE i64 operator*() const { return first; }
  DEVICE void operator++() { first += step; }
};

// A run of consecutive items.
struct Span {
  i64 first, last;

  DEVICE i64 size() const { return last - first; }
  DEVICE Span part(i64 index, i64 parts) const {
    return {first + size() * index / parts, first + size() * (index + 1) / parts};
  }
};

// This block's share of a launch's items.
DEVICE Span block_span(i64 n_items) { return Span{0, n_items}.part(block_index(), block_count()); }

// Up to LANES neighbouring lanes: part of a warp, a warp or the block. On the host, one lane.
// All of a team's lanes must reach each of its calls together, and all get the same result.
template <int LANES>
struct Team {
  static constexpr int size = LANES < BLOCK_LANES ? LANES : BLOCK_LANES;
  static constexpr int per_block = BLOCK_LANES / size;

  static DEVICE int lane() { return block_lane() % size; }
  static DEVICE int index() { return block_lane() / size; }
  static DEVICE bool leads() { return lane() == 0; }

  // This lane's part of the team's work.
  static DEVICE Steps share(i64 first, i64 last) { return {first + lane(), last, size}; }
  static DEVICE Steps share(i64 count) { return share(0, count); }

  // The items that fall to this team, of the block's or of the launch's.
  static DEVICE Steps items(Span span) { return {span.first + index(), span.last, per_block}; }
  static DEVICE Steps items(i64 n_items) { return items(block_span(n_items)); }

  // Makes the lanes' writes visible to each other.
  static DEVICE void sync() {
    if constexpr (size > WARP_LANES) {
      sync_block();
    } else if constexpr (size > 1) {
      sync_lanes(mask());
    }
  }

  // Bit i is lane i's vote.
  static DEVICE u32 ballot(bool vote) {
    static_assert(size <= WARP_LANES, "a ballot spans one warp at most");
    return (ballot_lanes(mask(), vote) & mask()) >> first_in_warp();
  }

  // The value that lane `from` holds.
  template <class T>
  static DEVICE T take(T value, int from) {
    static_assert(size <= WARP_LANES && sizeof(T) % 4 == 0, "shuffles move words within a warp");
    if constexpr (size > 1) {
      u32 words[sizeof(T) / 4];
      memcpy(words, &value, sizeof(T));
      for (u32& word : words) word = shuffle_lanes(mask(), word, first_in_warp() + from);
      memcpy(&value, words, sizeof(T));
    }
    return value;
  }

  // Folds the lanes' values under a commutative `combine`.
  template <class T, class Combine>
  static DEVICE T reduce(T value, Combine combine) {
    if constexpr (size > WARP_LANES) {
      using Part = Team<WARP_LANES>;
      BLOCK_SHARED T parts[Part::per_block];
      value = Part::reduce(value, combine);
      if (Part::leads()) parts[Part::index()] = value;
      sync();
      value = parts[0];
      for (int part = 1; part < Part::per_block; ++part) value = combine(value, parts[part]);
      sync();
    } else {
      for (int gap = size / 2; gap > 0; gap /= 2) value = combine(value, take(value, lane() ^ gap));
    }
    return value;
  }

  template <class T>
  static DEVICE T sum(T value) {
    return reduce(value, [](T a, T b) { return a + b; });
  }

  template <class T>
  static DEVICE T max(T value) {
    return reduce(value, [](T a, T b) { return larger(a, b); });
  }

  // The sum of the values of the lanes before this one.
  static DEVICE i32 sum_before(i32 value) {
    if constexpr (size > WARP_LANES) {
      using Part = Team<WARP_LANES>;
      BLOCK_SHARED i32 parts[Part::per_block];
      i32 before = Part::sum_before(value);
      if (Part::lane() == WARP_LANES - 1) parts[Part::index()] = before + value;
      sync();
      for (int part = 0; part < Part::index(); ++part) before += parts[part];
      sync();
      return before;
    } else {
      i32 through = value;
      for (int gap = 1; gap < size; gap *= 2) {
        const i32 earlier = take(through, larger(lane() - gap, 0));
        if (lane() >= gap) through += earlier;
      }
      return through - value;
    }
  }

  // Adds to memory that only this team writes, and returns the old value.
  template <class T>
  static DEVICE T add(T* at, T x) {
    if constexpr (size > 1) return atomic_add(at, x);
    return (*at += x) - x;
  }

  // Calls `work(item)` for those of this lane's share that are `wanted(item)`. A lone lane lists
  // them first, as it would mispredict the branch.
  template <class Wanted, class Work>
  static DEVICE void for_each_if(Span span, Wanted wanted, Work work) {
    if constexpr (size == 1) {
      constexpr int AT_ONCE = 64;
      for (i64 list[AT_ONCE]; span.size() > 0; span.first += AT_ONCE) {
        int count = 0;
        for (i64 item : share(span.first, smaller(span.last, span.first + AT_ONCE))) {
          list[count] = item, count += wanted(item);
        }
        for (int place = 0; place < count; ++place) work(list[place]);
      }
    } else {
      for (i64 item : share(span.first, span.last)) {
        if (wanted(item)) work(item);
      }
    }
  }

  // Sets a flag that other lanes may be setting. A lone lane would mispredict the branch.
  static DEVICE void set_if(bool condition, bool* flag) {
    if constexpr (size == 1) {
      bool spare;
      const u64 elsewhere = reinterpret_cast<u64>(&spare), there = reinterpret_cast<u64>(flag);
      *reinterpret_cast<bool*>(elsewhere ^ ((there ^ elsewhere) & -u64(condition))) = true;
    } else if (condition) {
      *flag = true;
    }
  }

 private:
  static DEVICE int first_in_warp() { return block_lane() % WARP_LANES - lane(); }
  static DEVICE u32 mask() { return ~0u >> (32 - size) << first_in_warp(); }
};

using Lane = Team<1>;
using Warp = Team<WARP_LANES>;
using Block = Team<BLOCK_LANES>;

// Lanes of any blocks, which share memory and cannot wait for each other.
struct AnyLanes {
  static constexpr int size = 1 << 30;

  template <class T>
  static DEVICE T add(T* at, T x) {
    return atomic_add(at, x);
  }
};
