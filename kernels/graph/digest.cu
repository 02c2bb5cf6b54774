// A hash of any bytes that is a sum over their words, so that no order of lanes can change it.
#include "core/random.cuh"
#include "core/team.cuh"

// Adds to the two words of `digest`, which start at zero.
KERNEL(digest_bytes, const u8* bytes, i64 n_bytes, u64* digest) {
  u64 first = 0, second = 0;
  for (i64 at : Lane::items(n_bytes / 8 + 1)) {
    const i64 left = n_bytes - 8 * at;
    u64 word = 0;
    if (left >= 8) {
      memcpy(&word, bytes + 8 * at, 8);
    } else {  // the last word also holds its own length
      for (i64 i = 0; i < left; ++i) word |= u64(bytes[8 * at + i]) << 8 * i;
      word |= u64(left) << 56;
    }
    const u64 mixed = random_bits(word ^ random_bits(0, at), 0);
    first += mixed;
    second += random_bits(mixed, at);
  }
  first = Warp::sum(first);
  second = Warp::sum(second);
  if (Warp::leads()) {
    atomic_add(digest, first);
    atomic_add(digest + 1, second);
  }
}
