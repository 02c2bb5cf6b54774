// Splits a sweep over the vertices into rounds, whose vertices may all decide at once.
#pragma once
#include "core/random.cuh"

constexpr int ROUNDS = 8;

// Each slot holds ROUNDS consecutive vertices, which take their turns in a hashed order.
struct RoundOrder {
  u64 key;  // of the sweep
  int round;

  static DEVICE i64 n_slots(i64 n_vertices) { return (n_vertices + ROUNDS - 1) / ROUNDS; }

  // The last slot may give a number past the last vertex.
  DEVICE i32 vertex_at(i64 slot) const {
    const u32 bits = random_bits(key, slot);
    return slot * ROUNDS + (bits + round * (bits >> 16 | 1)) % ROUNDS;
  }

  DEVICE bool includes(i32 vertex) const { return vertex_at(vertex / ROUNDS) == vertex; }
};
