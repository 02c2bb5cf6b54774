// Noise for a graph's edges. A draw depends on its variant's key and its edge alone.
#include "core/random.cuh"
#include "modularity/batch.cuh"

namespace weight_noise {

// Multiplies each weight by an Exp(1) draw. `drawn` is variants by edges.
KERNEL(draw_exponential_weights, Crew crew, const u64* keys, i64 n_variants, const i64* weights,
       i64 n_edges, i64* drawn) {
  for (i64 variant : crew.graphs(n_variants)) {
    for (i64 edge : Lane::items(crew.part(n_edges))) {
      const float factor = -exact_log(random_unit(random_bits(keys[variant], edge)));
      drawn[variant * n_edges + edge] = i64(float(weights[edge]) * factor) + 1;
    }
  }
}

KERNEL(draw_random_bits, u64 key, i64 count, u32* bits) {
  for (i64 i : Lane::items(count)) bits[i] = random_bits(key, i);
}

}  // namespace weight_noise
