// The chains of an undirected graph. Each model has a file, so that a GPU compiles only the one in
// use.
#include "sbm/sweeps.cuh"

namespace sbm {

KERNEL(run_undirected_chains, Model model, Workspace space, Sweep sweep, Chains chains,
       Stints stints, Draws draws, u64 key) {
  run_chain<1>(model, space, sweep, chains, stints, draws, key);
}

}  // namespace sbm
