// What a translated kernel and the driver know of each other, and the helpers of instructions.py.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef unsigned __int128 u128;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef long long s64;
typedef __int128 s128;
typedef float f32;
typedef double f64;

typedef struct {
  u64 first, size;
} Span;

typedef struct {
  void (*run)(const u64* arguments);  // one lane, given the address of each argument
  int most_lanes;
  const char *image, *image_end;  // its library, in which its constants lie
  const int* parameter_sizes;
  int n_parameters;
  const Span* shared;  // its shared arrays, by offset
  int n_shared;
  u64 dynamic_shared;  // the offset of the array that a launch sizes
} Kernel;

// The lane that is running, with PTX's names for its place.
typedef struct {
  u32 tid[3], ntid[3], ctaid[3], nctaid[3], lane;
  u64 clock;  // in instructions
  char* shared;
} Running;

typedef enum { READ, WRITE, ATOMIC, VOLATILE_READ, VOLATILE_WRITE } Access;
typedef enum { SYNC, BALLOT, SHUFFLE } Meeting;
enum { NO_SITE = -1, OWN_LANE = -1 };

#ifdef __cplusplus
extern "C" {
#endif
// A site is the number of an instruction in its kernel.
extern Running running;
__attribute__((noreturn)) void fault(const char* what, int site);
void* checked(u64 address, u32 size, Access access, int site);
void* checked_shared(u32 offset, u32 size, Access access, int site);
void meet_block(int site);
u32 meet_warp(Meeting meeting, u32 mask, u32 word, int from, int site);
void maybe_switch_lanes(void);
#ifdef __cplusplus
}
#else

typedef _Bool pred;
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char _end[] __attribute__((visibility("hidden")));

enum { TO_NEAREST = 0, DOWN = 0x400, UP = 0x800, TO_ZERO = 0xc00 };
int fesetround(int);

#define SAME_BITS(From, To, x) \
  ((union {                    \
     From from;                \
     To to;                    \
   }){x}                       \
       .to)
#define as_f32(x) SAME_BITS(u32, f32, x)
#define as_f64(x) SAME_BITS(u64, f64, x)
#define bits_of_f32(x) SAME_BITS(f32, u32, x)
#define bits_of_f64(x) SAME_BITS(f64, u64, x)

// A subnormal number becomes zero.
static inline f32 flushed(f32 x) { return __builtin_fabsf(x) < __FLT_MIN__ ? x * 0 : x; }

static inline u64 converted_nan(int bits, int from_bits) {
  return bits == 64 || from_bits == 64 ? 1ull << (bits - 1) : 0;
}

static inline s64 saturated_s(f64 x, int bits, int from_bits) {
  const s64 most = ~0ull >> (65 - bits);
  return x != x ? converted_nan(bits, from_bits) : x >= most ? most : x <= ~most ? ~most : (s64)x;
}

static inline u64 saturated_u(f64 x, int bits, int from_bits) {
  const u64 most = ~0ull >> (64 - bits);
  return x != x ? converted_nan(bits, from_bits) : x >= most ? most : x <= 0 ? 0 : (u64)x;
}

static inline u32 leading_zeros(u64 x, int bits) {
  return x ? __builtin_clzll(x) - (64 - bits) : bits;
}

static inline u64 reversed_bits(u64 x) {
  x = (x >> 1 & 0x5555555555555555) | (x & 0x5555555555555555) << 1;
  x = (x >> 2 & 0x3333333333333333) | (x & 0x3333333333333333) << 2;
  return __builtin_bswap64((x >> 4 & 0x0f0f0f0f0f0f0f0f) | (x & 0x0f0f0f0f0f0f0f0f) << 4);
}

static inline u64 lowest_bits(u32 count) { return count < 64 ? (1ull << count) - 1 : ~0ull; }

static inline u64 extracted_bits(s128 x, u32 first, u32 count, int is_signed) {
  const u64 field = (u64)(x >> (first < 64 ? first : 64)) & lowest_bits(count);
  const int is_negative = is_signed && count && count < 64 && field >> (count - 1);
  return is_negative ? field | ~lowest_bits(count) : field;
}

static inline u64 inserted_bits(u64 field, u64 x, u32 first, u32 count) {
  return first < 64 ? x ^ ((x ^ field << first) & lowest_bits(count) << first) : x;
}

// Each digit of `choices` picks one of the eight bytes, or with its top bit that byte's sign.
static inline u32 permuted_bytes(u32 low, u32 high, u32 choices) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i, choices >>= 4) {
    const s8 byte = ((u64)high << 32 | low) >> 8 * (choices & 7);
    result |= (u32)(u8)(choices & 8 ? byte >> 7 : byte) << 8 * i;
  }
  return result;
}

enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BFLY, SHUFFLE_IDX };

static inline int shuffle_source(int mode, u32 step, u32 bounds) {
  const int own = running.lane % 32, by = step % 32, segment = bounds >> 8 & 31;
  const int first = own & segment, limit = first | (bounds & 31 & ~segment);
  if (mode == SHUFFLE_UP) return own - by >= limit ? own - by : OWN_LANE;
  const int from = mode == SHUFFLE_DOWN   ? own + by
                   : mode == SHUFFLE_BFLY ? own ^ by
                                          : first | (by & ~segment);
  return from <= limit ? from : OWN_LANE;
}

#define REDUCE_WARP(mask, word, combined, site)                                              \
  ({                                                                                         \
    typeof(word + 0) ours = meet_warp(SHUFFLE, mask, word, __builtin_ctz(mask), site);       \
    for (u32 rest = mask & (mask - 1); rest; rest &= rest - 1) {                             \
      const typeof(ours) theirs = meet_warp(SHUFFLE, mask, word, __builtin_ctz(rest), site); \
      ours = combined;                                                                       \
    }                                                                                        \
    ours;                                                                                    \
  })

#endif
