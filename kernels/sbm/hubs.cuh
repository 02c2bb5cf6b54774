// The vertices whose rows are so long that lanes share them: the tuple in sbm/_hubs.py.
#pragma once
#include "core/platform.cuh"

struct Hubs {
  const i32* vertices;
  i64 n_hubs;
  i64 least_degree;
};
