// The device's side of <math.h>, and the intrinsics on float and double.

#define __RG_MATH static __RG_DEVICE
#define __RG_TABLE static constexpr __device__ __attribute__((nodebug))
#include <regatta/maths.h>

// Each function has its C name for float, overloads for both types, and a template that takes other numbers as double.
#define __RG_ONE(Result, name, result)                                 \
  __RG_MATH Result(float) name##f(float x) { return result; }          \
  __RG_MATH Result(float) name(float x) { return result; }             \
  __RG_MATH Result(double) name(double x) { return result; }           \
  template <class T> __RG_MATH __rg::if_number<T, Result(double)> name(T x) { return name(double(x)); }
#define __RG_SAME(T) T
#define __RG_LONG(T) long
#define __RG_LONG_LONG(T) long long
#define __RG_INT(T) int
#define __RG_UNARY(name) __RG_ONE(__RG_SAME, name, __rg_##name(x))
__RG_UNARY_FUNCTIONS(__RG_UNARY) __RG_UNARY(erfinv) __RG_UNARY(normcdf)
__RG_ONE(__RG_SAME, nearbyint, __rg_rint(x)) __RG_ONE(__RG_SAME, rcbrt, 1 / __rg_cbrt(x))
__RG_ONE(__RG_LONG, lrint, __rg_rint(x)) __RG_ONE(__RG_LONG_LONG, llrint, __rg_rint(x))
__RG_ONE(__RG_LONG, lround, __rg_round(x)) __RG_ONE(__RG_LONG_LONG, llround, __rg_round(x))
__RG_ONE(__RG_INT, ilogb, __rg_ilogb(x))

