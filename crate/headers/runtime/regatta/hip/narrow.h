// A 16-bit float and its pair, with the functions that half and bfloat16 have under the same names. Included for each:
// __RG_H and __RG_H2 name the two structs, and __RG_NATIVE the compiler's type.

struct __RG_H {
  __RG_NATIVE __value;
  __RG_H() = default;
  template <class T, class = __rg::if_number<T, void>> __RG_BOTH constexpr __RG_H(T number) : __value(number) {}
  __RG_BOTH constexpr operator float() const { return __value; }
};

struct alignas(4) __RG_H2 {
  __RG_H x, y;
};

namespace __rg {
template <> struct narrow<__RG_H> { typedef __RG_H one; };
template <> struct narrow<__RG_H2> { typedef __RG_H2 two; };
}

#define __RG_ARITHMETIC(name, op)                                                                     \
  __RG_BOTH __RG_H __h##name(__RG_H a, __RG_H b) { return __RG_NATIVE(a.__value op b.__value); }      \
  __RG_BOTH __RG_H2 __h##name##2(__RG_H2 a, __RG_H2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }
__RG_ARITHMETIC(add, +) __RG_ARITHMETIC(sub, -) __RG_ARITHMETIC(mul, *) __RG_ARITHMETIC(div, /)
__RG_BOTH __RG_H2 __h2div(__RG_H2 a, __RG_H2 b) { return __hdiv2(a, b); }

#define __RG_COMPARISON(name, op)                                                                            \
  __RG_BOTH bool __h##name(__RG_H a, __RG_H b) { return op; }                                                \
  __RG_BOTH __RG_H2 __h##name##2(__RG_H2 a, __RG_H2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; } \
  __RG_BOTH bool __hb##name##2(__RG_H2 a, __RG_H2 b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
__RG_COMPARISON(eq, a == b) __RG_COMPARISON(ne, a < b || a > b) __RG_COMPARISON(lt, a < b)
__RG_COMPARISON(le, a <= b) __RG_COMPARISON(gt, a > b) __RG_COMPARISON(ge, a >= b)
__RG_BOTH bool __hisnan(__RG_H a) { return a != a; }
__RG_BOTH int __hisinf(__RG_H a) { return __builtin_isinf_sign(float(a)); }

