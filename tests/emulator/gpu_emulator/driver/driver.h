// What the driver's files share.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <mutex>
#include <string>

#include "kernel.h"

constexpr int WARP = 32, MOST_LANES = 1024;
constexpr u64 MOST_SHARED_BYTES = 48 << 10, STACK_BYTES = 128 << 10;
constexpr u8 UNSET_BYTE = 0x5a;  // what new memory is filled with

struct CUmod_st {
  std::string ptx;
};

struct CUfunc_st {
  const Kernel* kernel;
  CUmodule module;
  std::string name;
  bool is_watched;  // by sanitizers.cpp, as every kernel is that was compiled with its lines
};

// lanes.cpp
struct Grid {
  const CUfunc_st* function;
  dim3 blocks, lanes;
  u64 dynamic_shared_bytes;
  const u64* arguments;
};

struct Outcome {
  u64 instructions, longest_lane;
  const char* fault;
  int sites[2];
};

Outcome run_grid(const Grid& grid);
[[noreturn]] void fault_between(const char* what, int site, int other_site);
inline Grid launched;

// memory.cpp
extern char *const stacks, *const shared_memory;
u64 bytes_in_use();
void* allocate(u64 size);
bool release(void* at);
bool is_allocated(const void* at, u64 size);

// sanitizers.cpp
void watch_launch();
void watch_block();
void watch_block_barrier();
void watch_warp_barrier(int first_lane, u32 mask);
void watch_access(const char* at, u32 size, Access access, int site);

// api.cpp
void note(const char* event, u64 amount);
