// The functions whose results are exact or rounded once. Included for float and for double.

#define __RG_FORWARD(name) \
  __RG_MATH __RG_REAL __rg_##name(__RG_REAL x) { return __RG_BUILTIN(name)(x); }
__RG_FORWARD(ceil) __RG_FORWARD(fabs) __RG_FORWARD(floor) __RG_FORWARD(rint)
__RG_FORWARD(round) __RG_FORWARD(sqrt) __RG_FORWARD(trunc)
#undef __RG_FORWARD
#define __RG_FORWARD(name) \
  __RG_MATH __RG_REAL __rg_##name(__RG_REAL x, __RG_REAL y) { return __RG_BUILTIN(name)(x, y); }
__RG_FORWARD(copysign) __RG_FORWARD(fmax) __RG_FORWARD(fmin) __RG_FORWARD(fmod)
#undef __RG_FORWARD

__RG_MATH __RG_REAL __rg_fma(__RG_REAL x, __RG_REAL y, __RG_REAL z) { return __RG_BUILTIN(fma)(x, y, z); }
__RG_MATH __RG_REAL __rg_ldexp(__RG_REAL x, int power) { return __RG_BUILTIN(ldexp)(x, power); }
__RG_MATH __RG_REAL __rg_fdim(__RG_REAL x, __RG_REAL y) { return x <= y ? 0 : x - y; }

// The two results of frexp.
__RG_MATH __RG_REAL __rg_mantissa(__RG_REAL x) { return __RG_BUILTIN(amdgcn_frexp_mant)(x); }
__RG_MATH int __rg_exponent(__RG_REAL x) { return __RG_BUILTIN(amdgcn_frexp_exp)(x); }

// A NaN stays one.
__RG_MATH __RG_REAL __rg_limit(__RG_REAL x, __RG_REAL most) { return x > most ? most : x < -most ? -most : x; }

__RG_MATH __RG_REAL __rg_fraction(__RG_REAL x) { return __rg_copysign(__builtin_isinf(x) ? 0 : x - __rg_trunc(x), x); }

__RG_MATH int __rg_ilogb(__RG_REAL x) {
  return x == 0 ? -__INT_MAX__ - 1 : __builtin_isfinite(x) ? __rg_exponent(x) - 1 : __INT_MAX__;
}

__RG_MATH __RG_REAL __rg_logb(__RG_REAL x) {
  return x == 0 ? -__RG_BUILTIN(inf)() : __builtin_isfinite(x) ? (__RG_REAL)(__rg_exponent(x) - 1) : __rg_fabs(x);
}

__RG_MATH __RG_REAL __rg_nextafter(__RG_REAL x, __RG_REAL toward) {
  union { __RG_REAL real; __RG_BITS bits; } next = {x};
  next.bits += x == 0 || (x < toward) == (x > 0) ? 1 : -1;
  if (__builtin_isunordered(x, toward)) return x + toward;
  return x == toward ? toward : __rg_copysign(next.real, x == 0 ? toward : x);
}

// Reducing by twice the divisor shows whether the quotient is odd, which decides a tie.
__RG_MATH __RG_REAL __rg_remainder(__RG_REAL x, __RG_REAL y) {
  __RG_AS_WRITTEN
  __RG_REAL step = __rg_fabs(y), rest = __rg_fmod(__rg_fabs(x), 2 * step);
  if (2 * rest > step) {
    rest -= step;
    if (2 * rest >= step) rest -= step;
  }
  return __builtin_signbit(x) ? -rest : rest;
}
