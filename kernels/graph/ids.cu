// Finds the rows that hold the same ID: an integer, or a text by way of its hash.
#include "core/random.cuh"
#include "core/team.cuh"

namespace ids {

constexpr i32 FREE = -1;
constexpr i64 LOOK_AHEAD = 16;  // rows, which is about the time that a cache miss takes

// An Arrow column of type large_string.
struct Texts {
  const i64* offsets;
  const u8* bytes;
  i64 n_rows;
  i64 n_bytes;

  DEVICE i64 length(i64 row) const { return offsets[row + 1] - offsets[row]; }

  // Eight bytes of a row's text, or what is left of it and then zeros.
  DEVICE u64 word(i64 row, i64 skipped) const {
    const i64 at = offsets[row] + skipped, left = offsets[row + 1] - at;
    u64 word = 0;
    if (left >= 8 || at + 8 <= n_bytes) {
      memcpy(&word, bytes + at, 8);
    } else {
      for (i64 i = 0; i < left; ++i) word |= u64(bytes[at + i]) << 8 * i;
    }
    return left < 8 ? word & ((1ull << 8 * left) - 1) : word;
  }
};

KERNEL(read_words, Texts texts, i64 skipped, u64* words) {
  for (i64 row : Lane::items(texts.n_rows)) words[row] = texts.word(row, skipped);
}

KERNEL(hash_texts, Texts texts, u64* hashes) {
  for (i64 row : Lane::items(texts.n_rows)) {
    u64 hash = texts.length(row);
    for (i64 at = 0; at < texts.length(row); at += 8) hash += random_bits(texts.word(row, at), at);
    hashes[row] = hash;
  }
}

// Equal keys share a slot of a hash table, which starts FREE. The row that takes it stands for them
// all.
KERNEL(deduplicate, const u64* keys, i64 n_rows, i32* slots, i64 n_slots, i32* representatives,
       bool* is_representative) {
  auto home = [&](i64 row) {
    return random_below(random_bits(keys[smaller(row, n_rows - 1)], 0) >> 32, n_slots);
  };
  for (i64 row : Lane::items(n_rows)) {
    prefetch(slots + home(row + 2 * LOOK_AHEAD));
    prefetch(keys + larger(atomic_load(slots + home(row + LOOK_AHEAD)), 0));
    for (i64 slot = home(row);; slot = slot + 1 < n_slots ? slot + 1 : 0) {
      i32 held = atomic_load(slots + slot);
      if (held == FREE) held = atomic_swap_if(slots + slot, FREE, i32(row));
      representatives[row] = held == FREE ? i32(row) : held;
      is_representative[row] = held == FREE;
      if (keys[representatives[row]] == keys[row]) break;
    }
  }
}

// Sets `differs` unless each text is the ID that its code stands for.
KERNEL(check_texts, Texts texts, const i32* codes, Texts ids, i32* differs) {
  auto code = [&](i64 row) { return codes[smaller(row, texts.n_rows - 1)]; };
  for (i64 row : Lane::items(texts.n_rows)) {
    prefetch(ids.offsets + code(row + 2 * LOOK_AHEAD));
    const i64* coming = ids.offsets + code(row + LOOK_AHEAD);
    prefetch(ids.bytes + coming[0]);
    prefetch(ids.bytes + (coming[0] + coming[1]) / 2);
    prefetch(ids.bytes + coming[1]);
    bool same = texts.length(row) == ids.length(codes[row]);
    for (i64 at = 0; same && at < texts.length(row); at += 8) {
      same = texts.word(row, at) == ids.word(codes[row], at);
    }
    if (!same) atomic_store(differs, 1);
  }
}

}  // namespace ids
