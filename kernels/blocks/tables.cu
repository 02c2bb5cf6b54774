// Building and merging the contingency tables of blocks against samples.
#include "blocks/blocks.cuh"

namespace blocks {

constexpr i64 SAMPLES_PER_TEAM = 32;

// Counts more vertices in a community, and returns how many it had before.
DEVICE i32 count_in(const Contingency& table, i64 block, i64 sample, i32 community, i32 more) {
  const Cells cells = table.of(block, sample);
  const i32 place = cells.find(community);
  if (place < cells.length && cells.at[place].community == community) {
    return (cells.at[place].count += more) - more;
  }
  for (i32 i = table.length(block, sample)++; i > place; --i) cells.at[i] = cells.at[i - 1];
  cells.at[place] = {community, more};
  return 0;
}

// Adds each block's members in turn, a lane to a sample. `overlaps` gets what each member adds to
// the sum of log count!. Blocks over `largest` are left to the next kernel.
KERNEL(tabulate_blocks, Contingency table, ScoreTerms terms, const i32* labels, const i64* members,
       const i64* first_member, i64* overlaps, i64 largest) {
  const i64 n_parts = (table.n_samples + SAMPLES_PER_TEAM - 1) / SAMPLES_PER_TEAM;
  for (i64 item : Warp::items(table.n_blocks * n_parts)) {
    const i64 block = item % table.n_blocks;
    if (table.sizes[block] > largest) continue;
    const Span part = Span{0, table.n_samples}.part(item / table.n_blocks, n_parts);
    for (i64 i = first_member[block]; i < first_member[block] + table.sizes[block]; ++i) {
      const i32* label = labels + members[i] * table.n_samples;
      i64 overlap = 0;
      for (i64 sample : Warp::share(part.first, part.last)) {
        overlap += terms.log_of(count_in(table, block, sample, label[sample], 1) + 1);
      }
      overlap = Warp::sum(overlap);
      if (Warp::leads()) atomic_add(overlaps + i, overlap);
    }
  }
}

// The same with a warp to a sample and a lane to a member. Those in one community count at once.
KERNEL(tabulate_giants, Contingency table, ScoreTerms terms, const i32* labels, const i64* members,
       const i64* first_member, i64* overlaps, const i64* giants, i64 n_giants) {
  const u32 own_bit = 1u << Warp::lane();
  for (i64 item : Warp::items(n_giants * table.n_samples)) {
    const i64 block = giants[item / table.n_samples], sample = item % table.n_samples;
    const i64 last = first_member[block] + table.sizes[block];
    for (i64 first = first_member[block]; first < last; first += Warp::size) {
      const i64 i = first + Warp::lane();
      const i32 own = i < last ? labels[members[i] * table.n_samples + sample] : -1;
      i32 earlier = 0;
      for (u32 left = Warp::ballot(i < last), alike; left; left &= ~alike) {
        const i32 community = Warp::take(own, lowest_bit(left));
        alike = Warp::ballot(own == community);
        i32 before = 0;
        if (Warp::leads()) before = count_in(table, block, sample, community, count_bits(alike));
        before = Warp::take(before, 0);
        if (alike & own_bit) earlier = before + count_bits(alike & (own_bit - 1));
      }
      if (i < last) atomic_add(overlaps + i, terms.log_of(earlier + 1));
    }
  }
}

// Fills each block of `merged` from a block of `table` and its partner, if it has one.
// A community that lies wholly in one block can add to no later merge, so its cell is dropped.
KERNEL(merge_tables, Contingency table, const i64* kept, const i64* partners,
       const i64* community_sizes, i64 n_labels, Contingency merged) {
  constexpr Cell END{0x7fffffff, 0};
  for (i64 block : Warp::items(merged.n_blocks)) {
    const i64 partner = partners[kept[block]];
    for (i64 sample : Warp::share(table.n_samples)) {
      const Cells a = table.of(kept[block], sample);
      const Cells b = partner < 0 ? Cells{} : table.of(partner, sample);
      const i64* whole = community_sizes + sample * n_labels;
      Cell* out = merged.of(block, sample).at;
      i32 length = 0;
      for (i32 i = 0, j = 0; i < a.length || j < b.length;) {
        const Cell x = i < a.length ? a.at[i] : END, y = j < b.length ? b.at[j] : END;
        const i32 community = smaller(x.community, y.community);
        const bool in_a = x.community == community, in_b = y.community == community;
        const i32 count = in_a * x.count + in_b * y.count;
        if (count < whole[community]) out[length++] = {community, count};
        i += in_a;
        j += in_b;
      }
      merged.length(block, sample) = length;
    }
  }
}

// A block stands in each lineup with its group, and then where most of its vertices would.
KERNEL(key_blocks, Contingency table, Lineups lineups, const i64* groups, i64* keys) {
  for (i64 item : Lane::items(table.n_blocks * lineups.count)) {
    const i64 block = item / lineups.count, lineup = item % lineups.count;
    const auto commonest = [&](i64 sample) { return table.of(block, sample).commonest(); };
    keys[lineup * table.n_blocks + block] =
        lineups.key(lineup, groups ? groups[block] : 0, commonest);
  }
}

// Lists each two blocks that stand side by side in a row of `order`, or with no `order` each two
// blocks. Those of different `groups` are no pair, and nor is the one code past `n_pairs`.
KERNEL(list_pairs, const i64* order, const i64* groups, i64 n_blocks, i64 n_pairs, i64* codes) {
  if (block_index() == 0 && Block::leads()) codes[n_pairs] = NO_PAIR;
  for (i64 pair : Lane::items(n_pairs)) {
    const i64 at = pair + pair / (n_blocks - 1);
    const i64 a = order ? order[at] : pair % n_blocks;
    const i64 b = order ? order[at + 1] : (a + 1 + pair / n_blocks) % n_blocks;
    const bool is_pair = !groups || groups[a] == groups[b];
    codes[pair] = is_pair ? smaller(a, b) << 32 | larger(a, b) : NO_PAIR;
  }
}

}  // namespace blocks
