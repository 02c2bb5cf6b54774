// CUDA's threads on one host thread: each lane of a block is a fiber that runs until a barrier.
//
// The order is unkind on purpose. Blocks run backwards from a random start, one warp runs as far
// ahead as it can, lanes leave barriers in a changing order, and atomics may switch lanes.
#include <algorithm>
#include <bit>
#include <cstring>

#include "driver.h"

// Saves this stack in `from` and resumes `to`. Unlike swapcontext, it makes no system call.
extern "C" __attribute__((visibility("hidden"))) void switch_stacks(void** from, void* to);
asm(R"(.text
switch_stacks:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret)");

Running running;

namespace {

constexpr int SAVED_REGISTERS = 6;

struct Lane {
  void* stack;  // null until it first waits
  u64 clock;
  u32 tid[3];
  // Where it waits, and with what.
  int site, from;
  Meeting meeting;
  u32 mask, word, result;
};

Lane lanes[MOST_LANES];
int n_lanes, ready[MOST_LANES], n_ready, n_waiting_in_block, n_finished, barrier_site;
u32 waiting_in_warp[MOST_LANES / WARP];
void* host_stack;
Outcome outcome;
u64 random_state;

u32 random_below(u32 bound) {
  random_state = random_state * 6364136223846793005ull + 1442695040888963407ull;
  return (random_state >> 32) * bound >> 32;
}

// Books what the running lane has done since it was resumed.
Lane& pause_lane() {
  Lane& lane = lanes[running.lane];
  outcome.instructions += running.clock - lane.clock;
  lane.clock = running.clock;
  return lane;
}

Lane& become_next() {
  Lane& next = lanes[running.lane = ready[--n_ready]];
  running.clock = next.clock;
  std::memcpy(running.tid, next.tid, sizeof next.tid);
  return next;
}

void fiber();

void* new_stack(int lane) {
  // Stacks that all began at one offset in a page would share a few cache sets.
  void** top = reinterpret_cast<void**>(stacks + (lane + 1) * STACK_BYTES - lane % 128 * 320) - 2;
  *top = reinterpret_cast<void*>(fiber);
  return top - SAVED_REGISTERS;
}

void run_next(void** from) {
  if (n_ready == 0) return switch_stacks(from, host_stack);
  const Lane& next = become_next();
  if (from != &next.stack) switch_stacks(from, next.stack ? next.stack : new_stack(running.lane));
}

// Readies those of `count` lanes from `first` that `mask` names in their warp, at one time.
void let_go(int first, int count, u32 mask, u64 clock) {
  const u32 span = std::bit_ceil(u32(count)), scramble = random_below(span);
  for (u32 i = 0; i < span; ++i) {
    const int lane = first + (i ^ scramble);
    if (lane < first + count && mask >> lane % WARP & 1) {
      lanes[lane].clock = clock;
      ready[n_ready++] = lane;
    }
  }
}

// Once all the lanes of `mask` wait for each other, hands each its result and lets them go.
void complete_warp(int first, Meeting meeting, u32 mask, int site) {
  Lane* warp = lanes + first;
  u32 votes = 0;
  u64 latest = 0;
  for (u32 rest = mask; rest; rest &= rest - 1) {
    const Lane& lane = warp[std::countr_zero(rest)];
    if (lane.mask != mask) return;
    if (lane.meeting != meeting) {
      fault_between("the lanes of one mask are in different warp operations", site, lane.site);
    }
    if (lane.word) votes |= rest & -rest;
    latest = std::max(latest, lane.clock);
  }
  for (u32 rest = mask; rest; rest &= rest - 1) {
    Lane& lane = warp[std::countr_zero(rest)];
    lane.result = meeting == SHUFFLE ? warp[lane.from].word : votes;
  }
  waiting_in_warp[first / WARP] &= ~mask;
  if (meeting == SYNC && launched.function->is_watched) watch_warp_barrier(first, mask);
  let_go(first, WARP, mask, latest);
}

// A lane that has finished hands its stack to one that has not begun, which saves a switch.
void fiber() {
  for (;; become_next()) {
    launched.function->kernel->run(launched.arguments);
    Lane& lane = pause_lane();
    outcome.longest_lane = std::max(outcome.longest_lane, lane.clock);
    lane.site = NO_SITE;
    ++n_finished;
    if (n_ready == 0 || lanes[ready[n_ready - 1]].stack) run_next(&lane.stack);
  }
}

void run_block() {
  for (int lane = 0; lane < n_lanes; ++lane) lanes[lane].stack = nullptr;
  const u64 shared_bytes =
      launched.function->kernel->dynamic_shared + launched.dynamic_shared_bytes;
  std::memset(shared_memory, UNSET_BYTE, shared_bytes);
  n_ready = n_waiting_in_block = n_finished = 0;
  watch_block();
  let_go(0, n_lanes, ~0u, 0);
  run_next(&host_stack);
  if (outcome.fault || n_finished == n_lanes) return;
  outcome.fault = "divergent barrier: some lanes wait for others that never come";
  outcome.sites[0] = std::ranges::max_element(lanes, lanes + n_lanes, {}, &Lane::site)->site;
}

void set_place(u32 (&place)[3], u64 index, const dim3& extent) {
  place[0] = index % extent.x;
  place[1] = index / extent.x % extent.y;
  place[2] = index / extent.x / extent.y;
}

}  // namespace

