// The inner loops of renumbering many partitions at once. Tables have one row a partition.
#include "core/team.cuh"

namespace partitions {

// Calls `visit(cell, row, column)` for this block's share of a table.
template <class Visit>
DEVICE void for_each_cell(i64 n_rows, i64 width, Visit visit) {
  const Span span = block_span(n_rows * width);
  for (i64 row = span.first / width; row * width < span.last; ++row) {
    const i64 origin = row * width;
    const Span part{larger(span.first, origin), smaller(span.last, origin + width)};
    for (i64 cell : Lane::items(part)) visit(cell, row, i32(cell - origin));
  }
}

// A label's key is two halves: its first vertex, and above that minus its count of vertices.
KERNEL(measure_groups, const i32* labels, i64 n_partitions, i64 n_vertices, i64 n_labels,
       i32* key_halves) {
  for_each_cell(n_partitions, n_vertices, [&](i64 cell, i64 row, i32 vertex) {
    i32* halves = key_halves + 2 * (row * n_labels + labels[cell]);
    atomic_min(halves, vertex);
    atomic_add(halves + 1, -1);
  });
}

// The first stage finds each label's place in `order`, and the second gives it to the vertices.
KERNEL(renumber_groups, const i32* labels, i64 n_partitions, i64 n_vertices, i64 n_labels,
       const i64* order, i32* places, i32* renumbered, i64 first_stage) {
  if (first_stage + stage_index() == 0) {
    for_each_cell(n_partitions, n_labels, [&](i64 cell, i64 row, i32 place) {
      places[row * n_labels + order[cell]] = place;
    });
  } else {
    for_each_cell(n_partitions, n_vertices, [&](i64 cell, i64 row, i32) {
      renumbered[cell] = places[row * n_labels + labels[cell]];
    });
  }
}

}  // namespace partitions
