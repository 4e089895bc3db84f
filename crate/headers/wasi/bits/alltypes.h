// The clang that runs as WebAssembly has WASI's C library, whose 64-bit integers are `long long`. On Linux they are
// `long`, which shows in the symbols of kernels and in the choice of overloads.
#ifndef __DEFINED_int64_t
#define __DEFINED_int64_t
#define __DEFINED_uint64_t
typedef long int64_t;
typedef unsigned long uint64_t;
#endif
#include_next <bits/alltypes.h>
