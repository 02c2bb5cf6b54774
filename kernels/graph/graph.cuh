// A graph as kernels receive it: the tuples of the same names in graph/_arrays.py.
#pragma once
#include "core/platform.cuh"

struct EdgeList {
  const i32* source;
  const i32* destination;
  const double* weight;
};

struct Adjacency {
  const i64* offsets;
  const i32* neighbours;
  const i32* edges;

  DEVICE i32 degree(i64 vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
};
