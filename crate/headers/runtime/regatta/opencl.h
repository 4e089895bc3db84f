// OpenCL C's common built-in functions, for a compile that has no ROCm. The types and constants are clang's.
// A name that is not here is not declared at all, so clang reports it.
#pragma once
#pragma clang system_header

#include <opencl-c-base.h>
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Without debug information of their own, these functions count for the line that calls them.
#define __RG_FUNCTION static inline __attribute__((overloadable, always_inline, nodebug))

// X(arguments..., N) for each number of elements that a vector can have, and the same with the scalar first.
#define __RG_VECTORS(X, ...) X(__VA_ARGS__, 2) X(__VA_ARGS__, 3) X(__VA_ARGS__, 4) X(__VA_ARGS__, 8) X(__VA_ARGS__, 16)
#define __RG_WIDTHS(X, ...) X(__VA_ARGS__, ) __RG_VECTORS(X, __VA_ARGS__)

// The body of a function whose result is a vector of N T, with `element` at each index i.
#define __RG_MAP(T, N, element) { T##N result; _Pragma("unroll") for (int i = 0; i < N; i++) result[i] = element; return result; }

// A function on vectors, from the one on their elements.
#define __RG_LIFT_1(name, Result, T, N) __RG_FUNCTION Result##N name(T##N x) __RG_MAP(Result, N, name(x[i]))
#define __RG_LIFT_2(name, Result, T, U, N) __RG_FUNCTION Result##N name(T##N x, U##N y) __RG_MAP(Result, N, name(x[i], y[i]))
#define __RG_LIFT_3(name, T, N) __RG_FUNCTION T##N name(T##N x, T##N y, T##N z) __RG_MAP(T, N, name(x[i], y[i], z[i]))

// A function of x, y and z, for a scalar and for all its vectors.
#define __RG_DEFINE_1(name, Result, T, value) \
  __RG_FUNCTION Result name(T x) { return value; } __RG_VECTORS(__RG_LIFT_1, name, Result, T)
#define __RG_DEFINE_2(name, Result, T, U, value) \
  __RG_FUNCTION Result name(T x, U y) { return value; } __RG_VECTORS(__RG_LIFT_2, name, Result, T, U)
#define __RG_DEFINE_3(name, T, value) \
  __RG_FUNCTION T name(T x, T y, T z) { return value; } __RG_VECTORS(__RG_LIFT_3, name, T)

// The forms that take a scalar for a vector.
#define __RG_SCALAR_SECOND(name, T, U, N) __RG_FUNCTION T##N name(T##N x, U y) { return name(x, (U##N)y); }
#define __RG_SCALAR_BOUNDS(T, N) __RG_FUNCTION T##N clamp(T##N x, T least, T most) { return clamp(x, (T##N)least, (T##N)most); }

// X(arguments..., space) for each address space that a pointer may have for a store.
#if defined(__opencl_c_generic_address_space) || __OPENCL_C_VERSION__ == 200
#define __RG_SPACES(X, ...) X(__VA_ARGS__, __generic)
#else
#define __RG_SPACES(X, ...) X(__VA_ARGS__, __global) X(__VA_ARGS__, __local) X(__VA_ARGS__, __private)
#endif

#include "opencl/work.h"
#include "opencl/integers.h"
#include "opencl/floats.h"
#include "opencl/data.h"
#include "opencl/atomics.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : disable
