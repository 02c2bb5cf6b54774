// Gives room in global memory to the hash tables that do not fit on the chip.
#include "core/hash_table.cuh"

namespace spills {

KERNEL(plan_spill, const i32* row_length, i64 n_rows, i64 n_keys, i64 slots_on_chip, i64* start,
       i64* n_words) {
  for (i64 row : Lane::items(n_rows)) {
    const i64 slots = table_slots(row_length[row], n_keys);
    if (slots > slots_on_chip) start[row] = atomic_add(n_words, Spill::words_for(slots));
  }
}

}  // namespace spills
