// The part of CUDA's device library that the kernels use.
#include "lanes.h"

#define threadIdx (::simulated::machine.thread)
#define blockIdx (::simulated::machine.block)
#define blockDim (::simulated::machine.block_size)
#define gridDim (::simulated::machine.grid_size)

inline void __syncthreads() { simulated::meet_block(); }
inline void __syncwarp(unsigned mask) { simulated::meet_warp(simulated::SYNC, mask); }
inline unsigned __ballot_sync(unsigned mask, bool vote) {
  return simulated::meet_warp(simulated::BALLOT, mask, vote);
}
inline unsigned __shfl_sync(unsigned mask, unsigned word, int from) {
  return simulated::meet_warp(simulated::SHUFFLE, mask, word, from & 31);
}

template <class T>
inline T atomicAdd(T* at, T x) {
  return simulated::atomically(at, [=](T old) { return old + x; });
}
template <class T>
inline T atomicOr(T* at, T x) {
  return simulated::atomically(at, [=](T old) { return old | x; });
}
template <class T>
inline T atomicMin(T* at, T x) {
  return simulated::atomically(at, [=](T old) { return x < old ? x : old; });
}
template <class T>
inline T atomicMax(T* at, T x) {
  return simulated::atomically(at, [=](T old) { return x > old ? x : old; });
}
template <class T>
inline T atomicCAS(T* at, T expected, T x) {
  return simulated::atomically(at, [=](T old) { return old == expected ? x : old; });
}

inline int __popc(unsigned word) { return __builtin_popcount(word); }
inline int __popcll(unsigned long long word) { return __builtin_popcountll(word); }
inline int __ffs(unsigned word) { return __builtin_ffs(word); }
inline int __clz(unsigned word) { return word ? __builtin_clz(word) : 32; }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __uint_as_float(unsigned word) { return __builtin_bit_cast(float, word); }
