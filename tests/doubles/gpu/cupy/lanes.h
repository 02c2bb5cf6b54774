// CUDA's threads on one host thread: each lane of a block is a fiber that runs until a barrier.
//
// The order is unkind on purpose. Blocks run backwards from a random start, one warp runs as far
// ahead as it can, lanes leave barriers in a changing order, and atomics may switch lanes.
#include <math.h>
#include <string.h>
#include <ucontext.h>

#include <tuple>

#include "hazards.h"

#define __CUDACC__
#define __global__
#define __device__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __shared__ static

// Shared variables are the library's only uninitialised data, so they lie between these two.
extern "C" __attribute__((visibility("hidden"))) char __bss_start[], _end[];

namespace simulated {

constexpr int MOST_LANES = 128, WARP = 32, STACK_BYTES = 1 << 18;

enum Barrier { SYNC, BALLOT, SHUFFLE };

struct Index {
  unsigned x;
};

struct Lane {
  void* resume[5];
  Barrier barrier;
  unsigned mask, word, from, result;
};

struct Machine {
  Index thread, block, block_size, grid_size;
  Lane lanes[MOST_LANES];
  unsigned waiting_in_warp[MOST_LANES / WARP];
  int ready[MOST_LANES], n_ready, n_waiting_in_block, n_finished;
  void* host[5];
  void (*body)(const void*);
  const void* arguments;
  const char* fault;
  unsigned long long random_state;
  char* stacks;
  bool has_fibers;
};

__attribute__((section(".data"))) static Machine machine;

inline unsigned random_below(unsigned bound) {
  machine.random_state = machine.random_state * 6364136223846793005ull + 1442695040888963407ull;
  return (machine.random_state >> 32) * bound >> 32;
}

// Unlike swapcontext, this pair makes no system call.
__attribute__((noipa, no_sanitize_address)) static void jump(void** to) {
  __builtin_longjmp(to, 1);
}
__attribute__((noinline)) static void save_and_jump(void** from, void** to) {
  if (!__builtin_setjmp(from)) jump(to);
}

static void fail(const char* fault) {
  machine.fault = fault;
  jump(machine.host);
}

inline Lane& self() { return machine.lanes[machine.thread.x]; }

static void run_next(void** from) {
  if (machine.n_ready == 0) return save_and_jump(from, machine.host);
  machine.thread.x = machine.ready[--machine.n_ready];
  if (self().resume != from) save_and_jump(from, self().resume);
}

// Readies those of `count` lanes from `first` that `mask` names in their warp.
static void release(int first, int count, unsigned mask) {
  const unsigned scramble = random_below(count);
  for (int i = 0; i < count; ++i) {
    const int lane = first + (i ^ scramble);
    if (mask >> lane % WARP & 1) machine.ready[machine.n_ready++] = lane;
  }
}

static void meet_block() {
  if (++machine.n_waiting_in_block == int(machine.block_size.x)) {
    machine.n_waiting_in_block = 0;
    WATCH(block_barrier);
    release(0, machine.block_size.x, ~0u);
  }
  run_next(self().resume);
}

// Once all the lanes of `mask` wait for each other, hands each its result and lets them go.
static void complete_warp(int first, Barrier barrier, unsigned mask) {
  Lane* warp = machine.lanes + first;
  unsigned votes = 0;
  for (unsigned rest = mask; rest; rest &= rest - 1) {
    const Lane& lane = warp[__builtin_ctz(rest)];
    if (lane.mask != mask) return;
    if (lane.barrier != barrier) fail("the lanes of one mask are in different warp operations");
    if (lane.word) votes |= rest & -rest;
  }
  for (unsigned rest = mask; rest; rest &= rest - 1) {
    Lane& lane = warp[__builtin_ctz(rest)];
    lane.result = barrier == SHUFFLE ? warp[lane.from].word : votes;
  }
  machine.waiting_in_warp[first / WARP] &= ~mask;
  if (barrier == SYNC) WATCH(warp_barrier, first, mask);
  release(first, WARP, mask);
}

static unsigned meet_warp(Barrier barrier, unsigned mask, unsigned word = 0, unsigned from = 0) {
  const int place = machine.thread.x % WARP, first = machine.thread.x - place;
  if (!(mask >> place & 1)) fail("a lane is not in its own mask");
  if (barrier == SHUFFLE && !(mask >> from & 1)) fail("a shuffle reads a lane outside its mask");
  Lane& lane = self();
  lane.barrier = barrier, lane.mask = mask, lane.word = word, lane.from = from;
  const unsigned waiting = machine.waiting_in_warp[first / WARP] |= 1u << place;
  if ((waiting & mask) == mask) complete_warp(first, barrier, mask);
  run_next(lane.resume);
  return lane.result;
}

static void maybe_switch() {
  if (machine.n_ready == 0 || random_below(4)) return;
  int& other = machine.ready[random_below(machine.n_ready)];
  machine.ready[machine.n_ready++] = other;
  other = machine.thread.x;
  run_next(self().resume);
}

template <class T, class Update>
__attribute__((no_sanitize_thread)) T replace(T* at, Update update) {
  const T old = *at;
  *at = update(old);
  return old;
}

template <class T, class Update>
__attribute__((always_inline)) inline T atomically(T* at, Update update) {
  maybe_switch();
  WATCH(atomic, at, sizeof(T));
  return replace(at, update);
}

static void fiber() {
  save_and_jump(self().resume, machine.host);
  for (;;) {
    machine.body(machine.arguments);
    ++machine.n_finished;
    run_next(self().resume);
  }
}

static void start_fibers() {
  if (!machine.stacks) machine.stacks = new char[MOST_LANES * STACK_BYTES];
  for (machine.thread.x = 0; machine.thread.x < MOST_LANES; ++machine.thread.x) {
    ucontext_t context;
    getcontext(&context);
    context.uc_stack.ss_sp = machine.stacks + machine.thread.x * STACK_BYTES;
    // Stacks that all began at one offset in a page would share a few cache sets.
    context.uc_stack.ss_size = STACK_BYTES - machine.thread.x * 320;
    makecontext(&context, fiber, 0);
    if (!__builtin_setjmp(machine.host)) setcontext(&context);
  }
  machine.n_ready = machine.n_waiting_in_block = 0;
  memset(machine.waiting_in_warp, 0, sizeof machine.waiting_in_warp);
}

static const char* run_grid() {
  if (!machine.has_fibers) start_fibers();
  machine.fault = nullptr;
  WATCH(launch, {{__bss_start, _end},
                 {machine.stacks, machine.stacks + MOST_LANES * STACK_BYTES},
                 {&machine, &machine + 1},
                 &machine.thread.x,
                 fail});
  const unsigned blocks = machine.grid_size.x, start = random_below(blocks);
  for (unsigned left = blocks; left > 0 && !machine.fault; --left) {
    machine.block.x = (start + left) % blocks;
    machine.n_finished = 0;
#ifndef __SANITIZE_ADDRESS__  // which puts guard zones between the shared variables
    memset(__bss_start, UNSET_BYTE, _end - __bss_start);
#endif
    WATCH(block);
    release(0, machine.block_size.x, ~0u);
    run_next(machine.host);
    if (!machine.fault && machine.n_finished < int(machine.block_size.x)) {
      machine.fault = "divergent barrier: some lanes wait for others that never come";
    }
  }
  machine.has_fibers = !machine.fault;
  return machine.fault;
}

// Returns what went wrong, or null.
template <class... Parameters>
const char* launch(void (*kernel)(Parameters...), unsigned blocks, unsigned lanes,
                   const char* bytes, const int* sizes, int n_arguments) {
  if (n_arguments != sizeof...(Parameters)) return "wrong number of arguments";
  if (((*sizes++ != sizeof(Parameters)) || ...)) return "an argument has the wrong size";
  if (lanes > MOST_LANES || lanes & (lanes - 1)) return "this block size is not simulated";
  std::tuple<Parameters...> arguments;
  const auto read = [&](auto& to) { memcpy(&to, bytes, sizeof to), bytes += sizeof to; };
  std::apply([&](auto&... each) { (read(each), ...); }, arguments);
  const auto body = [&] { std::apply(kernel, arguments); };
  machine.body = [](const void* call) { (*static_cast<decltype(body)*>(call))(); };
  machine.arguments = &body;
  machine.grid_size.x = blocks, machine.block_size.x = lanes;
  return run_grid();
}

}  // namespace simulated

#define LAUNCHER(kernel)                                                                 \
  extern "C" __attribute__((visibility("default"))) const char* launch_##kernel(         \
      unsigned blocks, unsigned width, const char* bytes, const int* sizes, int count) { \
    return ::simulated::launch(kernel, blocks, width, bytes, sizes, count);              \
  }
