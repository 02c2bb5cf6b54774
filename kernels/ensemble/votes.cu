// Counts the votes that samples cast for each vertex's community.
#include "core/hash_table.cuh"

namespace votes {

// `votes` is vertices by samples; a negative one abstains. Finds each vertex's commonest vote
// other than `own`, the lowest of equals, or -1; and how many votes `own` got.
KERNEL(count_votes, const i32* votes, i64 n_vertices, i64 n_samples, i64 n_communities,
       const i32* own, Spill spill, i32* commonest, i32* n_own) {
  HashTables hash_tables(spill);
  const auto length_of = [&](i64) { return n_samples; };
  for_each_row(block_span(n_vertices), length_of, [&](auto team, i64 vertex) {
    HashTable counts = hash_tables.open(team, vertex, n_samples, n_communities);
    i64 best = 0;
    i32 for_own = 0;
    for (i64 sample : team.share(n_samples)) {
      const i32 vote = votes[vertex * n_samples + sample];
      if (vote == own[vertex]) {
        ++for_own;
      } else if (vote >= 0) {
        counts.add(vote, 1);
      }
    }
    counts.drain([&](i32 vote, i64 count) { best = larger(best, count << 32 | ~u32(vote)); });
    best = team.max(best);
    for_own = team.sum(for_own);
    if (team.leads()) {
      commonest[vertex] = ~u32(best);
      n_own[vertex] = for_own;
    }
  });
}

}  // namespace votes
