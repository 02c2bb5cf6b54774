// Markov chains over the partitions of a graph, one to a warp.
#include "sbm/bundles.cuh"
#include "sbm/merge_split.cuh"
#include "sbm/paper.cuh"

namespace sbm {

constexpr int CHIP_BYTES_PER_WARP = 8192;

// The moves of one sweep: the tuple of the same name in sbm/_chains.py.
struct Sweep {
  i64 paper_steps;
  i64 neighbour_steps;
  i64 bundle_steps;
  double merge_splits;  // on average
  i64 hasty_merges;
  i64 most_arcs;
};

// One row a chain. A draw is taken after every `thin` sweeps.
struct Draws {
  i32* labels;  // null to keep none
  i32* k;
  double* score;
  i64 n_draws;
  i64 thin;
};

// In the order of MOVES in sbm/_chains.py.
struct Records {
  Record paper, neighbour, bundle, merge, split;
};

DEVICE void run_sweep(Chain& chain, const Sweep& sweep, u64 key, Records& records) {
  paper_steps(chain, sweep.paper_steps, sweep.most_arcs, random_bits(key, 0), records.paper);
  neighbour_steps(chain, sweep.neighbour_steps, random_bits(key, 1), records.neighbour);
  for (i64 step = 0; step < sweep.bundle_steps && !chain.outgrown(); ++step) {
    bundle_step(chain, random_bits(random_bits(key, 2), step), records.bundle);
  }
  const i64 attempts = sweep.merge_splits + random_unit(random_bits(key, 3));
  for (i64 attempt = 0; attempt < attempts + sweep.hasty_merges && !chain.outgrown(); ++attempt) {
    const bool hasty = attempt >= attempts;
    merge_or_split(chain, hasty, random_bits(key, 4 + attempt), records.merge, records.split);
  }
}

// Takes each chain from `start` through a range of sweeps to `end`. A chain's final k comes back
// in `end_k`; if that is the workspace's capacity, the chain stopped early for want of room.
KERNEL(run_sbm_chains, Model model, Workspace space, Sweep sweep, u64 key, i64 first_chain,
       i64 n_chains, i64 first_sweep, i64 last_sweep, const i32* start, i32* end, i32* end_k,
       Draws draws, i64* records) {
  alignas(8) BLOCK_SHARED u8 chip[Warp::per_block * CHIP_BYTES_PER_WARP];
  BLOCK_SHARED Records all_records[Warp::per_block];
  const i64 n = model.n_vertices;
  // A chain that has the block to itself also has the other warps' memory.
  const i64 room = block_span(n_chains).size() == 1 ? sizeof(chip) : CHIP_BYTES_PER_WARP;
  for (i64 row : Warp::items(n_chains)) {
    Chain chain(model, space, {chip + Warp::index() * room, room, row}, start + row * n);
    const u64 chain_key = random_bits(key, first_chain + row);
    Records& done = all_records[Warp::index()];
    if (Warp::leads()) done = {};
    for (i64 index = first_sweep; index < last_sweep && !chain.outgrown(); ++index) {
      run_sweep(chain, sweep, random_bits(chain_key, index), done);
      if ((index + 1) % draws.thin) continue;
      const i64 draw = row * draws.n_draws + index / draws.thin;
      const double score = chain.score();
      if (Warp::leads()) draws.k[draw] = chain.k, draws.score[draw] = score;
      if (draws.labels) chain.write(draws.labels + draw * n);
      Warp::sync();
    }
    chain.write(end + row * n);
    if (Warp::leads()) end_k[row] = chain.k, reinterpret_cast<Records*>(records)[row] = done;
  }
}

}  // namespace sbm
