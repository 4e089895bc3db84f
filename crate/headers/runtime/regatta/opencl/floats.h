// The functions on half, float and double: maths, common, geometric and relational. Half goes by way of float.

#define __RG_MATH __RG_FUNCTION
#define __RG_TABLE static __constant __attribute__((nodebug))
#include <regatta/maths.h>

#define __RG_UNARY(name)                                                                      \
  __RG_DEFINE_1(name, float, float, __rg_##name(x)) __RG_DEFINE_1(name, double, double, __rg_##name(x)) \
  __RG_DEFINE_1(name, half, half, __rg_##name((float)x))
#define __RG_BINARY(name)                                                                     \
  __RG_DEFINE_2(name, float, float, float, __rg_##name(x, y)) __RG_DEFINE_2(name, double, double, double, __rg_##name(x, y)) \
  __RG_DEFINE_2(name, half, half, half, __rg_##name((float)x, (float)y))
__RG_UNARY_FUNCTIONS(__RG_UNARY) __RG_BINARY(atan2) __RG_BINARY(copysign) __RG_BINARY(fdim) __RG_BINARY(fmax)
__RG_BINARY(fmin) __RG_BINARY(fmod) __RG_BINARY(hypot) __RG_BINARY(pow) __RG_BINARY(remainder)
__RG_DEFINE_2(nextafter, float, float, float, __rg_nextafter(x, y))
__RG_DEFINE_2(nextafter, double, double, double, __rg_nextafter(x, y))

// A test gives 1 for a scalar, and -1 in each element of a vector of integers as wide as T.
#define __RG_TEST_VECTOR_1(name, T, I, N) __RG_FUNCTION I##N name(T##N x) __RG_MAP(I, N, -name(x[i]))
#define __RG_TEST_1(name, T, I) \
  __RG_FUNCTION int name(T x) { return __builtin_##name(x) != 0; } __RG_VECTORS(__RG_TEST_VECTOR_1, name, T, I)
#define __RG_TEST_VECTOR_2(name, T, I, test, N) __RG_FUNCTION I##N name(T##N x, T##N y) { return test; }
#define __RG_TEST_2(name, T, I, test) \
  __RG_FUNCTION int name(T x, T y) { return test; } __RG_VECTORS(__RG_TEST_VECTOR_2, name, T, I, test)

#define __RG_BLENDS(T, N)                                                                                     \
  __RG_FUNCTION T##N mix(T##N x, T##N y, T a) { return mix(x, y, (T##N)a); }                                  \
  __RG_FUNCTION T##N step(T edge, T##N x) { return step((T##N)edge, x); }                                     \
  __RG_FUNCTION T##N smoothstep(T low, T high, T##N x) { return smoothstep((T##N)low, (T##N)high, x); }

#define __RG_SECOND_RESULTS(T, N, space)                                                                      \
  __RG_FUNCTION T##N sincos(T##N x, space T##N* cosine) { *cosine = cos(x); return sin(x); }                  \
  __RG_FUNCTION T##N modf(T##N x, space T##N* whole) { *whole = trunc(x); return __rg_modf(x); }              \
  __RG_FUNCTION T##N fract(T##N x, space T##N* whole) { *whole = floor(x); return __rg_fract(x); }            \
  __RG_FUNCTION T##N frexp(T##N x, space int##N* power) { *power = __rg_power_of(x); return __rg_frexp(x); }
#define __RG_ALL_SECOND_RESULTS(T, N) __RG_SPACES(__RG_SECOND_RESULTS, T, N)

#define __RG_GEOMETRY(T, N, products)                                                      \
  __RG_FUNCTION T dot(T##N x, T##N y) { return products; }                                 \
  __RG_FUNCTION T __rg_largest(T##N x) { return __rg_largest_##N(fabs(x)); }               \
  __RG_FUNCTION T##N __rg_scaled(T##N x) { return ldexp(x, -__rg_power_of(__rg_largest(x))); } \
  __RG_FUNCTION T length(T##N x) { return ldexp(sqrt(dot(__rg_scaled(x), __rg_scaled(x))), __rg_power_of(__rg_largest(x))); } \
  __RG_FUNCTION T distance(T##N x, T##N y) { return length(x - y); }                       \
  __RG_FUNCTION T fast_length(T##N x) { return sqrt(dot(x, x)); }                          \
  __RG_FUNCTION T fast_distance(T##N x, T##N y) { return fast_length(x - y); }             \
  __RG_FUNCTION T##N fast_normalize(T##N x) { return dot(x, x) == 0 ? x : x * rsqrt(dot(x, x)); } \
  __RG_FUNCTION T##N normalize(T##N x) { return fast_normalize(__rg_scaled(x)); }
#define __rg_largest_(x) x
#define __rg_largest_2(v) fmax(v.x, v.y)
#define __rg_largest_3(v) fmax(__rg_largest_2(v), v.z)
#define __rg_largest_4(v) fmax(__rg_largest_3(v), v.w)

// I is the integer as wide as T, Wide is what T is computed in, and `below_one` is the last T before 1.
#define __RG_FLOAT(T, I, Wide, below_one)                                                                     \
  __RG_DEFINE_3(fma, T, __builtin_elementwise_fma(x, y, z)) __RG_DEFINE_3(mad, T, fma(x, y, z))               \
  __RG_DEFINE_2(ldexp, T, T, int, __rg_ldexp((Wide)x, y)) __RG_VECTORS(__RG_SCALAR_SECOND, ldexp, T, int)     \
  __RG_DEFINE_2(pown, T, T, int, __rg_pow((double)x, (double)y))                                              \
  __RG_DEFINE_2(powr, T, T, T, x < 0 ? NAN : __rg_power(__rg_fabs((Wide)x), (Wide)y))                         \
  __RG_DEFINE_1(ilogb, int, T, __rg_ilogb((Wide)x))                                                           \
  __RG_DEFINE_1(tanpi, T, T, __rg_sinpi((Wide)x) / __rg_cospi((Wide)x))                                       \
  __RG_DEFINE_1(asinpi, T, T, __rg_asin((Wide)x) / (Wide)__RG_PI)                                             \
  __RG_DEFINE_1(acospi, T, T, __rg_acos((Wide)x) / (Wide)__RG_PI)                                             \
  __RG_DEFINE_1(atanpi, T, T, __rg_atan((Wide)x) / (Wide)__RG_PI)                                             \
  __RG_DEFINE_2(atan2pi, T, T, T, __rg_atan2((Wide)x, (Wide)y) / (Wide)__RG_PI)                               \
  __RG_DEFINE_1(degrees, T, T, x * (Wide)(180 / __RG_PI)) __RG_DEFINE_1(radians, T, T, x * (Wide)(__RG_PI / 180)) \
  __RG_DEFINE_1(sign, T, T, x != x ? 0 : copysign((T)(x != 0), x))                                            \
  __RG_DEFINE_2(min, T, T, T, fmin(x, y)) __RG_DEFINE_2(max, T, T, T, fmax(x, y))                             \
  __RG_VECTORS(__RG_SCALAR_SECOND, min, T, T) __RG_VECTORS(__RG_SCALAR_SECOND, max, T, T)                     \
  __RG_VECTORS(__RG_SCALAR_SECOND, fmin, T, T) __RG_VECTORS(__RG_SCALAR_SECOND, fmax, T, T)                   \
  __RG_DEFINE_3(clamp, T, fmin(fmax(x, y), z)) __RG_VECTORS(__RG_SCALAR_BOUNDS, T)                            \
  __RG_DEFINE_3(mix, T, fma(y - x, z, x)) __RG_DEFINE_2(step, T, T, T, !(y < x))                              \
  __RG_DEFINE_3(smoothstep, T, ({ T t = clamp((z - x) / (y - x), (T)0, (T)1); t * t * (3 - 2 * t); }))        \
  __RG_VECTORS(__RG_BLENDS, T)                                                                                \
  __RG_DEFINE_3(bitselect, T, as_##T(bitselect(as_##I(x), as_##I(y), as_##I(z))))                             \
  __RG_DEFINE_1(__rg_modf, T, T, __rg_fraction((Wide)x))                                                      \
  __RG_DEFINE_1(__rg_fract, T, T, x != x ? x : __builtin_isinf(x) ? copysign((T)0, x) : fmin(x - floor(x), (T)below_one)) \
  __RG_DEFINE_1(__rg_frexp, T, T, __rg_mantissa((Wide)x)) __RG_DEFINE_1(__rg_power_of, int, T, __rg_exponent((Wide)x)) \
  __RG_WIDTHS(__RG_ALL_SECOND_RESULTS, T)                                                                     \
  __RG_TEST_1(isnan, T, I) __RG_TEST_1(isinf, T, I) __RG_TEST_1(isfinite, T, I) __RG_TEST_1(isnormal, T, I)   \
  __RG_FUNCTION int signbit(T x) { return as_##I(x) < 0; } __RG_VECTORS(__RG_TEST_VECTOR_1, signbit, T, I)    \
  __RG_TEST_2(isequal, T, I, x == y) __RG_TEST_2(isnotequal, T, I, x != y) __RG_TEST_2(isless, T, I, x < y)   \
  __RG_TEST_2(islessequal, T, I, x <= y) __RG_TEST_2(isgreater, T, I, x > y) __RG_TEST_2(isgreaterequal, T, I, x >= y) \
  __RG_TEST_2(isordered, T, I, x == x && y == y) __RG_TEST_2(isunordered, T, I, x != x || y != y)             \
  __RG_GEOMETRY(T, , x * y) __RG_GEOMETRY(T, 2, x.x * y.x + x.y * y.y)                                        \
  __RG_GEOMETRY(T, 3, dot(x.xy, y.xy) + x.z * y.z) __RG_GEOMETRY(T, 4, dot(x.xyz, y.xyz) + x.w * y.w)         \
  __RG_FUNCTION T##3 cross(T##3 x, T##3 y) { return x.yzx * y.zxy - x.zxy * y.yzx; }                          \
  __RG_FUNCTION T##4 cross(T##4 x, T##4 y) { return (T##4)(cross(x.xyz, y.xyz), 0); }
__RG_FLOAT(half, short, float, 0x1.ffcp-1f) __RG_FLOAT(float, int, float, 0x1.fffffep-1f)
__RG_FLOAT(double, long, double, 0x1.fffffffffffffp-1)

// The hardware's approximations, under both of their prefixes.
#define __RG_APPROXIMATE(prefix)                                                          \
  __RG_DEFINE_1(prefix##recip, float, float, __builtin_amdgcn_rcpf(x))                    \
  __RG_DEFINE_1(prefix##sqrt, float, float, __builtin_amdgcn_sqrtf(x))                    \
  __RG_DEFINE_1(prefix##rsqrt, float, float, __builtin_amdgcn_rsqf(x))                    \
  __RG_DEFINE_1(prefix##exp2, float, float, __builtin_amdgcn_exp2f(x))                    \
  __RG_DEFINE_1(prefix##exp, float, float, prefix##exp2(x * M_LOG2E_F))                   \
  __RG_DEFINE_1(prefix##exp10, float, float, prefix##exp2(x * 3.32192809f))               \
  __RG_DEFINE_1(prefix##log2, float, float, __builtin_amdgcn_logf(x))                     \
  __RG_DEFINE_1(prefix##log, float, float, prefix##log2(x) * M_LN2_F)                     \
  __RG_DEFINE_1(prefix##log10, float, float, prefix##log2(x) * 0.301029996f)              \
  __RG_DEFINE_2(prefix##divide, float, float, float, x * prefix##recip(y))                \
  __RG_DEFINE_2(prefix##powr, float, float, float, prefix##exp2(y * prefix##log2(x)))
__RG_APPROXIMATE(native_) __RG_APPROXIMATE(half_)
__RG_DEFINE_1(native_sin, float, float, __builtin_sinf(x)) __RG_DEFINE_1(native_cos, float, float, __builtin_cosf(x))
__RG_DEFINE_1(native_tan, float, float, native_divide(native_sin(x), native_cos(x)))
__RG_DEFINE_1(half_sin, float, float, sin(x)) __RG_DEFINE_1(half_cos, float, float, cos(x))
__RG_DEFINE_1(half_tan, float, float, tan(x))
