// Disjoint pairs, chosen greedily: see backend/_greedy.py.
#pragma once
#include "core/team.cuh"

// The priority of a pair that takes no part.
constexpr i64 NO_PRIORITY = -0x7fffffffffffffffll - 1;

struct Matching {
  const i64* first;
  const i64* second;
  const i64* priorities;
  i64* pair_of_end;
  i64* listed;
  i64* n_listed;
};
