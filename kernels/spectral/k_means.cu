// Clusters points by their direction, as a vertex's degree sets its distance from the origin.
#include "core/random.cuh"
#include "core/team.cuh"

namespace k_means {

constexpr int MOST_DIMENSIONS = 32;  // and centres, as in sbm/_spectral.py
constexpr int CANDIDATES_A_CENTRE = 4;
constexpr float FIXED_ONE = 0x1p40f;  // sums are integers, so that their order does not matter

struct Points {
  const float* coordinates;  // from -1 to 1
  i64 n_points;
  i64 n_dimensions;

  DEVICE const float* operator[](i64 point) const { return coordinates + point * n_dimensions; }

  DEVICE float dot(const float* a, const float* b) const {
    float sum = 0;
    for (int i = 0; i < n_dimensions; ++i) sum += a[i] * b[i];
    return sum;
  }

  DEVICE i32 nearest(const float* point, const float* centres, i32 k) const {
    i32 nearest = 0;
    float best = dot(point, centres);
    for (i32 centre = 1; centre < k; ++centre) {
      const float cosine = dot(point, centres + centre * n_dimensions);
      if (cosine > best) best = cosine, nearest = centre;
    }
    return nearest;
  }

  DEVICE void normalise(float* centre) const {
    const float length = sqrtf(dot(centre, centre));
    for (int i = 0; i < n_dimensions && length > 0; ++i) centre[i] /= length;
  }
};

// Each centre starts at the one of a few random points that is least like the centres before it.
DEVICE void seed(const Points& points, float* centres, i32 k, u64 key) {
  const i64 n = points.n_dimensions;
  for (i32 centre = 0; centre < k; ++centre) {
    u64 farthest = 0;
    for (i64 candidate : Block::share(CANDIDATES_A_CENTRE * k)) {
      const u32 at = random_below(random_bits(key, candidate * k + centre), points.n_points);
      const float length = sqrtf(points.dot(points[at], points[at]));
      float distance = length;
      if (centre > 0 && length > 0) {
        const float* nearest = centres + n * points.nearest(points[at], centres, centre);
        distance = 2 - points.dot(points[at], nearest) / length;
      }
      farthest = larger(farthest, u64(float_bits(distance)) << 32 | at);
    }
    const float* chosen = points[u32(Block::max(farthest))];
    if (Block::leads()) {
      for (i64 i = 0; i < n; ++i) centres[centre * n + i] = chosen[i];
      points.normalise(centres + centre * n);
    }
    Block::sync();
  }
}

KERNEL(seed_centres, Points points, const u64* keys, i64 n_keys, i64 k, float* all_centres) {
  for (i64 row : Block::items(n_keys)) {
    seed(points, all_centres + row * k * points.n_dimensions, k, keys[row]);
  }
}

// Fits k centres for each key to a draw of the points. An even stage finds each drawn point's
// nearest centre, and an odd one moves each centre to the mean of its points.
KERNEL(fit_centres, Points points, const u64* keys, i64 n_keys, i64 k, float* all_centres,
       i64 n_draws, u8* nearest, i64 first_stage) {
  BLOCK_SHARED i64 sums[MOST_DIMENSIONS * MOST_DIMENSIONS];
  const i64 n = points.n_dimensions;
  const auto drawn = [&](i64 row, i64 draw) {
    return points[random_below(random_bits(~keys[row], draw), points.n_points)];
  };
  if ((first_stage + stage_index()) % 2 == 0) {
    for (i64 cell : Lane::items(n_keys * n_draws)) {
      const i64 row = cell / n_draws;
      nearest[cell] = points.nearest(drawn(row, cell % n_draws), all_centres + row * k * n, k);
    }
    return;
  }
  for (Span left = block_span(n_keys * k); left.size() > 0;) {
    const i64 row = left.first / k, first = left.first % k, count = smaller(k - first, left.size());
    for (i64 cell : Block::share(count * n)) sums[cell] = 0;
    Block::sync();
    for (i64 draw : Block::share(n_draws)) {
      const i64 centre = nearest[row * n_draws + draw] - first;
      if (centre < 0 || centre >= count) continue;
      const float* point = drawn(row, draw);
      for (i64 i = 0; i < n; ++i) Block::add(sums + centre * n + i, i64(point[i] * FIXED_ONE));
    }
    Block::sync();
    float* centres = all_centres + left.first * n;
    for (i64 centre : Block::share(count)) {
      for (i64 i = centre * n; i < (centre + 1) * n; ++i) centres[i] = sums[i] / FIXED_ONE;
      points.normalise(centres + centre * n);
    }
    Block::sync();
    left.first += count;
  }
}

KERNEL(join_nearest_centres, Points points, const float* all_centres, i64 n_keys, i64 k,
       i32* labels) {
  for (i64 cell : Lane::items(n_keys * points.n_points)) {
    const float* centres = all_centres + cell / points.n_points * k * points.n_dimensions;
    labels[cell] = points.nearest(points[cell % points.n_points], centres, k);
  }
}

}  // namespace k_means
