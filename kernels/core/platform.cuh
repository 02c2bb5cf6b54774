// What differs between a GPU and the host.
//
// A launch is a grid of blocks. A GPU block has BLOCK_LANES lanes, which split into teams.
// A host block has one lane, and one thread runs it from start to end.
// Stages run a grid several times over: a launch each on a GPU, and all in one on the host.
#pragma once

using u8 = unsigned char;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;

// A host core's cache holds about this many rows of a graph, or this many vertices' labels.
enum : int { CACHED_ROWS = 2000, CACHED_LABELS = 100000 };

#ifdef __CUDACC__

#define DEVICE __device__ __forceinline__
// OUTLINED and ROLLED keep a large kernel from taking twice as long to compile.
#define OUTLINED __device__ __attribute__((noinline))
#define HOT DEVICE
#define ROLLED _Pragma("unroll 1")
#define BLOCK_SHARED __shared__
#define KERNEL(name, ...)                                   \
  DEVICE void name##_block(__VA_ARGS__);                    \
  extern "C" __global__ void __launch_bounds__(BLOCK_LANES) \
      name(decltype(words_for(name##_block)) words) {       \
    words.call(name##_block);                               \
  }                                                         \
  DEVICE void name##_block(__VA_ARGS__)

constexpr int BLOCK_LANES = LANES_IN_A_BLOCK;  // from backend/_sources.py
constexpr int WARP_LANES = 32;
// Whether `prefetch` does anything. A GPU hides the wait for memory behind other lanes.
constexpr bool PREFETCHES = false;

// A kernel's arguments as one struct, since CuPy takes a microsecond to pass each.
template <class First, class... Rest>
struct Words {
  First first;
  Words<Rest...> rest;

  template <class Kernel, class... Earlier>
  DEVICE void call(Kernel& kernel, const Earlier&... earlier) const {
    rest.call(kernel, earlier..., first);
  }
};

template <class Last>
struct Words<Last> {
  Last last;

  template <class Kernel, class... Earlier>
  DEVICE void call(Kernel& kernel, const Earlier&... earlier) const {
    kernel(earlier..., last);
  }
};

template <class... Parameters>
__device__ Words<Parameters...> words_for(void (*)(Parameters...));

DEVICE i64 stage_index() { return 0; }
DEVICE i64 block_index() { return blockIdx.x; }
DEVICE i64 block_count() { return gridDim.x; }
DEVICE int block_lane() { return threadIdx.x; }
DEVICE void sync_block() { __syncthreads(); }
DEVICE void sync_lanes(u32 mask) { __syncwarp(mask); }
DEVICE u32 ballot_lanes(u32 mask, bool vote) { return __ballot_sync(mask, vote); }
DEVICE u32 shuffle_lanes(u32 mask, u32 word, int from) { return __shfl_sync(mask, word, from); }

// Atomics return the value that they replaced.
DEVICE i32 atomic_add(i32* at, i32 x) { return atomicAdd(at, x); }
DEVICE i64 atomic_add(i64* at, i64 x) { return atomicAdd(reinterpret_cast<u64*>(at), u64(x)); }
DEVICE u64 atomic_add(u64* at, u64 x) { return atomicAdd(at, x); }
DEVICE i32 atomic_swap_if(i32* at, i32 expected, i32 x) { return atomicCAS(at, expected, x); }
DEVICE u64 atomic_swap_if(u64* at, u64 expected, u64 x) { return atomicCAS(at, expected, x); }
template <class T>
DEVICE T atomic_min(T* at, T x) {
  return atomicMin(at, x);
}
template <class T>
DEVICE T atomic_max(T* at, T x) {
  return atomicMax(at, x);
}
// For a value that other lanes may be writing.
template <class T>
DEVICE T atomic_load(const T* at) {
  return *static_cast<const volatile T*>(at);
}
DEVICE void atomic_store(i32* at, i32 x) { *static_cast<volatile i32*>(at) = x; }

DEVICE int count_bits(u32 word) { return __popc(word); }
DEVICE int lowest_bit(u32 word) { return __ffs(word) - 1; }
DEVICE int leading_zeros(u32 word) { return __clz(word); }
DEVICE u32 float_bits(float x) { return __float_as_uint(x); }
DEVICE float bits_float(u32 bits) { return __uint_as_float(bits); }
DEVICE void prefetch(const void*) {}
DEVICE void prefetch_to_write(const void*) {}

// Not defined, as no block is a lone lane here.
template <class T>
__device__ T* lane_memory(i64 count);
__device__ i64 lone_lane_count();

#else

#include <math.h>
#include <string.h>

#include <tuple>
#include <vector>

#define DEVICE inline __attribute__((always_inline))
#define OUTLINED inline __attribute__((noinline))
// A hot loop that is compiled apart has all of a core's registers.
#define HOT inline __attribute__((noinline, flatten))
#define ROLLED
#define BLOCK_SHARED
#define EXPORT extern "C" __attribute__((visibility("default")))
#define KERNEL(name, ...)                                                       \
  static void name##_block(__VA_ARGS__) __attribute__((flatten));               \
  EXPORT void name(const char* words) { host::run_block(name##_block, words); } \
  static void name##_block(__VA_ARGS__)

constexpr int BLOCK_LANES = 1;
constexpr int WARP_LANES = 1;
constexpr bool PREFETCHES = true;

template <class T>
DEVICE T atomic_add(T* at, T x) {
  return __atomic_fetch_add(at, x, __ATOMIC_RELAXED);
}
template <class T>
DEVICE T atomic_load(const T* at) {
  return __atomic_load_n(at, __ATOMIC_RELAXED);
}
template <class T>
DEVICE void atomic_store(T* at, T x) {
  __atomic_store_n(at, x, __ATOMIC_RELAXED);
}
template <class T>
DEVICE T atomic_swap_if(T* at, T expected, T x) {
  __atomic_compare_exchange_n(at, &expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
template <class T>
DEVICE T atomic_min(T* at, T x) {
  T old = atomic_load(at);
  while (x < old && atomic_swap_if(at, old, x) != old) old = atomic_load(at);
  return old;
}
template <class T>
DEVICE T atomic_max(T* at, T x) {
  T old = atomic_load(at);
  while (x > old && atomic_swap_if(at, old, x) != old) old = atomic_load(at);
  return old;
}

namespace host {

// Set by host.cpp.
inline thread_local i64 running_stage, running_block, running_blocks, running_threads;

template <class T>
T take(const char*& words) {
  static_assert(sizeof(T) % 8 == 0, "pass pointers, i64, u64, double or structs of those");
  T value;
  memcpy(&value, words, sizeof(T));
  words += sizeof(T);
  return value;
}

template <class... Parameters>
void run_block(void (*kernel)(Parameters...), const char* words) {
  std::apply(kernel, std::tuple<Parameters...>{take<Parameters>(words)...});
}

}  // namespace host

// Working memory that a lone lane keeps from launch to launch, one for each type. It starts zeroed.
template <class T>
OUTLINED T* lane_memory(i64 count) {
  static thread_local std::vector<T> memory;
  if (i64(memory.size()) < count) memory.resize(count);
  return memory.data();
}

DEVICE i64 lone_lane_count() { return host::running_threads; }
DEVICE i64 stage_index() { return host::running_stage; }
DEVICE i64 block_index() { return host::running_block; }
DEVICE i64 block_count() { return host::running_blocks; }
DEVICE int block_lane() { return 0; }
DEVICE void sync_block() {}
DEVICE void sync_lanes(u32) {}
DEVICE u32 ballot_lanes(u32, bool vote) { return vote; }
DEVICE u32 shuffle_lanes(u32, u32 word, int) { return word; }

DEVICE int count_bits(u32 word) { return __builtin_popcount(word); }
DEVICE int lowest_bit(u32 word) { return __builtin_ctz(word); }
DEVICE int leading_zeros(u32 word) { return __builtin_clz(word); }
DEVICE u32 float_bits(float x) { return __builtin_bit_cast(u32, x); }
DEVICE float bits_float(u32 bits) { return __builtin_bit_cast(float, bits); }
// Without the `asm`, g++ finds that a lambda which only prefetches has no effect, and drops it.
DEVICE void prefetch(const void* at) {
  __builtin_prefetch(at);
  asm volatile("");
}
// Takes the line from other cores' caches. Compilers leave x86's instruction out unless told.
DEVICE void prefetch_to_write(const void* at) {
#ifdef __x86_64__
  asm volatile("prefetchw (%0)" : : "r"(at));
#else
  __builtin_prefetch(at, 1);
  asm volatile("");
#endif
}

#endif
