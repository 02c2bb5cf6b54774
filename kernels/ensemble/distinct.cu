// Finds the equal rows of a table.
#include "core/random.cuh"
#include "core/team.cuh"

namespace distinct {

constexpr i32 FREE = -1;

DEVICE u32 hash(const i32* row, i64 length) {
  u64 sum = 0;
  for (i64 column : Warp::share(length)) sum += random_bits(u32(row[column]), column);
  return Warp::sum(sum) >> 32;
}

DEVICE bool equal(const i32* ours, const i32* theirs, i64 length) {
  i32 differences = 0;
  for (i64 column : Warp::share(length)) differences += ours[column] != theirs[column];
  return Warp::sum(differences) == 0;
}

// Equal rows share a slot of a hash table, which starts FREE and ends with the first of them.
KERNEL(group_equal_rows, const i32* rows, i64 n_rows, i64 length, i32* slots, i64 n_slots,
       i32* slot_of_row) {
  for (i64 row : Warp::items(n_rows)) {
    const i32* ours = rows + row * length;
    i64 slot = random_below(hash(ours, length), n_slots);
    for (;; slot = (slot + 1) % n_slots) {
      i32 held = Warp::leads() ? atomic_load(slots + slot) : FREE;
      if (Warp::leads() && held == FREE) held = atomic_swap_if(slots + slot, FREE, i32(row));
      held = Warp::take(held, 0);
      if (held == FREE) break;
      if (!equal(ours, rows + held * length, length)) continue;
      if (Warp::leads() && row < held) atomic_min(slots + slot, i32(row));
      break;
    }
    if (Warp::leads()) slot_of_row[row] = slot;
  }
}

}  // namespace distinct
