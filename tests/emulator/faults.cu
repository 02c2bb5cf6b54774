// Planted faults for the emulated GPU to find. Each kernel is sound when `fault` is 0.
#define KERNEL(name, ...) extern "C" __global__ void name(__VA_ARGS__)

// `out` holds one number for each of a block's lanes.
constexpr int LANES = 128;

KERNEL(pass_along, int* out, long long fault) {
  __shared__ int cells[LANES];
  cells[threadIdx.x] = 1;
  if (fault == 0) __syncthreads();
  if (fault == 1) __syncwarp(~0u);
  out[threadIdx.x] = cells[(threadIdx.x + 1) % LANES];
}

KERNEL(diverge, int* out, long long fault) {
  if (fault == 1 && threadIdx.x > 0) __syncthreads();
  if (fault == 2 && threadIdx.x % 2) __syncwarp(~0u);
  if (fault == 3) threadIdx.x % 2 ? __syncwarp(~0u) : void(__ballot_sync(~0u, true));
  if (fault == 4) __shfl_sync(1u << threadIdx.x % 32, 0, 0);
}

template <class T>
__device__ T* shared_cells() {
  __shared__ T cells[LANES];
  return cells;
}

KERNEL(overstep, int* out, long long fault) {
  const int lane = threadIdx.x;
  int* volatile cells = shared_cells<int>();  // volatile hides its length from the compiler
  out[lane + (fault == 1)] = 0;
  cells[lane + (fault == 2)] = 0;
  __syncthreads();
  if (lane == 0) *reinterpret_cast<long long*>(out + (fault == 3)) = 0;
}

// None of these races changes the answer, so that only a check of the accesses can tell.
KERNEL(race, int* out, long long fault) {
  __shared__ int cells[LANES];
  const int lane = threadIdx.x, place = lane % 32;
  cells[lane] = out[lane] = 0;
  __syncthreads();

  cells[lane] = 0;
  if (fault == 1) __shfl_sync(~0u, 0, 0);
  if (fault == 2) __syncwarp(0xffu << place / 8 * 8);
  if (fault != 1 && fault != 2) __syncwarp(~0u);
  int sum = cells[lane ^ (fault == 3 ? 32 : 8)];
  if (fault != 4) __syncwarp(~0u);
  cells[lane] = sum;
  __syncthreads();

  if (lane == 0 || fault == 5) cells[0] = 0;
  __syncthreads();
  atomicAdd(cells, 0);
  if (fault != 6) __syncthreads();
  sum += cells[0] + out[lane ^ 1];
  if (fault != 7) __syncthreads();
  out[lane] = sum;
}

KERNEL(race_between_blocks, int* out, long long fault) {
  if (threadIdx.x == 0) out[blockIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 0) out[2 + blockIdx.x] = out[blockIdx.x ^ fault];
}

KERNEL(walk_alone, int* out, long long steps) {
#pragma unroll 1
  for (int step = 0; threadIdx.x == 0 && step < steps; ++step) atomicAdd(out, 1);
  __syncthreads();
#pragma unroll 1
  for (int step = 0; threadIdx.x == 1 && step < steps; ++step) atomicAdd(out, 1);
}

KERNEL(take_a_nap, int* out, long long) { asm volatile("nanosleep.u32 1;"); }

// `out` comes from `empty`.
KERNEL(read_unset, int* out, long long fault) {
  __shared__ unsigned char bytes[LANES];
  const int lane = threadIdx.x;
  if (fault != 1) bytes[lane] = lane;
  if (fault != 2) out[lane] = 0;
  __syncthreads();
  atomicAdd(out + lane, int(bytes[lane]));
}