#define __RG_BINARY(name)                                                                 \
  __RG_MATH float name##f(float x, float y) { return __rg_##name(x, y); }                 \
  __RG_MATH float name(float x, float y) { return __rg_##name(x, y); }                    \
  __RG_MATH double name(double x, double y) { return __rg_##name(x, y); }                 \
  template <class A, class B> __RG_MATH __rg::if_number<A, __rg::if_number<B, double>> name(A x, B y) { \
    return __rg_##name(double(x), double(y));                                             \
  }
__RG_BINARY_FUNCTIONS(__RG_BINARY)
// Both vendors keep this one in float.
__RG_MATH float pow(float x, int y) { return (float)__rg_pow(double(x), double(y)); }

#define __RG_OTHERS(T, f)                                                                                     \
  __RG_MATH T fma##f(T x, T y, T z) { return __rg_fma(x, y, z); }                                             \
  __RG_MATH T ldexp##f(T x, int power) { return __rg_ldexp(x, power); }                                       \
  __RG_MATH T scalbn##f(T x, int power) { return __rg_ldexp(x, power); }                                      \
  __RG_MATH T frexp##f(T x, int* power) { return *power = __rg_exponent(x), __rg_mantissa(x); }               \
  __RG_MATH T modf##f(T x, T* whole) { return *whole = __rg_trunc(x), __rg_fraction(x); }                     \
  __RG_MATH T rhypot##f(T x, T y) { return 1 / __rg_hypot(x, y); }                                            \
  __RG_MATH T norm3d##f(T x, T y, T z) { return __rg_hypot(__rg_hypot(x, y), z); }                            \
  __RG_MATH T rnorm3d##f(T x, T y, T z) { return 1 / norm3d##f(x, y, z); }                                    \
  __RG_MATH void sincospi##f(T x, T* sine, T* cosine) { *sine = __rg_sinpi(x), *cosine = __rg_cospi(x); }     \
  __RG_MATH void sincos##f(T x, T* sine, T* cosine) {                                                         \
    auto angle = __rg_reduce(__rg_fabs(x));                                                                   \
    *sine = __rg_odd(__rg_sin_of(angle, 0), x), *cosine = __rg_sin_of(angle, 1);                              \
  }
__RG_OTHERS(float, f) __RG_OTHERS(float, ) __RG_OTHERS(double, )
__RG_MATH float abs(float x) { return __rg_fabs(x); }
__RG_MATH double abs(double x) { return __rg_fabs(x); }
__RG_MATH float nanf(const char*) { return __builtin_nanf(""); }
__RG_MATH double nan(const char*) { return __builtin_nan(""); }

// Templates, since some standard libraries have their own for the device.
#define __RG_CLASSIFY(name)                                                                                  \
  template <class T> __RG_MATH __rg::if_number<T, bool> name(T x) { return __builtin_##name(decltype(x + 0.f)(x)); }
__RG_CLASSIFY(isnan) __RG_CLASSIFY(isinf) __RG_CLASSIFY(isfinite) __RG_CLASSIFY(isnormal) __RG_CLASSIFY(signbit)

// The hardware's approximations.
__RG_MATH float __expf(float x) { return __builtin_amdgcn_exp2f(x * 1.44269504f); }
__RG_MATH float __exp10f(float x) { return __builtin_amdgcn_exp2f(x * 3.32192809f); }
__RG_MATH float __log2f(float x) { return __builtin_amdgcn_logf(x); }
__RG_MATH float __logf(float x) { return __log2f(x) * 0.693147181f; }
__RG_MATH float __log10f(float x) { return __log2f(x) * 0.301029996f; }
__RG_MATH float __powf(float x, float y) { return __builtin_amdgcn_exp2f(y * __log2f(x)); }
__RG_MATH float __sinf(float x) { return __builtin_sinf(x); }
__RG_MATH float __cosf(float x) { return __builtin_cosf(x); }
__RG_MATH float __fdividef(float x, float y) { return x * __builtin_amdgcn_rcpf(y); }
__RG_MATH float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__RG_MATH void __sincosf(float x, float* sine, float* cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__RG_MATH float __saturatef(float x) { return __rg_fmin(__rg_fmax(x, 0.f), 1.f); }
__RG_MATH float fdividef(float x, float y) { return x / y; }

// Operations that are rounded on their own, never fused with another.
#define __RG_ROUNDED(T, f)                                              \
  __RG_MATH T __##f##add_rn(T x, T y) { __RG_AS_WRITTEN return x + y; } \
  __RG_MATH T __##f##sub_rn(T x, T y) { __RG_AS_WRITTEN return x - y; } \
  __RG_MATH T __##f##mul_rn(T x, T y) { __RG_AS_WRITTEN return x * y; } \
  __RG_MATH T __##f##div_rn(T x, T y) { return x / y; }                 \
  __RG_MATH T __##f##rcp_rn(T x) { return 1 / x; }                      \
  __RG_MATH T __##f##sqrt_rn(T x) { return __rg_sqrt(x); }
__RG_ROUNDED(float, f) __RG_ROUNDED(double, d)
__RG_MATH float __fmaf_rn(float x, float y, float z) { return __rg_fma(x, y, z); }
__RG_MATH double __fma_rn(double x, double y, double z) { return __rg_fma(x, y, z); }
__RG_MATH float __frsqrt_rn(float x) { return (float)__rg_rsqrt(double(x)); }

namespace __rg {
// A whole number as an integer, or the nearest that there is. A NaN gives 0.
template <class To, class From> __RG_DEVICE To saturated(From x) {
  constexpr To least = To(-1) < 0 ? To(1ull << (8 * sizeof(To) - 1)) : 0, most = ~least;
  return x >= From(most) ? most : x <= From(least) ? least : x == x ? To(x) : 0;
}
}

#define __RG_CONVERSIONS(Real, name, Integer)                                                         \
  __RG_MATH Integer __##Real##2##name##_rn(Real x) { return __rg::saturated<Integer>(__rg_rint(x)); }  \
  __RG_MATH Integer __##Real##2##name##_rz(Real x) { return __rg::saturated<Integer>(x); }             \
  __RG_MATH Integer __##Real##2##name##_ru(Real x) { return __rg::saturated<Integer>(__rg_ceil(x)); }  \
  __RG_MATH Integer __##Real##2##name##_rd(Real x) { return __rg::saturated<Integer>(__rg_floor(x)); } \
  __RG_MATH Real __##name##2##Real##_rn(Integer x) { return x; }
#define __RG_ALL_CONVERSIONS(Real)                                        \
  __RG_CONVERSIONS(Real, int, int) __RG_CONVERSIONS(Real, uint, unsigned) \
  __RG_CONVERSIONS(Real, ll, long long) __RG_CONVERSIONS(Real, ull, unsigned long long)
__RG_ALL_CONVERSIONS(float) __RG_ALL_CONVERSIONS(double)
__RG_MATH float __double2float_rn(double x) { return x; }

#define __RG_REINTERPRET(name, To, From) __RG_MATH To name(From x) { return __builtin_bit_cast(To, x); }
__RG_REINTERPRET(__float_as_int, int, float) __RG_REINTERPRET(__int_as_float, float, int)
__RG_REINTERPRET(__float_as_uint, unsigned, float) __RG_REINTERPRET(__uint_as_float, float, unsigned)
__RG_REINTERPRET(__double_as_longlong, long long, double) __RG_REINTERPRET(__longlong_as_double, double, long long)
__RG_MATH int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__RG_MATH int __double2loint(double x) { return __double_as_longlong(x); }
__RG_MATH double __hiloint2double(int high, int low) { return __longlong_as_double((unsigned long long)high << 32 | unsigned(low)); }
