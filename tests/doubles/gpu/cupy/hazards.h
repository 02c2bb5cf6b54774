// What the lanes tell hazards.cpp, in a build with -fsanitize=thread.
#pragma once

constexpr unsigned char UNSET_BYTE = 0x5a;  // as in _array.py

struct Region {
  const void *first, *last;

  bool has(const void* at) const { return first <= at && at < last; }
};

struct Layout {
  Region shared, stacks, simulator;
  const unsigned* lane;
  void (*fail)(const char*);  // ends the launch
};

extern "C" {
void watch_launch(Layout layout);
void watch_block();
void watch_block_barrier();
void watch_warp_barrier(int first, unsigned mask);
void watch_atomic(const void* at, long size);
}

#ifdef __SANITIZE_THREAD__
#define WATCH(event, ...) watch_##event(__VA_ARGS__)
#else
#define WATCH(...) void()
#endif
