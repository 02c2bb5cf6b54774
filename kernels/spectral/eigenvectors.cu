// The products behind a subspace iteration. A basis has a row for each vertex and `width` columns.
#include "core/random.cuh"
#include "core/team.cuh"
#include "graph/graph.cuh"
#include "sbm/hubs.cuh"

namespace eigenvectors {

constexpr int TILE = 4;  // columns that a lane takes at once; a width is that times a power of two
constexpr int MOST_PIECES = 128, LEAST_PIECE = 8;

KERNEL(draw_basis, u64 key, i64 n_cells, double* basis) {
  for (i64 cell : Lane::items(n_cells)) basis[cell] = random_unit(random_bits(key, cell)) - 0.5f;
}

struct Tile {
  double columns[TILE];
};

// next = factor M now - before, where M is the adjacency matrix with row v divided by
// degree(v) + shift. `before` may be null, or the same array as `next`.
KERNEL(filter_basis, Adjacency adjacency, Hubs hubs, i64 n_vertices, i64 width, double shift,
       double factor, const double* now, const double* before, double* next) {
  const i64 tiles = width / TILE, tile_bits = lowest_bit(tiles);  // a division would be slow
  const auto arcs_of = [&](i64 v) { return Span{adjacency.offsets[v], adjacency.offsets[v + 1]}; };
  const auto sum_over = [&](Span arcs, i64 tile) {
    Tile sum{};
    for (i64 arc = arcs.first; arc < arcs.last; ++arc) {
      const double* theirs = now + adjacency.neighbours[arc] * width + tile * TILE;
      for (int i = 0; i < TILE; ++i) sum.columns[i] += theirs[i];
    }
    return sum;
  };
  const auto scale_of = [&](Span arcs) { return factor / (arcs.size() + shift); };
  const auto write = [&](i64 cell, double value) {
    next[cell] = value - (before ? before[cell] : 0);
  };
  for (i64 item : Lane::items(n_vertices * tiles)) {
    const i64 vertex = item >> tile_bits, tile = item & (tiles - 1);
    const Span arcs = arcs_of(vertex);
    if (arcs.size() >= hubs.least_degree) continue;
    const Tile sum = sum_over(arcs, tile);
    const double scale = scale_of(arcs);
    for (int i = 0; i < TILE; ++i) write(item * TILE + i, scale * sum.columns[i]);
  }

  // A hub's row is summed in pieces that do not depend on the device, and so round alike.
  BLOCK_SHARED Tile pieces[MOST_PIECES];
  for (i64 item : Block::items(hubs.n_hubs * tiles)) {
    const i64 vertex = hubs.vertices[item >> tile_bits], tile = item & (tiles - 1);
    const Span arcs = arcs_of(vertex);
    const i32 length = larger<i32>(LEAST_PIECE, arcs.size() / MOST_PIECES + 1);
    const i32 n_pieces = i32(arcs.size() - 1) / length + 1;
    for (i64 piece : Block::share(n_pieces)) {
      const i64 first = arcs.first + piece * length;
      pieces[piece] = sum_over({first, smaller(first + length, arcs.last)}, tile);
    }
    Block::sync();
    for (i64 i : Block::share(TILE)) {
      double sum = 0;
      for (i32 piece = 0; piece < n_pieces; ++piece) sum += pieces[piece].columns[i];
      write(vertex * width + tile * TILE + i, scale_of(arcs) * sum);
    }
    Block::sync();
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
