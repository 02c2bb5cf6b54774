// Finds races between lanes and reads of unset memory, whichever order the lanes ran in.
//
// -fsanitize=thread makes the compiler call a hook before each load and store. These hooks replace
// ThreadSanitizer's, which know nothing of unset memory. As in CUDA, only __syncthreads and
// __syncwarp order two accesses: a shuffle or a ballot does not.
#include "hazards.h"

#include <algorithm>
#include <unordered_map>

// The code that made the launch fail, for _build.py to look up.
const void* culprits[2];

namespace {

enum Kind { READ, WRITE, ATOMIC, VOLATILE_READ, VOLATILE_WRITE };

struct Access {
  long time;  // 0 if there was none
  unsigned lane;
  const void* code;
};

// Of each kind, the oldest access that no later one is known to follow, and the newest.
struct History {
  Access of[ATOMIC + 1][2];
};

Layout layout;
std::unordered_map<const void*, History> histories;
long now, block_began, block_met, warp_met[128][32];

bool precedes(const Access& past, unsigned lane, bool shared) {
  if (past.time < block_began) return shared || past.time == 0;
  return past.lane == lane || past.time < block_met ||
         (past.lane / 32 == lane / 32 && past.time < warp_met[lane][past.lane % 32]);
}

// Kernels may store one value to global memory from many lanes, as in raising a flag.
bool conflict(int a, int b, bool shared) { return a != b || (a == WRITE && shared); }

void report(const char* what, const void* code, const void* other = nullptr) {
  culprits[0] = code, culprits[1] = other;
  layout.fail(what);
}

// A set value may look like the filling, so this launch's own stores are trusted.
void check_is_set(const unsigned char* at, long size, bool shared, const void* code) {
  if (std::count(at, at + size, UNSET_BYTE) < size) return;
  const auto& stores = histories[at].of[WRITE];
  if (std::max(stores[0].time, stores[1].time) >= (shared ? block_began : 1)) return;
  report(shared ? "read of unset shared memory" : "read of unset global memory", code);
}

void check_order(History& history, Kind kind, bool shared, const void* code) {
  const Access access{now, *layout.lane, code};
  auto& past = history.of;
  // In global memory, volatile marks the races that are meant.
  if (kind == VOLATILE_READ && !shared) return;
  if (kind == VOLATILE_READ) kind = READ;
  if (kind == VOLATILE_WRITE) kind = shared ? WRITE : ATOMIC;
  for (int other = READ; other <= ATOMIC; ++other) {
    for (const Access& earlier : past[other]) {
      if (conflict(kind, other, shared) && !precedes(earlier, access.lane, shared)) {
        report(shared ? "race in shared memory" : "race in global memory", code, earlier.code);
      }
    }
  }
  past[kind][!precedes(past[kind][0], access.lane, shared)] = access;
}

inline void check(const void* at, long size, Kind kind, const void* code) {
  if (layout.simulator.has(at) || layout.stacks.has(at)) return;
  if (!layout.stacks.has(__builtin_frame_address(0))) return;  // the host's access, not a lane's
  const auto* bytes = static_cast<const unsigned char*>(at);
  const bool shared = layout.shared.has(at);
  if (kind != WRITE && kind != VOLATILE_WRITE) check_is_set(bytes, size, shared, code);
  for (long word = 0; word < size; word += 4)
    check_order(histories[bytes + word], kind, shared, code);
}

}  // namespace

#define CHECK(size, kind) check(at, size, kind, __builtin_return_address(0))
#define HOOKS(size)                                                         \
  void __tsan_read##size(void* at) { CHECK(size, READ); }                   \
  void __tsan_write##size(void* at) { CHECK(size, WRITE); }                 \
  void __tsan_volatile_read##size(void* at) { CHECK(size, VOLATILE_READ); } \
  void __tsan_volatile_write##size(void* at) { CHECK(size, VOLATILE_WRITE); }

extern "C" {

void watch_launch(Layout ours) {
  layout = ours, culprits[0] = culprits[1] = nullptr, histories = decltype(histories)();
}
void watch_block() { block_began = ++now; }
void watch_block_barrier() { block_met = ++now; }
void watch_atomic(const void* at, long size) { CHECK(size, ATOMIC); }

// Teams nest, so two lanes that are ordered through a third have also met each other.
void watch_warp_barrier(int first, unsigned mask) {
  ++now;
  for (unsigned a = mask; a; a &= a - 1) {
    for (unsigned b = mask; b; b &= b - 1)
      warp_met[first + __builtin_ctz(a)][__builtin_ctz(b)] = now;
  }
}

void __tsan_init() {}
void __tsan_read_range(void* at, long size) { CHECK(size, READ); }
void __tsan_write_range(void* at, long size) { CHECK(size, WRITE); }
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
}
