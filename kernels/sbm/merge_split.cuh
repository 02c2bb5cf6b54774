// Merging two groups or splitting one, after Jain and Neal, "A Split-Merge Markov Chain Monte
// Carlo Procedure for the Dirichlet Process Mixture Model".
#pragma once
#include "sbm/division.cuh"
#include "sbm/transfer.cuh"

namespace sbm {

// What merging group r into group s would do, when there are k groups.
template <int WAYS>
DEVICE Transfer merging(const Chain<WAYS>& chain, i32 r, i32 s, i32 k) {
  return transfer(chain, r, s, chain.group(r), chain.row(r), k);
}

// Half of the time any vertex, else the end of a short walk, since the groups worth merging are
// near each other. The choice never looks at the partition, so it needs no correction.
DEVICE i32 second_anchor(const Model& model, i32 first, u64 key) {
  const u64 bits = random_bits(key, 0);
  const Adjacency& adjacency = model.adjacency;
  if (bits >> 63 || adjacency.degree(first) == 0) return random_below(bits, model.n_vertices);
  i32 vertex = first;
  for (int hop = 2 + random_below(bits, 3); hop > 0; --hop) {
    const i32 arc = random_below(random_bits(key, hop), adjacency.degree(vertex));
    vertex = adjacency.neighbours[adjacency.offsets[vertex] + arc];
  }
  return vertex;
}

// Two halves of one large group drain into each other very slowly, and an exact merge almost never
// succeeds. A contrast worth under a third of what it costs in the prior is too weak to be
// detected, so warm-up merges such groups without asking more.
DEVICE bool is_spurious(Transfer merge) { return 3 * merge.likelihood + merge.prior > 0; }

// Proposes to split the group of two anchor vertices between them, or to merge their two groups.
// It passes over groups of more than `most_members` together, which keeps the balance and bounds
// its time. An inexact attempt only merges spurious groups, of any size, and does not keep the
// posterior.
template <int WAYS>
DEVICE void merge_or_split(Chain<WAYS>& chain, bool inexact, i64 most_members, u64 key,
                           Record& merges, Record& splits) {
  const u64 bits = random_bits(key, 0);
  const i32 i = random_below(bits, chain.model.n_vertices);
  const i32 j = second_anchor(chain.model, i, random_bits(key, 1));
  if (i == j) return;
  const i32 r = chain.label[i];
  const bool splitting = chain.label[j] == r;
  if (inexact && splitting) return;
  const i32 s = splitting ? chain.empty_slot() : chain.label[j];
  if (!inexact && chain.size[r] + chain.size[s] > most_members) return;
  const Fixed needed = to_fixed(log_uniform_over(bits >> 32, 1, 1));
  Record& record = splitting ? splits : merges;
  record.propose(1);

  // A merge is weighed against the chance of proposing the split that undoes it. That is below 1,
  // so most merges can be refused at once.
  Transfer merge{};
  if (!splitting) {
    merge = merging(chain, r, s, chain.k);
    if (inexact ? !is_spurious(merge) : merge.total() <= needed) return;
  }
  Division<WAYS> division{chain, r, s};
  if (!inexact) division.collect(i, j);
  chain.rearrange(r, s, [&] {
    if (splitting) chain.shift(j, r, s);
    const auto last_pass = splitting ? division.FREE : division.TO_ORIGINS;
    const Fixed log_chance = inexact ? 0 : division.divide(i, j, last_pass, random_bits(key, 2));
    if (splitting) merge = merging(chain, r, s, chain.k + 1);
    const Fixed for_merging = merge.total() + log_chance;
    const bool accepted = (splitting ? -for_merging : for_merging) > needed;
    if (accepted) record.accept(splitting ? -merge.likelihood : merge.likelihood);
    if (accepted != splitting) chain.shift_all(splitting ? s : r, splitting ? r : s);
  });
}

}  // namespace sbm
