// The entry points of CUDA's driver (cu...) and runtime (cuda...) that CuPy calls.
//
// Work is done before its call returns, so streams and events are only names. To add an entry
// point, define it here as CUDA's headers declare it.
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <utility>
#include <vector>

#include "driver.h"

// Set from Python.
extern "C" {
const Kernel* (*build_kernel)(const char* ptx, const char* name);
void (*describe_site)(const char* ptx, const char* name, int site);
void (*on_launch)(const char* name, CUmodule, u64 blocks, u64 lanes, u64 instructions,
                  u64 longest_lane);
void (*on_event)(const char* event, u64 amount);
}

struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};

namespace {

constexpr int CUDA_13 = 13000, MAJOR = 9, MINOR = 0;
// Of one multiprocessor.
constexpr int REGISTERS = 65536, LANES_AT_ONCE = 2048, BLOCKS_AT_ONCE = 32,
              SHARED_BYTES = 228 << 10;
// PTX does not say how many registers a lane will take. Our larger kernels take about this many.
constexpr int REGISTERS_OF_A_LANE = 96;

bool variable_is(const char* name, const char* value) {
  return getenv(name) && !strcmp(getenv(name), value);
}

// On the small card grids are small, so that kernels loop over their items even in a short test.
struct Card {
  const char* name;
  int multiprocessors;
  u64 bytes;
};
const Card card = variable_is("EMULATED_CARD", "H100") ? Card{"Emulated H100", 132, 80'000'000'000}
                                                       : Card{"Emulated GPU", 1, 2'000'000'000};

std::mutex one_at_a_time;
std::atomic<bool> is_busy;  // whether a card would still be at work
thread_local bool has_context;
thread_local std::string report, last_report;

// As in CUDA, most of the runtime's calls give the thread the context that the driver's need.
cudaError_t done() {
  has_context = true;
  return cudaSuccess;
}

cudaError_t wait() {
  if (is_busy.exchange(false) && on_event) on_event("wait", 0);
  return done();
}

const char* name_of(int error) {
  switch (error) {
    case cudaErrorInvalidValue:
      return "invalid value";
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorNoDevice:
      return "cudaErrorNoDevice";
    case CUDA_ERROR_INVALID_CONTEXT:
      return "this thread has no context";
    default:
      return "emulated GPU";
  }
}

const char* take_report() { return (last_report = std::exchange(report, "")).c_str(); }

}  // namespace

void note(const char* event, u64 amount) {
  is_busy = true;
  if (on_event) on_event(event, amount);
}

extern "C" void add_to_report(const char* text) { report += text; }

// Errors. CuPy's exceptions show the name and the string.

CUresult cuGetErrorName(CUresult error, const char** name) {
  return *name = name_of(error), CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult, const char** text) {
  return *text = take_report(), CUDA_SUCCESS;
}
const char* cudaGetErrorName(cudaError_t error) { return name_of(error); }
const char* cudaGetErrorString(cudaError_t) { return take_report(); }
cudaError_t cudaGetLastError() { return cudaSuccess; }

// Only NVRTC asks for these two, to share the driver's cache, and it does without.
CUresult cuInit(unsigned) { return CUDA_ERROR_NO_DEVICE; }
CUresult cuGetExportTable(const void**, const CUuuid*) { return CUDA_ERROR_NOT_FOUND; }

// The card.

CUresult cuDriverGetVersion(int* version) { return *version = CUDA_13, CUDA_SUCCESS; }
cudaError_t cudaDriverGetVersion(int* version) { return *version = CUDA_13, cudaSuccess; }
cudaError_t cudaRuntimeGetVersion(int* version) { return *version = CUDA_13, cudaSuccess; }
cudaError_t cudaGetDevice(int* device) { return *device = 0, cudaSuccess; }
cudaError_t cudaSetDevice(int device) { return device ? cudaErrorInvalidDevice : done(); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = !variable_is("CUDA_VISIBLE_DEVICES", "");
  return *count ? cudaSuccess : cudaErrorNoDevice;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = has_context ? reinterpret_cast<CUcontext>(&one_at_a_time) : nullptr;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device = 0;
  return has_context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount:
      *value = card.multiprocessors;
      break;
    case cudaDevAttrComputeCapabilityMajor:
      *value = MAJOR;
      break;
    case cudaDevAttrComputeCapabilityMinor:
      *value = MINOR;
      break;
    case cudaDevAttrWarpSize:
      *value = WARP;
      break;
    case cudaDevAttrMaxThreadsPerBlock:
      *value = MOST_LANES;
      break;
    case cudaDevAttrMaxThreadsPerMultiProcessor:
      *value = LANES_AT_ONCE;
      break;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      *value = MOST_SHARED_BYTES;
      break;
    default:
      *value = 0;  // the card lacks the feature
  }
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  strcpy(properties->name, card.name);
  properties->major = MAJOR, properties->minor = MINOR, properties->warpSize = WARP;
  properties->multiProcessorCount = card.multiprocessors, properties->totalGlobalMem = card.bytes;
  properties->maxThreadsPerBlock = MOST_LANES, properties->sharedMemPerBlock = MOST_SHARED_BYTES;
  return cudaSuccess;
}

// Kernels. One is built when it is first asked for.

CUresult cuModuleLoadData(CUmodule* module, const void* ptx) {
  if (!has_context) return CUDA_ERROR_INVALID_CONTEXT;
  *module = new CUmod_st{static_cast<const char*>(ptx)};
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  if (!has_context) return CUDA_ERROR_INVALID_CONTEXT;
  const Kernel* kernel = build_kernel(module->ptx.c_str(), name);
  if (!kernel) return CUDA_ERROR_INVALID_PTX;
  *function = new CUfunc_st{kernel, module, name, module->ptx.find(".loc\t") != std::string::npos};
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      *value = function->kernel->most_lanes;
      break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      *value = function->kernel->dynamic_shared;
      break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      *value = REGISTERS_OF_A_LANE;
      break;
    default:
      *value = 0;
  }
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int lanes,
                                                     size_t dynamic_shared_bytes) {
  const int shared_bytes = function->kernel->dynamic_shared + dynamic_shared_bytes + 1024;
  *blocks = std::min({BLOCKS_AT_ONCE, LANES_AT_ONCE / lanes, SHARED_BYTES / shared_bytes,
                      REGISTERS / REGISTERS_OF_A_LANE / lanes});
  return has_context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuLaunchKernel(CUfunction function, u32 grid_x, u32 grid_y, u32 grid_z, u32 block_x,
                        u32 block_y, u32 block_z, u32 dynamic_shared_bytes, CUstream,
                        void** arguments, void**) {
  if (!has_context) return CUDA_ERROR_INVALID_CONTEXT;
  const Kernel& kernel = *function->kernel;
  const u64 blocks = u64(grid_x) * grid_y * grid_z, lanes = u64(block_x) * block_y * block_z;
  if (!blocks || grid_x >> 31 || grid_y >> 16 || grid_z >> 16 || !lanes ||
      lanes > u64(kernel.most_lanes) || dynamic_shared_bytes > MOST_SHARED_BYTES) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  // The arguments move to the card, as a kernel may take their addresses.
  static char* const constant_bank = static_cast<char*>(allocate(32 << 10));
  std::unique_lock turn(one_at_a_time);
  std::vector<u64> addresses;
  for (int i = 0, offset = 0; i < kernel.n_parameters; ++i) {
    addresses.push_back(
        u64(memcpy(constant_bank + offset, arguments[i], kernel.parameter_sizes[i])));
    offset += (kernel.parameter_sizes[i] + 15) / 16 * 16;
  }
  const Outcome outcome = run_grid({function,
                                    {grid_x, grid_y, grid_z},
                                    {block_x, block_y, block_z},
                                    dynamic_shared_bytes,
                                    addresses.data()});
  turn.unlock();
  is_busy = true;
  const char* name = function->name.c_str();
  if (on_launch) {
    on_launch(name, function->module, blocks, lanes, outcome.instructions, outcome.longest_lane);
  }
  if (!outcome.fault) return CUDA_SUCCESS;
  report = function->name + ": " + outcome.fault;
  for (const int site : outcome.sites) {
    if (site != NO_SITE) describe_site(function->module->ptx.c_str(), name, site);
  }
  return CUDA_ERROR_LAUNCH_FAILED;
}

// Memory.

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = card.bytes - bytes_in_use(), *total = card.bytes;
  return done();
}

