// The mutual information that two partitions share by chance, given their communities' sizes.
#include "core/team.cuh"

namespace agreement {

constexpr double NEGLIGIBLE = 1e-16;

// The part of two communities. Their overlap is hypergeometric: its chances are built outwards
// from the likeliest value by their ratios, which needs no factorials.
DEVICE double expected_information(double a, double b, double n) {
  const double likeliest = floor((a + 1) * (b + 1) / (n + 2));
  const auto rise = [&](double x) { return (a - x) * (b - x) / ((x + 1) * (n - a - b + x + 1)); };
  double total = 0, information = 0;
  const auto add = [&](double x, double chance) {
    total += chance;
    if (x > 0) information += chance * x * log(n * x / (a * b));
  };
  for (double x = likeliest, chance = 1; chance > NEGLIGIBLE; chance *= rise(x++)) add(x, chance);
  for (double x = likeliest, chance = 1; x > larger(0.0, a + b - n) && chance > NEGLIGIBLE;) {
    chance /= rise(--x);
    add(x, chance);
  }
  return information / (total * n);
}

// How many of the rising `sizes` equal the one at `first`, from there on.
DEVICE i64 repeats(const i64* sizes, i64 first, i64 count) {
  i64 last = first + 1;
  while (last < count) {
    const i64 middle = (last + count) / 2;
    if (sizes[middle] == sizes[first]) {
      last = middle + 1;
    } else {
      count = middle;
    }
  }
  return last - first;
}

// Tables have a row for each pair of partitions, with sizes rising. Each size is worked out once.
KERNEL(chance_information, const i64* our_sizes, i64 n_ours, const i64* their_sizes, i64 n_theirs,
       i64 n_pairs, i64 n_vertices, double* information) {
  for (i64 cell : Lane::items(n_pairs * n_ours)) {
    const i64 pair = cell / n_ours, i = cell % n_ours;
    const i64* ours = our_sizes + pair * n_ours;
    const i64* theirs = their_sizes + pair * n_theirs;
    information[cell] = 0;
    if (ours[i] == 0 || (i > 0 && ours[i] == ours[i - 1])) continue;
    double sum = 0;
    for (i64 j = 0, count; j < n_theirs; j += count) {
      count = repeats(theirs, j, n_theirs);
      sum += count * expected_information(ours[i], theirs[j], n_vertices);
    }
    information[cell] = sum * repeats(ours, i, n_ours);
  }
}

}  // namespace agreement
