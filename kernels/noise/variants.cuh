// A batch of variants of one graph, as the pool's generators draw it.
#pragma once
#include "core/platform.cuh"

// See noise/_variants.py. A link is an edge, or an arc of a directed graph.
struct Variants {
  i64 n_variants;
  i64 n_links;
  const double* counts;
  const i32* source;
  const i32* destination;
  i64 ends_stride;
  double scale;

  DEVICE double count(i64 variant, i64 link) const { return counts[variant * n_links + link]; }
  DEVICE i32 from(i64 variant, i64 link) const { return source[variant * ends_stride + link]; }
  DEVICE i32 to(i64 variant, i64 link) const { return destination[variant * ends_stride + link]; }

  // In fixed point, and zero only for a link that was dropped.
  DEVICE i64 weight(i64 variant, i64 link) const {
    const double units = count(variant, link);
    const i64 fixed = i64(units * scale);
    return fixed > 0 ? fixed : units > 0;
  }
};
