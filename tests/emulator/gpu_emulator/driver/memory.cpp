// The card's memory: one range of the host's addresses, of which none is handed out twice.
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "driver.h"

namespace {

constexpr u64 ADDRESSES = 1ull << 44, PAGE = 4096;
constexpr u64 MOST_FILLED = 64 << 20;  // so that a large reserve costs no memory until it is used

char* const arena = static_cast<char*>(mmap(nullptr, ADDRESSES, PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
std::mutex books;
std::map<const char*, u64>& sizes = *new std::map<const char*, u64>;  // arrays are freed at exit
u64 used, handed_out = MOST_LANES * STACK_BYTES + 4 * MOST_SHARED_BYTES;

bool is_within(const char* at, u64 size, const char* first, u64 extent) {
  return at >= first && at + size <= first + extent;
}

bool is_in_a_shared_array(const char* at, u64 size) {
  const Kernel& kernel = *launched.function->kernel;
  const auto holds = [&](Span array) {
    return is_within(at, size, shared_memory + array.first, array.size);
  };
  return std::any_of(kernel.shared, kernel.shared + kernel.n_shared, holds) ||
         holds({kernel.dynamic_shared, launched.dynamic_shared_bytes});
}

__attribute__((noinline)) void check_closely(const char* at, u32 size, Access access, int site) {
  const Kernel& kernel = *launched.function->kernel;
  if (u64(at) % size) fault("misaligned address", site);
  if (is_within(at, size, stacks, MOST_LANES * STACK_BYTES)) return;
  if (is_within(at, size, kernel.image, kernel.image_end - kernel.image)) return;
  if (is_within(at, size, shared_memory, 2 * MOST_SHARED_BYTES)) {
    if (!is_in_a_shared_array(at, size)) fault("access outside a shared array", site);
  } else if (!is_allocated(at, size)) {
    fault("access outside the GPU's allocations", site);
  }
  watch_access(at, size, access, site);
}

}  // namespace

char *const stacks = arena, *const shared_memory = stacks + MOST_LANES * STACK_BYTES;

u64 bytes_in_use() { return used; }

void* allocate(u64 size) {
  std::lock_guard _(books);
  char* at = arena + handed_out;
  handed_out += (size / PAGE + 2) * PAGE;
  used += sizes[at] = size;
  return std::memset(at, UNSET_BYTE, std::min(size + 4, MOST_FILLED));
}

bool release(void* at) {
  std::lock_guard _(books);
  const auto entry = sizes.extract(static_cast<char*>(at));
  if (!entry) return false;
  used -= entry.mapped();
  madvise(at, entry.mapped(), MADV_DONTNEED);
  return true;
}

bool is_allocated(const void* at, u64 size) {
  std::lock_guard _(books);
  auto entry = sizes.upper_bound(static_cast<const char*>(at));
  if (entry == sizes.begin()) return false;
  --entry;
  return is_within(static_cast<const char*>(at), size, entry->first, entry->second);
}

// Unless the kernel is watched, any aligned address of the card will do.
void* checked(u64 address, u32 size, Access access, int site) {
  char* at = reinterpret_cast<char*>(address);
  if (address & (size - 1) || u64(at - arena) >= ADDRESSES || launched.function->is_watched) {
    check_closely(at, size, access, site);
  }
  return at;
}

void* checked_shared(u32 offset, u32 size, Access access, int site) {
  if (offset >= launched.function->kernel->dynamic_shared + launched.dynamic_shared_bytes) {
    fault("access outside a shared array", site);
  }
  return checked(u64(shared_memory + offset), size, access, site);
}
