// The distinct communities of an ensemble; see ensemble/_communities.py.
#include "core/lists.cuh"
#include "core/random.cuh"

// Some rows of a table of labels. Their communities take consecutive places, row by row.
struct ChosenRows {
  const i32* labels;
  const i64* rows;
  const i64* first_place;
  i64 n_rows;
  i64 n_vertices;

  DEVICE i64 place(i64 row, i64 vertex) const {
    return first_place[row] + labels[rows[row] * n_vertices + vertex];
  }
};

namespace communities {

KERNEL(hash_communities, ChosenRows chosen, u64* hashes, i32* sizes) {
  for (i64 row : Warp::items(chosen.n_rows)) {
    for (i64 vertex : Warp::share(chosen.n_vertices)) {
      const i64 place = chosen.place(row, vertex);
      Warp::add(hashes + place, random_bits(0, vertex));
      Warp::add(sizes + place, 1);
    }
  }
}

// Appends to each vertex's list, which stops at `ends`, the communities that a row is the first to
// show. `introduced` is -1 at other places. Without `items`, this only measures the lists.
KERNEL(list_communities, ChosenRows chosen, const i32* introduced, i64* ends, i32* items) {
  constexpr i64 TILE = larger(64, BLOCK_LANES);  // vertices that read a row together
  const Span span = block_span(chosen.n_vertices);
  for (i64 first = span.first; first < span.last; first += TILE) {
    for (i64 row = 0; row < chosen.n_rows; ++row) {
      for (i64 vertex : Lane::items(Span{first, smaller(first + TILE, span.last)})) {
        const i32 community = introduced[chosen.place(row, vertex)];
        if (community < 0) continue;
        if (items) items[ends[vertex]] = community;
        ++ends[vertex];
      }
    }
  }
}

// Writes `owner << 32 | item` for each item of each chosen list.
KERNEL(tag_items, Lists lists, const i32* chosen, const i32* owners, i64 n_chosen,
       const i64* starts, i64* tagged) {
  for (i64 i : Warp::items(n_chosen)) {
    const i32* items = lists.items + lists.starts[chosen[i]];
    for (i64 j : Warp::share(starts[i + 1] - starts[i])) {
      tagged[starts[i] + j] = i64(owners[i]) << 32 | items[j];
    }
  }
}

}  // namespace communities
