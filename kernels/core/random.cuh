// Random numbers as a function of their coordinates, so that no draw depends on thread order.
#pragma once
#include "core/platform.cuh"

// Draw number `counter` of the stream `key`: SplitMix64, from Steele, Lea and Flood, "Fast
// Splittable Pseudorandom Number Generators". A draw also serves as the key of a sub-stream.
DEVICE u64 random_bits(u64 key, u64 counter) {
  u64 z = key + (counter + 1) * 0x9e3779b97f4a7c15ull;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
  return z ^ (z >> 31);
}

// A whole number in [0, bound).
DEVICE u32 random_below(u32 bits, u32 bound) { return u64(bits) * bound >> 32; }

// A number strictly between 0 and 1.
DEVICE float random_unit(u32 bits) { return (float(bits >> 9) + 0.5f) * (1.0f / (1 << 23)); }

// The natural log of a positive number, to 1e-7. Library logs differ between devices in the last
// bit; this one uses only operations that IEEE 754 fixes.
DEVICE float exact_log(float x) {
  const i32 exponent = i32(float_bits(x) - float_bits(0.70710678f)) >> 23;
  const float mantissa = bits_float(float_bits(x) - (u32(exponent) << 23));
  const float s = (mantissa - 1) / (mantissa + 1), z = s * s;
  const float series = 2 + z * (2.0f / 3 + z * (2.0f / 5 + z * (2.0f / 7 + z * (2.0f / 9))));
  return float(exponent) * 0.69314718f + s * series;
}
