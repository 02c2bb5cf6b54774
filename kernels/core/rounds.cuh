// Splits a sweep over the vertices into rounds, whose vertices may all decide at once.
#pragma once
#include "core/random.cuh"

constexpr int ROUNDS = 8;

// Each seat holds ROUNDS consecutive vertices, which take their turns in a hashed order.
struct Seating {
  u64 key;  // of the sweep
  int round;

  static DEVICE i64 seats(i64 n_vertices) { return (n_vertices + ROUNDS - 1) / ROUNDS; }

  // The last seat may give a number past the last vertex.
  DEVICE i32 vertex_at(i64 seat) const {
    const u32 bits = random_bits(key, seat);
    return seat * ROUNDS + (bits + round * (bits >> 16 | 1)) % ROUNDS;
  }

  DEVICE bool includes(i32 vertex) const { return vertex_at(vertex / ROUNDS) == vertex; }
};
