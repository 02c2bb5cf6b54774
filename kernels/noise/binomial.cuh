// Binomial draws of any size in bounded time, from operations that IEEE 754 fixes.
#pragma once
#include "core/random.cuh"

namespace binomial {

// Rejection needs a mean of at least this; below it, inversion takes few steps.
constexpr double LEAST_MEAN_FOR_REJECTION = 10;

// A number strictly between 0 and 1.
DEVICE double unit(u32 bits) { return (double(bits) + 0.5) * (1.0 / 4294967296.0); }

// log(1 + x) for x above -1. Its error is relative, since the result is multiplied by trials.
DEVICE double log_one_plus(double x) {
  double doublings = 0;
  for (; x > 0.4143; ++doublings) x = (x - 1) / 2;
  for (; x < -0.2930; --doublings) x = 2 * x + 1;
  const double s = x / (2 + x), z = s * s;
  double series = 0;
  for (int odd = 21; odd > 0; odd -= 2) series = series * z + 2.0 / odd;
  return doublings * 0.6931471805599453 + s * series;
}

DEVICE double log_of(double x) { return log_one_plus(x > 1e-15 ? x - 1 : 1e-15 - 1); }

// What Stirling's formula leaves out of log(count!).
DEVICE double stirling_rest(double count) {
  const double inverse = 1 / (count + 1), z = inverse * inverse;
  return inverse * (1.0 / 12 - z * (1.0 / 360 - z * (1.0 / 1260)));
}

// log(P(count) / P(mode)).
DEVICE double log_chance_ratio(double count, double mode, double trials, double p) {
  const double step = count - mode;
  return step * log_of((trials - count + 1) * p / ((count + 1) * (1 - p))) -
         (mode + 0.5) * log_one_plus(step / (mode + 1)) -
         (trials - mode + 0.5) * log_one_plus(-step / (trials - mode + 1)) + stirling_rest(mode) +
         stirling_rest(trials - mode) - stirling_rest(count) - stirling_rest(trials - count);
}

// Hormann, "The generation of binomial random variates": transformed rejection with a squeeze.
DEVICE double by_rejection(double trials, double p, u64 key) {
  const double spread = sqrt(trials * p * (1 - p)), mode = floor((trials + 1) * p);
  const double b = 1.15 + 2.53 * spread, a = -0.0873 + 0.0248 * b + 0.01 * p;
  for (u64 attempt = 0;; ++attempt) {
    const u64 bits = random_bits(key, attempt);
    const double u = unit(bits) - 0.5, v = unit(bits >> 32), margin = 0.5 - fabs(u);
    const double count = floor((2 * a / margin + b) * u + trials * p + 0.5);
    if (margin >= 0.07 && v <= 0.92 - 4.2 / b) return count;
    // Far tails have no chance worth the name, and would take the logs out of their range.
    if (count < 0 || count > trials || fabs(count - mode) > 40 * spread) continue;
    const double height = v * (2.83 + 5.1 / b) * spread / (a / (margin * margin) + b);
    if (log_of(height) <= log_chance_ratio(count, mode, trials, p)) return count;
  }
}

DEVICE double chance_of_none(double trials, double p) {
  double chance = 1, power = 1 - p;
  for (u64 left = i64(trials); left; left >>= 1, power *= power) chance *= left & 1 ? power : 1;
  return chance;
}

DEVICE double by_inversion(double trials, double p, double chance, double u) {
  double count = 0;
  for (; u > chance && count < trials && chance > 0; ++count) {
    if (count + 1 == trials) return trials;  // spares a link of weight 1 its division
    u -= chance;
    chance *= (trials - count) * p / ((count + 1) * (1 - p));
  }
  return count;
}

// The successes in so many trials. Most of a small draw's FP64 is done here, once for many.
class Distribution {
 public:
  DEVICE Distribution(double trials, double p)
      : trials(trials),
        counts_failures(p > 0.5),
        rare(counts_failures ? 1 - p : p),
        inverts(trials * rare < LEAST_MEAN_FOR_REJECTION),
        none(inverts && rare > 0 ? chance_of_none(trials, rare) : 1) {}

  // Small draws use only the low half of `bits`.
  DEVICE double draw(u64 bits) const {
    const double count =
        inverts ? by_inversion(trials, rare, none, unit(bits)) : by_rejection(trials, rare, bits);
    return counts_failures ? trials - count : count;
  }

 private:
  double trials;
  bool counts_failures;
  double rare;
  bool inverts;
  double none;
};

}  // namespace binomial
