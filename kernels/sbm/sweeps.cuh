// Markov chains over the partitions of a graph, one to a block.
#pragma once
#include "sbm/bundles.cuh"
#include "sbm/merge_split.cuh"
#include "sbm/paper.cuh"

namespace sbm {

// The moves of one sweep: the tuple of the same name in sbm/_chains.py.
struct Sweep {
  i64 paper_steps;
  i64 neighbour_steps;
  i64 bundle_steps;
  double merge_splits;  // on average
  i64 inexact_merges;
  i64 most_arcs;
  i64 most_members;
};

// One row a chain. A chain's k and score are noted at each check, and its labels at each draw.
struct Draws {
  i32* labels;  // null to keep none
  i32* k;
  double* score;
  i64 n_checks;
  i64 sweeps_a_check;
  i64 checks_a_draw;
};

// In the order of MOVES in sbm/_chains.py.
struct Records {
  Record paper, neighbour, bundle, merge, split;
};

// A batch of chains, one row each. Each goes from `start` to `end`, and its counts with it. If its
// final k is the capacity of those, it stopped early for want of room.
struct Chains {
  Counts counts;
  const i32* start;
  i32* end;
  i32* end_k;
  i64* records;
  i64 first_chain;  // the number of row 0 among all chains
};

// What one launch does: a run of stints, `stints_a_sweep` of which make a sweep, on a row a block.
struct Stints {
  i64 first;
  i64 last;
  i64 stints_a_sweep;
  i64 first_row;
};

template <int WAYS>
DEVICE void run_stint(Chain<WAYS>& chain, const Sweep& sweep, i64 part, i64 parts, u64 key,
                      Records& records) {
  const auto share = [&](i64 count) { return Span{0, count}.part(part, parts); };
  // The paper's steps begin by listing all vertices, so they keep to as few stints as they fill.
  const i64 filled = smaller(parts * sweep.paper_steps / chain.model.n_vertices + 1, parts);
  const i64 steps = part < filled ? Span{0, sweep.paper_steps}.part(part, filled).size() : 0;
  paper_steps(chain, steps, sweep.most_arcs, random_bits(key, 0), records.paper);
  neighbour_steps(chain, share(sweep.neighbour_steps), random_bits(key, 1), records.neighbour);
  for (i64 left = share(sweep.bundle_steps).size(); left > 0 && !chain.outgrown(); --left) {
    bundle_step(chain, random_bits(random_bits(key, 2), left), records.bundle);
  }
  const i64 exact = sweep.merge_splits / parts + random_unit(random_bits(key, 3));
  const i64 attempts = exact + share(sweep.inexact_merges).size();
  for (i64 attempt = 0; attempt < attempts && !chain.outgrown(); ++attempt) {
    merge_or_split(chain, attempt >= exact, sweep.most_members, random_bits(key, 4 + attempt),
                   records.merge, records.split);
  }
}

template <int WAYS>
DEVICE void run_chain(const Model& model, const Workspace& space, const Sweep& sweep,
                      const Chains& chains, const Stints& stints, const Draws& draws, u64 key) {
  alignas(8) BLOCK_SHARED u8 chip[Placement::CHIP_BYTES];
  BLOCK_SHARED Records done;
  static_assert(sizeof chip + 2 * sizeof done <= 31744 / 4 * Warp::per_block, "must fit a T4");
  const i64 n = model.n_vertices, row = stints.first_row + block_index();
  const auto counted = Tables<WAYS>::of(chains.counts, row);
  Chain<WAYS> chain(model, space, {chip}, counted, chains.start + row * n);
  if (Block::leads()) done = {};

  const u64 chain_key = random_bits(key, chains.first_chain + row);
  const i64 parts = stints.stints_a_sweep, stints_a_check = parts * draws.sweeps_a_check;
  for (i64 stint = stints.first; stint < stints.last && !chain.outgrown(); ++stint) {
    run_stint(chain, sweep, stint % parts, parts, random_bits(chain_key, stint), done);
    if ((stint + 1) % stints_a_check) continue;
    const i64 check = row * draws.n_checks + stint / stints_a_check;
    const double score = chain.score();
    if (Block::leads()) draws.k[check] = chain.k, draws.score[check] = score;
    if (draws.labels && (check + 1) % draws.checks_a_draw == 0) {
      chain.write(draws.labels + check / draws.checks_a_draw * n);
    }
    Block::sync();
  }
  chain.write(chains.end + row * n);
  chain.write(counted);
  if (!Block::leads()) return;
  chains.end_k[row] = chain.k;
  reinterpret_cast<Records*>(chains.records)[row] = done;
}

}  // namespace sbm
