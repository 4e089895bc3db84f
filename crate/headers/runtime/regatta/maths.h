// The elementary functions for float and double, in the part of C that HIP and OpenCL share.
//
// Each reduces its argument to a short interval, and evaluates a polynomial there that interpolates at Chebyshev's
// nodes. The includer defines __RG_MATH, the qualifiers of a function, and __RG_TABLE, those of a constant array.
#pragma once

// Sums that recover a rounding error must be computed as they are written, whatever the options say.
#define __RG_AS_WRITTEN _Pragma("clang fp contract(off) reassociate(off)")

// Horner's rule; the coefficient of the highest power comes first.
#define __RG_POLYNOMIAL(T, x, ...)                                                              \
  ({                                                                                            \
    const T __terms[] = {__VA_ARGS__}, __at = (x);                                              \
    T __sum = __terms[0];                                                                       \
    _Pragma("unroll") for (unsigned __i = 1; __i < sizeof __terms / sizeof(T); __i++) __sum =   \
        __rg_fma(__sum, __at, __terms[__i]);                                                    \
    __sum;                                                                                      \
  })

#define __RG_REAL float
#define __RG_BITS unsigned
#define __RG_BUILTIN(name) __builtin_##name##f
#include "maths/exact.h"
#undef __RG_REAL
#undef __RG_BITS
#undef __RG_BUILTIN

#define __RG_REAL double
#define __RG_BITS unsigned long
#define __RG_BUILTIN(name) __builtin_##name
#include "maths/exact.h"
#undef __RG_REAL
#undef __RG_BITS
#undef __RG_BUILTIN

#include "maths/double.h"
#include "maths/float.h"

#define __RG_REAL float
#define __RG_PICK(single, wide) single
#include "maths/derived.h"
#undef __RG_REAL
#undef __RG_PICK

#define __RG_REAL double
#define __RG_PICK(single, wide) wide
#include "maths/derived.h"
#undef __RG_REAL
#undef __RG_PICK

#include "maths/special.h"

// The functions that both languages have under their C names, by the number of their arguments.
#define __RG_UNARY_FUNCTIONS(X)                                                                                    \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(cospi) X(erf) X(erfc) X(exp) \
  X(exp10) X(exp2) X(expm1) X(fabs) X(floor) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) X(rint) X(round)   \
  X(rsqrt) X(sin) X(sinh) X(sinpi) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define __RG_BINARY_FUNCTIONS(X) \
  X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
