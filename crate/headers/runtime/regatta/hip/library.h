// The rest of the C library that device code may call, and the standard headers that both vendors' compilers bring in.

extern "C" __device__ int printf(const char* format, ...);
static __RG_DEVICE void* memcpy(void* to, const void* from, __SIZE_TYPE__ size) { return __builtin_memcpy(to, from, size); }
static __RG_DEVICE void* memset(void* to, int byte, __SIZE_TYPE__ size) { return __builtin_memset(to, byte, size); }
static __RG_DEVICE void abort() { __builtin_trap(); }
__RG_DEVICE void* operator new(__SIZE_TYPE__, void* place) noexcept { return place; }
__RG_DEVICE void* operator new[](__SIZE_TYPE__, void* place) noexcept { return place; }

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

// A kernel alone needs none of these, so they may be missing.
#if __has_include(<cmath>)
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <limits>
#include <math.h>
#include <stdlib.h>
#include <sys/types.h>
#include <type_traits>

namespace std {
using ::isfinite;
using ::isinf;
using ::isnan;
using ::isnormal;
using ::signbit;
}
#endif

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