Outcome run_grid(const Grid& grid) {
  launched = grid;
  const dim3 &blocks = grid.blocks, &block = grid.lanes;
  running = {.ntid = {block.x, block.y, block.z},
             .nctaid = {blocks.x, blocks.y, blocks.z},
             .shared = shared_memory};
  outcome = {.sites = {NO_SITE, NO_SITE}};
  n_lanes = block.x * block.y * block.z;
  for (int lane = 0; lane < n_lanes; ++lane) set_place(lanes[lane].tid, lane, block);
  std::ranges::fill(waiting_in_warp, 0);
  watch_launch();
  const u64 n_blocks = u64(blocks.x) * blocks.y * blocks.z, start = random_below(n_blocks);
  for (u64 left = n_blocks; left > 0 && !outcome.fault; --left) {
    set_place(running.ctaid, (start + left) % n_blocks, blocks);
    run_block();
  }
  return outcome;
}

void fault_between(const char* what, int site, int other_site) {
  outcome.fault = what, outcome.sites[0] = site, outcome.sites[1] = other_site;
  switch_stacks(&lanes[running.lane].stack, host_stack);
  __builtin_unreachable();
}

void fault(const char* what, int site) { fault_between(what, site, NO_SITE); }

void meet_block(int site) {
  Lane& lane = pause_lane();
  if (n_waiting_in_block && site != barrier_site) {
    fault_between("divergent barrier: the lanes of a block wait at two", site, barrier_site);
  }
  lane.site = barrier_site = site;
  if (++n_waiting_in_block == n_lanes) {
    n_waiting_in_block = 0;
    watch_block_barrier();
    let_go(0, n_lanes, ~0u,
           std::ranges::max_element(lanes, lanes + n_lanes, {}, &Lane::clock)->clock);
  }
  run_next(&lane.stack);
}

u32 meet_warp(Meeting meeting, u32 mask, u32 word, int from, int site) {
  const int place = running.lane % WARP, first = running.lane - place;
  if (meeting != SHUFFLE || from == OWN_LANE) from = place;
  if (!(mask >> place & 1)) fault("a lane is not in its own mask", site);
  if (!(mask >> from & 1)) fault("a shuffle reads a lane outside its mask", site);
  if (n_lanes - first < WARP)
    mask &= (1u << (n_lanes - first)) - 1;  // the block's last, short warp
  Lane& lane = pause_lane();
  lane.site = site, lane.from = from, lane.meeting = meeting, lane.mask = mask, lane.word = word;
  const u32 waiting = waiting_in_warp[first / WARP] |= 1u << place;
  if ((waiting & mask) == mask) complete_warp(first, meeting, mask, site);
  run_next(&lane.stack);
  return lane.result;
}

void maybe_switch_lanes() {
  if (n_ready == 0 || random_below(4)) return;
  int& other = ready[random_below(n_ready)];
  ready[n_ready++] = other;
  other = running.lane;
  run_next(&pause_lane().stack);
}
