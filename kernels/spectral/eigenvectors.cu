// The products behind a subspace iteration. A basis has a row for each vertex and `width` columns.
#include "core/random.cuh"
#include "core/team.cuh"
#include "graph/graph.cuh"

namespace eigenvectors {

constexpr int TILE = 4;  // columns that a lane takes at once; every width is a multiple

KERNEL(draw_basis, u64 key, i64 n_cells, double* basis) {
  for (i64 cell : Lane::items(n_cells)) basis[cell] = random_unit(random_bits(key, cell)) - 0.5f;
}

// next = factor M now - before, where M is the adjacency matrix with row v divided by
// degree(v) + shift. `before` may be null, or the same array as `next`.
KERNEL(filter_basis, Adjacency adjacency, i64 n_vertices, i64 width, double shift, double factor,
       const double* now, const double* before, double* next) {
  const i64 tiles = width / TILE;
  for (i64 item : Lane::items(n_vertices * tiles)) {
    const i64 vertex = item / tiles, first = item % tiles * TILE;
    double sums[TILE] = {};
    for (i64 arc = adjacency.offsets[vertex]; arc < adjacency.offsets[vertex + 1]; ++arc) {
      const double* theirs = now + adjacency.neighbours[arc] * width + first;
      for (int i = 0; i < TILE; ++i) sums[i] += theirs[i];
    }
    const double scale = factor / (adjacency.degree(vertex) + shift);
    for (int i = 0; i < TILE; ++i) {
      next[item * TILE + i] = scale * sums[i] - (before ? before[item * TILE + i] : 0);
    }
  }
}

// The inner products of two bases' columns, over each of `n_bands` runs of rows. Row v counts
// degree(v) + shift times, which makes M symmetric.
KERNEL(multiply_bases, Adjacency adjacency, i64 n_vertices, i64 width, double shift,
       const double* left, const double* right, i64 n_bands, double* products) {
  const i64 tiles = width / TILE;
  for (i64 item : Lane::items(n_bands * width * tiles)) {
    const Span band = Span{0, n_vertices}.part(item / (width * tiles), n_bands);
    const i64 ours = item / tiles % width, first = item % tiles * TILE;
    double sums[TILE] = {};
    for (i64 vertex = band.first; vertex < band.last; ++vertex) {
      const double weighted = (adjacency.degree(vertex) + shift) * left[vertex * width + ours];
      for (int i = 0; i < TILE; ++i) sums[i] += weighted * right[vertex * width + first + i];
    }
    for (int i = 0; i < TILE; ++i) products[item * TILE + i] = sums[i];
  }
}

// mixed = basis times the transpose of `recipes`, which has a row for each new column.
KERNEL(mix_columns, const double* basis, i64 n_vertices, i64 width, const double* recipes,
       i64 new_width, double* mixed) {
  for (i64 cell : Lane::items(n_vertices * new_width)) {
    const double* row = basis + cell / new_width * width;
    const double* recipe = recipes + cell % new_width * width;
    double sum = 0;
    for (i64 column = 0; column < width; ++column) sum += row[column] * recipe[column];
    mixed[cell] = sum;
  }
}

}  // namespace eigenvectors
