// The functions that are made in the same way for float and for double. Included for each; __RG_PICK chooses by type.

#define __RG_ANGLE __RG_PICK(__rg_anglef, __rg_angle)
#define __RG_NUMBER(value) ((__RG_REAL)(value))

__RG_MATH __RG_REAL __rg_sin_of(__RG_ANGLE angle, int more_quarters) {
  int quarters = angle.quarters + more_quarters;
  __RG_REAL sine = __rg_sin_reduced(angle.rest), cosine = __rg_cos_reduced(angle.rest);
  __RG_REAL result = quarters & 1 ? cosine : sine;
  return quarters & 2 ? -result : result;
}

// Makes an odd function of one that was computed for |x|.
__RG_MATH __RG_REAL __rg_odd(__RG_REAL result, __RG_REAL x) { return __builtin_signbit(x) ? -result : result; }

__RG_MATH __RG_REAL __rg_sin(__RG_REAL x) { return __rg_odd(__rg_sin_of(__rg_reduce(__rg_fabs(x)), 0), x); }
__RG_MATH __RG_REAL __rg_cos(__RG_REAL x) { return __rg_sin_of(__rg_reduce(__rg_fabs(x)), 1); }

__RG_MATH __RG_REAL __rg_tan(__RG_REAL x) {
  __RG_ANGLE angle = __rg_reduce(__rg_fabs(x));
  return __rg_odd(__rg_sin_of(angle, 0) / __rg_sin_of(angle, 1), x);
}

__RG_MATH __RG_ANGLE __rg_reduce_half_turns(__RG_REAL x) {
  __RG_AS_WRITTEN
  __RG_REAL within_turn = x - 2 * __rg_floor(x / 2), n = __rg_rint(2 * within_turn);
  __RG_ANGLE angle = {(within_turn - n / 2) * __RG_NUMBER(__RG_PI), (int)__rg_fmin(n, __RG_NUMBER(4))};
  return angle;
}

// Adding zero makes a zero positive.
__RG_MATH __RG_REAL __rg_sinpi(__RG_REAL x) { return __rg_odd(__rg_sin_of(__rg_reduce_half_turns(__rg_fabs(x)), 0) + 0, x); }
__RG_MATH __RG_REAL __rg_cospi(__RG_REAL x) { return __rg_sin_of(__rg_reduce_half_turns(__rg_fabs(x)), 1) + 0; }

__RG_MATH __RG_REAL __rg_atan2(__RG_REAL y, __RG_REAL x) {
  __RG_REAL rise = __rg_fabs(y), run = __rg_fabs(x);
  int is_steep = rise > run;
  __RG_REAL less = is_steep ? run : rise, more = is_steep ? rise : run;
  // Two zeros and two infinities have no quotient.
  __RG_REAL angle = __rg_atan_reduced(less == more ? __RG_NUMBER(more != 0) : less / more);
  if (is_steep) angle = __RG_NUMBER(__RG_PI / 2) - angle;
  if (__builtin_signbit(x)) angle = __RG_NUMBER(__RG_PI) - angle;
  return __rg_copysign(angle, y);
}

__RG_MATH __RG_REAL __rg_atan(__RG_REAL x) { return __rg_atan2(x, __RG_NUMBER(1)); }
__RG_MATH __RG_REAL __rg_asin(__RG_REAL x) { return __rg_atan2(x, __rg_sqrt(__rg_fma(-x, x, __RG_NUMBER(1)))); }
__RG_MATH __RG_REAL __rg_acos(__RG_REAL x) { return __rg_atan2(__rg_sqrt(__rg_fma(-x, x, __RG_NUMBER(1))), x); }

// With half of the power of two, so that the last one before overflow is no special case.
__RG_MATH __RG_REAL __rg_expm1(__RG_REAL x) {
  __RG_AS_WRITTEN
  __RG_REAL limited = __rg_limit(x, __RG_PICK(89, 710)), n = __rg_rint(limited * __RG_NUMBER(__RG_LOG2_E));
  __RG_REAL rest = __rg_expm1_reduced(limited, n);
  __RG_REAL scale = __rg_ldexp(__RG_NUMBER(0.5), (int)__rg_fmax(n, __RG_NUMBER(-2000)));
  return x == 0 ? x : n == 0 ? rest : 2 * __rg_fma(scale, rest, scale - __RG_NUMBER(0.5));
}

// The second term puts back what rounding 1 + x lost.
__RG_MATH __RG_REAL __rg_log1p(__RG_REAL x) {
  __RG_AS_WRITTEN
  __RG_REAL sum = 1 + x, log = __rg_log(sum);
  return sum == 1 ? x : __builtin_isfinite(log) ? log + (x - (sum - 1)) / sum : log;
}

// exp(x) / 2, which is finite a little longer than exp(x).
__RG_MATH __RG_REAL __rg_half_exp(__RG_REAL x) {
  __RG_AS_WRITTEN
  int is_large = x > __RG_PICK(88, 709);
  return __rg_exp(is_large ? x - 1 : x) * (is_large ? __RG_NUMBER(1.3591409142295225) : __RG_NUMBER(0.5));
}

__RG_MATH __RG_REAL __rg_cosh(__RG_REAL x) {
  __RG_REAL rising = __rg_half_exp(__rg_fabs(x));
  return rising + __RG_NUMBER(0.25) / rising;
}

