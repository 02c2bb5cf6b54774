// A pass over a table of labels, with one row a partition.
#pragma once
#include "core/team.cuh"

// Calls `visit(entry, row, column)` for this block's share of a table.
template <class Visit>
DEVICE void for_each_entry(i64 n_rows, i64 width, Visit visit) {
  const Span span = block_span(n_rows * width);
  for (i64 row = span.first / width; row * width < span.last; ++row) {
    const i64 origin = row * width;
    const Span part{larger(span.first, origin), smaller(span.last, origin + width)};
    for (i64 entry : Lane::items(part)) visit(entry, row, i32(entry - origin));
  }
}
