// Finds races between lanes and reads of unset memory, whichever order the lanes ran in.
//
// As in CUDA, only __syncthreads and __syncwarp order two accesses: a shuffle or a ballot does not.
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "driver.h"

namespace {

struct Visit {
  u64 time;  // 0 if there was none
  u32 lane;
  int site;
};

// Of each kind of access, the oldest that no later one is known to follow, and the newest.
struct History {
  Visit of[ATOMIC + 1][2];
};

std::unordered_map<const char*, History> histories;
u64 now, block_began, block_met, warp_met[MOST_LANES][WARP];

bool precedes(const Visit& past, bool is_shared) {
  if (past.time < block_began) return is_shared || past.time == 0;
  const u32 lane = running.lane;
  return past.lane == lane || past.time < block_met ||
         (past.lane / WARP == lane / WARP && past.time < warp_met[lane][past.lane % WARP]);
}

// Kernels may store one value to global memory from many lanes, as in raising a flag.
bool conflict(int a, int b, bool is_shared) { return a != b || (a == WRITE && is_shared); }

// A set value may look like the filling, so whole words are judged and this launch's stores
// trusted.
void check_is_set(const char* at, u32 size, bool is_shared, int site) {
  const char* word = at - u64(at) % 4;
  if (std::any_of(word, word + std::max(size, 4u), [](u8 x) { return x != UNSET_BYTE; })) return;
  const auto& stores = histories[at].of[WRITE];
  if (std::max(stores[0].time, stores[1].time) >= (is_shared ? block_began : 1)) return;
  fault(is_shared ? "read of unset shared memory" : "read of unset global memory", site);
}

void check_order(History& history, Access access, bool is_shared, int site) {
  // In global memory, volatile marks the races that are meant.
  if (access == VOLATILE_READ && !is_shared) return;
  if (access == VOLATILE_READ) access = READ;
  if (access == VOLATILE_WRITE) access = is_shared ? WRITE : ATOMIC;
  auto& past = history.of;
  for (int other = READ; other <= ATOMIC; ++other) {
    for (const Visit& earlier : past[other]) {
      if (conflict(access, other, is_shared) && !precedes(earlier, is_shared)) {
        const char* what = is_shared ? "race in shared memory" : "race in global memory";
        fault_between(what, site, earlier.site);
      }
    }
  }
  past[access][!precedes(past[access][0], is_shared)] = {now, running.lane, site};
}

}  // namespace

void watch_launch() {
  if (!histories.empty()) histories = decltype(histories)();
}
void watch_block() { block_began = ++now; }
void watch_block_barrier() { block_met = ++now; }

// Teams nest, so two lanes that are ordered through a third have also met each other.
void watch_warp_barrier(int first_lane, u32 mask) {
  ++now;
  for (u32 a = mask; a; a &= a - 1) {
    for (u32 b = mask; b; b &= b - 1) {
      warp_met[first_lane + std::countr_zero(a)][std::countr_zero(b)] = now;
    }
  }
}

void watch_access(const char* at, u32 size, Access access, int site) {
  const bool is_shared = at < shared_memory + 2 * MOST_SHARED_BYTES;
  if (access != WRITE && access != VOLATILE_WRITE) check_is_set(at, size, is_shared, site);
  for (u32 word = 0; word < size; word += 4) {
    check_order(histories[at + word], access, is_shared, site);
  }
}
