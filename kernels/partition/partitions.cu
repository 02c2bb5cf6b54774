// The inner loops of counting and renumbering many partitions at once. Tables have one row a
// partition.
#include "partition/entries.cuh"

namespace partitions {

// A label's key is two halves: its first vertex, and above that minus its count of vertices.
KERNEL(measure_groups, const i32* labels, i64 n_partitions, i64 n_vertices, i64 n_labels,
       i32* key_halves) {
  for_each_entry(n_partitions, n_vertices, [&](i64 entry, i64 row, i32 vertex) {
    i32* halves = key_halves + 2 * (row * n_labels + labels[entry]);
    atomic_min(halves, vertex);
    atomic_add(halves + 1, -1);
  });
}

// The first stage finds each label's place in `order`, and the second gives it to the vertices.
KERNEL(renumber_groups, const i32* labels, i64 n_partitions, i64 n_vertices, i64 n_labels,
       const i64* order, i32* places, i32* renumbered, i64 first_stage) {
  if (first_stage + stage_index() == 0) {
    for_each_entry(n_partitions, n_labels, [&](i64 entry, i64 row, i32 place) {
      places[row * n_labels + order[entry]] = place;
    });
  } else {
    for_each_entry(n_partitions, n_vertices, [&](i64 entry, i64 row, i32) {
      renumbered[entry] = places[row * n_labels + labels[entry]];
    });
  }
}

KERNEL(count_members, const i32* labels, i64 n_partitions, i64 n_vertices, i64 n_labels,
       i64* sizes) {
  for_each_entry(n_partitions, n_vertices, [&](i64 entry, i64 row, i32) {
    atomic_add(sizes + row * n_labels + labels[entry], i64(1));
  });
}

}  // namespace partitions