__RG_DEVICE __RG_H __hfma(__RG_H a, __RG_H b, __RG_H c) { return __builtin_elementwise_fma(a.__value, b.__value, c.__value); }
__RG_DEVICE __RG_H2 __hfma2(__RG_H2 a, __RG_H2 b, __RG_H2 c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

#define __RG_CHOICE(name)                                                     \
  __RG_DEVICE __RG_H __h##name(__RG_H a, __RG_H b) { return f##name##f(a, b); } \
  __RG_DEVICE __RG_H2 __h##name##2(__RG_H2 a, __RG_H2 b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }
__RG_CHOICE(min) __RG_CHOICE(max)

#define __RG_BY_FLOAT(one, two, result)                     \
  __RG_DEVICE __RG_H one(__RG_H a) { float x = a; return result; } \
  __RG_DEVICE __RG_H2 two(__RG_H2 a) { return {one(a.x), one(a.y)}; }
#define __RG_ELEMENTARY(name) __RG_BY_FLOAT(h##name, h2##name, __rg_##name(x))
__RG_BY_FLOAT(__hneg, __hneg2, -x) __RG_BY_FLOAT(__habs, __habs2, __rg_fabs(x)) __RG_BY_FLOAT(hrcp, h2rcp, 1 / x)
__RG_ELEMENTARY(ceil) __RG_ELEMENTARY(floor) __RG_ELEMENTARY(rint) __RG_ELEMENTARY(trunc) __RG_ELEMENTARY(sqrt)
__RG_ELEMENTARY(rsqrt) __RG_ELEMENTARY(exp) __RG_ELEMENTARY(exp2) __RG_ELEMENTARY(exp10) __RG_ELEMENTARY(log)
__RG_ELEMENTARY(log2) __RG_ELEMENTARY(log10) __RG_ELEMENTARY(sin) __RG_ELEMENTARY(cos) __RG_ELEMENTARY(tanh)

__RG_BOTH float __low2float(__RG_H2 a) { return a.x; }
__RG_BOTH float __high2float(__RG_H2 a) { return a.y; }
__RG_BOTH __RG_H2 __lowhigh2highlow(__RG_H2 a) { return {a.y, a.x}; }

__RG_DEVICE __RG_H atomicAdd(__RG_H* address, __RG_H value) {
  return __hip_atomic_fetch_add(&address->__value, value.__value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

// As in CUDA, each element is atomic on its own.
__RG_DEVICE __RG_H2 atomicAdd(__RG_H2* address, __RG_H2 value) {
  return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
}

#ifndef __RG_CONVERSIONS_OF
// The conversions have the type in their names: `name` for one number, and `pair` for two.
#define __RG_INTEGER_CONVERSIONS(name, integer, Integer)                                                  \
  __RG_BOTH __RG_H __##integer##2##name##_rn(Integer x) { return x; }                                     \
  __RG_DEVICE Integer __##name##2##integer##_rn(__RG_H a) { return __rg::saturated<Integer>(rintf(a)); }  \
  __RG_DEVICE Integer __##name##2##integer##_rz(__RG_H a) { return __rg::saturated<Integer>(float(a)); }
#define __RG_CONVERSIONS_OF(name, pair)                                                         \
  __RG_BOTH __RG_H __float2##name(float x) { return x; }                                        \
  __RG_BOTH __RG_H __float2##name##_rn(float x) { return x; }                                   \
  __RG_BOTH __RG_H __double2##name(double x) { return x; }                                      \
  __RG_BOTH float __##name##2float(__RG_H a) { return a; }                                      \
  __RG_BOTH __RG_H2 make_##pair(__RG_H x, __RG_H y) { return {x, y}; }                          \
  __RG_BOTH __RG_H2 __halves2##pair(__RG_H x, __RG_H y) { return {x, y}; }                      \
  __RG_BOTH __RG_H2 __##name##2##pair(__RG_H a) { return {a, a}; }                              \
  __RG_BOTH __RG_H2 __float2##pair##_rn(float x) { return {x, x}; }                             \
  __RG_BOTH __RG_H2 __floats2##pair##_rn(float x, float y) { return {x, y}; }                   \
  __RG_BOTH __RG_H2 __float22##pair##_rn(float2 a) { return {a.x, a.y}; }                       \
  __RG_BOTH float2 __##pair##2float2(__RG_H2 a) { return make_float2(a.x, a.y); }               \
  __RG_BOTH __RG_H __low2##name(__RG_H2 a) { return a.x; }                                      \
  __RG_BOTH __RG_H __high2##name(__RG_H2 a) { return a.y; }                                     \
  __RG_BOTH __RG_H2 __low2##pair(__RG_H2 a) { return {a.x, a.x}; }                              \
  __RG_BOTH __RG_H2 __high2##pair(__RG_H2 a) { return {a.y, a.y}; }                             \
  __RG_BOTH short __##name##_as_short(__RG_H a) { return __builtin_bit_cast(short, a); }        \
  __RG_BOTH ushort __##name##_as_ushort(__RG_H a) { return __builtin_bit_cast(ushort, a); }     \
  __RG_BOTH __RG_H __short_as_##name(short bits) { return __builtin_bit_cast(__RG_H, bits); }   \
  __RG_BOTH __RG_H __ushort_as_##name(ushort bits) { return __builtin_bit_cast(__RG_H, bits); } \
  __RG_INTEGER_CONVERSIONS(name, int, int) __RG_INTEGER_CONVERSIONS(name, uint, unsigned)
#endif
