// Binary search.
#pragma once
#include "core/platform.cuh"

// The first of 0..count at which `reached` turns true.
template <class Reached>
DEVICE i64 first_where(i64 count, Reached reached) {
  if (count == 0) return 0;
  i64 first = 0;
  for (; count > 1; count -= count / 2) first += reached(first + count / 2) ? 0 : count / 2;
  return first + !reached(first);
}
