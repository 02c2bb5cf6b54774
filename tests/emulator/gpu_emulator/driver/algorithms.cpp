// CuPy's wrappers of CUB and Thrust. Its wheel has those as machine code, so they are done here.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <numeric>
#include <vector>

#include "driver.h"

namespace {

// CuPy's numbers, from its cupy_cub.h and type_dispatcher.cuh.
enum Operation { SUM, MIN, MAX, ARGMIN, ARGMAX, CUMSUM, CUMPROD, PROD };
using Shape = std::vector<ptrdiff_t>;

[[noreturn]] void lack(const char* what, int number) {
  fprintf(stderr, "the emulator lacks CUB and Thrust for CuPy's %s %d\n", what, number);
  abort();  // CuPy expects no error from these calls
}

// Calls `work` with `values` as a pointer to its type.
void with_type(int type, void* values, auto work) {
  switch (type) {
    case 0:
      return work(static_cast<s8*>(values));
    case 1:
      return work(static_cast<u8*>(values));
    case 2:
      return work(static_cast<s16*>(values));
    case 3:
      return work(static_cast<u16*>(values));
    case 4:
      return work(static_cast<s32*>(values));
    case 5:
      return work(static_cast<u32*>(values));
    case 6:
      return work(static_cast<s64*>(values));
    case 7:
      return work(static_cast<u64*>(values));
    case 9:
      return work(static_cast<f32*>(values));
    case 10:
      return work(static_cast<f64*>(values));
    case 13:
      return work(static_cast<bool*>(values));
    default:
      lack("type", type);
  }
}

template <class T>
T combined(int operation, T a, T b) {
  if (operation == SUM || operation == CUMSUM) return a + b;
  if (operation == PROD || operation == CUMPROD) return a * b;
  return a != a ? a : b != b ? b : operation == MIN ? std::min(a, b) : std::max(a, b);
}

// As a tree, since on a card a sum of floats does not round as a loop's would.
template <class T>
T reduced(int operation, const T* values, int n) {
  if (n < 2) return n ? *values : T(operation == PROD);
  return combined(operation, reduced(operation, values, n / 2),
                  reduced(operation, values + n / 2, n - n / 2));
}

// Returns the stable order of `n` values, NaN last, with ties as in `order`.
void sort_order(int type, void* values, size_t* order, size_t n, bool is_descending = false) {
  std::vector<long double> keys;  // which holds any 64-bit number exactly
  with_type(type, values, [&](auto* typed) { keys.assign(typed, typed + n); });
  std::stable_sort(order, order + n, [&](size_t i, size_t j) {
    const long double a = keys[i], b = keys[j];
    return (is_descending ? a > b : a < b) || (a == a && b != b);
  });
}

}  // namespace

constexpr size_t WORKSPACE = 256;
size_t cub_device_reduce_get_workspace_size(void*, void*, int, cudaStream_t, int, int) {
  return WORKSPACE;
}
size_t cub_device_segmented_reduce_get_workspace_size(void*, void*, int, int, cudaStream_t, int,
                                                      int) {
  return WORKSPACE;
}
size_t cub_device_scan_get_workspace_size(void*, void*, int, cudaStream_t, int, int) {
  return WORKSPACE;
}
size_t cub_device_histogram_even_get_workspace_size(void*, void*, int, int, int, size_t,
                                                    cudaStream_t, int) {
  return WORKSPACE;
}
size_t cub_device_histogram_range_get_workspace_size(void*, void*, int, void*, size_t, cudaStream_t,
                                                     int type) {
  lack("histogram of type", type);
}

void cub_device_segmented_reduce(void*, size_t&, void* in, void* out, int n_rows, int width,
                                 cudaStream_t, int operation, int type) {
  note("reduction", u64(n_rows) * width);
  with_type(type, in, [&]<class T>(T* values) {
    for (int row = 0; row < n_rows; ++row, values += width) {
      static_cast<T*>(out)[row] = reduced(operation, values, width);
    }
  });
}

void cub_device_reduce(void*, size_t& size, void* in, void* out, int n, cudaStream_t, int operation,
                       int type) {
  if (operation != ARGMIN && operation != ARGMAX) {
    return cub_device_segmented_reduce(nullptr, size, in, out, 1, n, nullptr, operation, type);
  }
  note("reduction", n);
  with_type(type, in, [&]<class T>(T* values) {
    const T best = reduced(operation == ARGMIN ? MIN : MAX, values, n);
    const T* first = std::find_if(values, values + n, [&](T x) { return x == best || x != x; });
    *static_cast<std::pair<int, T>*>(out) = {first - values, best};
  });
}

void cub_device_scan(void*, size_t&, void* in, void* out, int n, cudaStream_t, int operation,
                     int type) {
  note("scan", n);
  with_type(type, in, [&]<class T>(T* values) {
    std::partial_sum(values, values + n, static_cast<T*>(out),
                     [&](T a, T b) { return combined(operation, a, b); });
  });
}

void cub_device_histogram_even(void*, size_t&, void* in, void* out, int n_edges, int low, int high,
                               size_t n, cudaStream_t, int type) {
  note("histogram", n);
  s64* counts = static_cast<s64*>(out);
  std::fill_n(counts, n_edges - 1, 0);
  with_type(type, in, [&](auto* values) {
    std::for_each_n(values, n, [&](s64 x) {
      if (low <= x && x < high) ++counts[(x - low) * (n_edges - 1) / (high - low)];
    });
  });
}

// Sorts each row, and puts where its values came from in `order`.
void thrust_argsort(int type, size_t* order, void* data, void*, const Shape& shape, intptr_t, void*,
                    bool is_descending) {
  const size_t n = std::reduce(shape.begin(), shape.end(), size_t(1), std::multiplies());
  const size_t width = shape.back();
  note("sort", n);
  with_type(type, data, [&]<class T>(T* values) {
    for (T* row = values; row < values + n; row += width, order += width) {
      std::iota(order, order + width, 0);
      sort_order(type, row, order, width, is_descending);
      const std::vector<T> before(row, row + width);
      std::transform(order, order + width, row, [&](size_t i) { return before[i]; });
    }
  });
}

void thrust_sort(int type, void* data, size_t*, const Shape& shape, intptr_t, void*,
                 bool is_descending) {
  std::vector<size_t> order(std::reduce(shape.begin(), shape.end(), size_t(1), std::multiplies()));
  thrust_argsort(type, order.data(), data, nullptr, shape, 0, nullptr, is_descending);
}

void thrust_lexsort(int type, size_t* order, void* keys, size_t n_keys, size_t n, intptr_t, void*) {
  note("sort", n_keys * n);
  std::iota(order, order + n, 0);
  with_type(type, keys, [&](auto* rows) {
    for (size_t key = 0; key < n_keys; ++key) sort_order(type, rows + key * n, order, n);
  });
}

// As the oldest CuPy declares them.
void thrust_argsort(int type, size_t* order, void* data, void*, const Shape& shape, intptr_t,
                    void*) {
  thrust_argsort(type, order, data, nullptr, shape, 0, nullptr, false);
}
void thrust_sort(int type, void* data, size_t*, const Shape& shape, intptr_t, void*) {
  thrust_sort(type, data, nullptr, shape, 0, nullptr, false);
}