__RG_MATH __RG_REAL __rg_sinh(__RG_REAL x) {
  __RG_REAL size = __rg_fabs(x), grown = __rg_expm1(size);
  return __rg_copysign(size > 40 ? __rg_half_exp(size) : (grown + grown / (grown + 1)) / 2, x);
}

__RG_MATH __RG_REAL __rg_tanh(__RG_REAL x) {
  __RG_REAL shrunk = __rg_expm1(-2 * __rg_fabs(x));
  return __rg_copysign(shrunk / (shrunk + 2), x);
}

// Where the square could overflow, both of these are log(2x).
__RG_MATH __RG_REAL __rg_asinh(__RG_REAL x) {
  __RG_REAL size = __rg_fabs(x), rest = size + x * x / (1 + __rg_sqrt(1 + x * x));
  int is_large = size > __RG_NUMBER(0x1p60);
  return __rg_copysign(__rg_log1p(is_large ? size : rest) + (is_large ? __RG_NUMBER(__RG_LN2) : 0), x);
}

__RG_MATH __RG_REAL __rg_acosh(__RG_REAL x) {
  __RG_REAL over = x - 1, rest = over + __rg_sqrt(over) * __rg_sqrt(x + 1);
  int is_large = x > __RG_NUMBER(0x1p60);
  return __rg_log1p(is_large ? x : rest) + (is_large ? __RG_NUMBER(__RG_LN2) : 0);
}

__RG_MATH __RG_REAL __rg_atanh(__RG_REAL x) {
  __RG_REAL size = __rg_fabs(x);
  return __rg_copysign(__rg_log1p(2 * size / (1 - size)) / 2, x);
}

__RG_MATH __RG_REAL __rg_pow(__RG_REAL x, __RG_REAL y) {
  if (__builtin_constant_p(y) && (y == 1 || y == 2)) return y == 1 ? x : x * x;
  __RG_REAL size = __rg_fabs(x), power = __rg_power(size, y);
  int is_whole = y == __rg_trunc(y), is_odd = is_whole && y / 2 != __rg_trunc(y / 2);
  if (y == 0 || x == 1 || (x == -1 && is_whole)) power = 1;
  if (x < 0 && __builtin_isfinite(x) && !is_whole) power = __RG_NUMBER(__builtin_nanf(""));
  return is_odd ? __rg_copysign(power, x) : power;
}

// The hardware's estimate for the mantissa, and Newton's steps.
__RG_MATH __RG_REAL __rg_cbrt(__RG_REAL x) {
  int third = __rg_exponent(x) / 3;
  __RG_REAL scaled = __rg_ldexp(__rg_fabs(x), -3 * third);
  __RG_REAL root = __builtin_amdgcn_exp2f(__builtin_amdgcn_logf((float)scaled) * (1.0f / 3));
  _Pragma("unroll") for (int step = 0; step < __RG_PICK(1, 2); step++)
    root -= __rg_fma(root * root, root, -scaled) / (3 * root * root);
  return x == 0 || !__builtin_isfinite(x) ? x : __rg_copysign(__rg_ldexp(root, third), x);
}

__RG_MATH __RG_REAL __rg_hypot(__RG_REAL x, __RG_REAL y) {
  int scale = __rg_exponent(__rg_fmax(__rg_fabs(x), __rg_fabs(y)));
  __RG_REAL a = __rg_ldexp(x, -scale), b = __rg_ldexp(y, -scale);
  __RG_REAL length = __rg_ldexp(__rg_sqrt(__rg_fma(a, a, b * b)), scale);
  return __builtin_isinf(x) || __builtin_isinf(y) ? __RG_NUMBER(__builtin_inff()) : length;
}

// erfc(|x|). The exponential would magnify the square's rounding error, so that is put back.
__RG_MATH __RG_REAL __rg_upper_tail(__RG_REAL x) {
  __RG_AS_WRITTEN
  __RG_REAL size = __rg_limit(__rg_fabs(x), __RG_PICK(10.5f, 28)), square = size * size;
  __RG_REAL factor = __rg_erfc_scaled((size - 3) / (size + 3)) / (1 + 2 * size);
  return __rg_fma(__rg_fma(-size, size, square), factor, factor) * __rg_exp(-square);
}

__RG_MATH __RG_REAL __rg_erfc(__RG_REAL x) {
  __RG_REAL tail = __rg_upper_tail(x);
  return x == 0 ? 1 : x < 0 ? 2 - tail : tail;
}

__RG_MATH __RG_REAL __rg_erf(__RG_REAL x) {
  return __rg_fabs(x) < 1 ? __rg_erf_reduced(x) : __rg_copysign(1 - __rg_upper_tail(x), x);
}

__RG_MATH __RG_REAL __rg_normcdf(__RG_REAL x) {
  // As above, for the rounding of x over the root of 2. The slope of log(erfc(t)) is close to -2t where that matters.
  __RG_AS_WRITTEN
  __RG_REAL high = __RG_NUMBER(-0.7071067811865476), t = x * high, half_erfc = __rg_erfc(t) / 2;
  __RG_REAL lost = __rg_fma(x, __RG_PICK(-1.21016175e-08f, 4.833646656726457e-17), __rg_fma(x, high, -t));
  return t > 1 && t < 30 ? __rg_fma(-2 * t * lost, half_erfc, half_erfc) : half_erfc;
}

#undef __RG_ANGLE
#undef __RG_NUMBER
