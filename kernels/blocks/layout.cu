// The sizes of blocks, and the room that their tables need.
#include "blocks/blocks.cuh"

namespace blocks {

// By block: its vertices, its most cells in one sample, and its cells in all of them. `totals`
// starts at zero, and gets the cells, the squared sizes and the number of giants.
struct Layout {
  i64* sizes;
  i64* widths;
  i64* rooms;
  i64* totals;
  i64 n_blocks;
  i64 n_samples;
  i64 most_communities;
};

// The lanes fill a layout through this, and all call `close` together.
struct LayoutWriter {
  const Layout& layout;
  i64 cells = 0, squares = 0;

  DEVICE void set(i64 block, i64 size, i64 width) {
    layout.sizes[block] = size;
    layout.widths[block] = width = smaller(width, layout.most_communities);
    cells += layout.rooms[block] = width * layout.n_samples;
    squares += size * size;
  }
  DEVICE void close() {
    cells = Block::sum(cells), squares = Block::sum(squares);
    if (Block::leads()) atomic_add(layout.totals, cells), atomic_add(layout.totals + 1, squares);
  }
};

// Blocks are runs of `members`. Those over `largest` are listed in `giants`, in any order.
KERNEL(lay_out_blocks, Layout layout, const i64* members, const i64* first_member, i64 largest,
       i64* giants, i64* block_of) {
  LayoutWriter writer{layout};
  for (i64 block : Lane::items(layout.n_blocks)) {
    const i64 size = first_member[block + 1] - first_member[block];
    writer.set(block, size, size);
    if (size > largest) giants[atomic_add(layout.totals + 2, i64(1))] = block;
  }
  writer.close();
  for (i64 i : Lane::items(first_member[layout.n_blocks])) {
    const auto ends_later = [&](i64 block) { return first_member[block + 1] > i; };
    block_of[members[i]] = first_where(layout.n_blocks, ends_later);
  }
}

// Each block is one of `table` that is not among the sorted `absorbed`, with its partner if it has
// one. `kept` gets which.
KERNEL(lay_out_merged, Layout layout, Contingency table, const i64* absorbed, const i64* partners,
       i64* kept) {
  LayoutWriter writer{layout};
  for (i64 block : Warp::items(layout.n_blocks)) {
    const auto comes_later = [&](i64 i) { return absorbed[i] - i > block; };
    const i64 own = block + first_where(table.n_blocks - layout.n_blocks, comes_later);
    const i64 parts[] = {own, partners[own]};
    i64 size = 0, width = 0;
    for (i64 part : parts) {
      if (part < 0) continue;
      i32 most = 0;
      for (i64 sample : Warp::share(table.n_samples)) {
        most = larger(most, table.length(part, sample));
      }
      size += table.sizes[part], width += Warp::max(most);
    }
    if (Warp::leads()) kept[block] = own, writer.set(block, size, width);
  }
  writer.close();
}

}  // namespace blocks
