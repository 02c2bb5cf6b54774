// The inner loops of renumbering many partitions at once. Tables have one row a partition.
#include "core/team.cuh"

namespace partitions {

// Counts each label's vertices and finds the first of them.
KERNEL(measure_groups, const i32* labels, i64 n_partitions, i64 n_vertices, i64 n_labels,
       i32* sizes, i32* first_vertex) {
  const Span span = block_span(n_partitions * n_vertices);
  for (i64 row = span.first / n_vertices; row * n_vertices < span.last; ++row) {
    const i64 origin = row * n_vertices;
    const Span part{larger(span.first, origin), smaller(span.last, origin + n_vertices)};
    for (i64 cell : Lane::items(part)) {
      const i64 group = row * n_labels + labels[cell];
      atomic_add(sizes + group, 1);
      atomic_min(first_vertex + group, i32(cell - origin));
    }
  }
}

}  // namespace partitions
