// The logarithms that the block model is made of.
#pragma once
#include "core/platform.cuh"

namespace sbm {

// Logarithms are summed as integers, which neither drift nor depend on the order of the lanes.
using Fixed = i64;
constexpr float FIXED_ONE = 1 << 26;

DEVICE Fixed to_fixed(double x) { return llrint(x * double(FIXED_ONE)); }
DEVICE Fixed to_fixed(float x) { return Fixed(x * FIXED_ONE); }
DEVICE float to_float(Fixed x) { return float(x) * (1 / FIXED_ONE); }

// The power of two nearest to top / base, and base times that power.
struct Octaves {
  i32 count;
  float scaled_base;

  DEVICE Octaves(float top, float base) {
    count = i32(float_bits(top) - float_bits(base) + (1 << 22)) >> 23;
    scaled_base = bits_float(float_bits(base) + (u32(count) << 23));
  }

  // log(top / base) by the series of atanh, given gap = top - scaled_base. With no branch and no
  // call it vectorises on the host, and it rounds alike on both devices.
  DEVICE float log(float top, float gap) const {
    const float z = gap / (top + scaled_base), zz = z * z;
    const float series = 2 + zz * (0.66666957f + zz * (0.39957017f + zz * 0.30376127f));
    return count * 0.69314718f + z * series;
  }
};

DEVICE float log_ratio(float top, float base) {
  const Octaves octaves(top, base);
  return octaves.log(top, top - octaves.scaled_base);
}

// log((base + rise) / base), precise however small the rise.
DEVICE float log_growth(float base, float rise) {
  const Octaves octaves(base + rise, base);
  return octaves.log(base + rise, (base - octaves.scaled_base) + rise);
}

// The logarithm of a uniform number between 0 and 1, divided by top / base.
DEVICE float log_uniform_over(u32 bits, float top, float base) {
  return log_ratio((float(bits) + 0.5f) * base, 0x1p32f * top);
}

// times log(1 + x), in double precision. `log1p` is slower, for digits that Fixed lacks.
OUTLINED Fixed precise_log1p(double times, double x) { return to_fixed(times * log(1 + x)); }

// log x! for large x.
OUTLINED Fixed stirling(i32 x) {
  return to_fixed((x + 0.5) * log(double(x)) - x + 0.9189385332046728 + 1 / (12.0 * x));
}

}  // namespace sbm