cudaError_t cudaMalloc(void** at, size_t size) {
  if (size > card.bytes - bytes_in_use()) return cudaErrorMemoryAllocation;
  *at = allocate(size);
  return done();
}

cudaError_t cudaFree(void* at) { return !at || release(at) ? done() : cudaErrorInvalidValue; }

cudaError_t cudaHostAlloc(void** at, size_t size, unsigned) {
  return posix_memalign(at, 512, size) ? cudaErrorMemoryAllocation : done();
}

cudaError_t cudaFreeHost(void* at) { return free(at), done(); }

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* at) {
  *attributes = {.type = cudaMemoryTypeUnregistered, .device = cudaInvalidDeviceId};
  if (is_allocated(at, 0)) {
    *attributes = {.type = cudaMemoryTypeDevice, .devicePointer = const_cast<void*>(at)};
  }
  return done();
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t) {
  const bool is_to_card = is_allocated(to, size), is_from_card = is_allocated(from, size);
  const int found = is_from_card << 1 | is_to_card;  // which is how CUDA numbers the kinds
  if (size && kind != cudaMemcpyDefault && kind != found) {
    report = "a copy runs outside the GPU's allocations, or in another direction than it says";
    return cudaErrorInvalidValue;
  }
  note(!is_to_card ? "copy to host" : is_from_card ? "copy" : "copy to card", size);
  std::lock_guard _(one_at_a_time);
  memmove(to, from, size);
  return done();
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  const cudaError_t error = cudaMemcpyAsync(to, from, size, kind, nullptr);
  return error || is_allocated(to, size) ? error : wait();
}

cudaError_t cudaMemsetAsync(void* at, int byte, size_t size, cudaStream_t) {
  if (size && !is_allocated(at, size)) return cudaErrorInvalidValue;
  note("fill", size);
  memset(at, byte, size);
  return done();
}

cudaError_t cudaMemset(void* at, int byte, size_t size) {
  return cudaMemsetAsync(at, byte, size, nullptr);
}

// Streams and events.

cudaError_t cudaDeviceSynchronize() { return wait(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return wait(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return wait(); }
cudaError_t cudaEventQuery(cudaEvent_t) { return done(); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return delete event, done(); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return *event = new CUevent_st, done();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t) {
  return event->time = std::chrono::steady_clock::now(), done();
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return *ms = std::chrono::duration<float, std::milli>(end->time - start->time).count(), done();
}

cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus* status) {
  return *status = cudaStreamCaptureStatusNone, done();
}
