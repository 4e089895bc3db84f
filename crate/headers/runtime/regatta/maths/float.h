// What the other functions on float are built from; double.h explains the methods.

typedef struct { float rest; int quarters; } __rg_anglef;

// The back end makes these of the hardware's approximations.
__RG_MATH float __rg_exp(float x) { return __builtin_expf(x); }
__RG_MATH float __rg_exp2(float x) { return __builtin_exp2f(x); }
__RG_MATH float __rg_log(float x) { return __builtin_logf(x); }
__RG_MATH float __rg_log2(float x) { return __builtin_log2f(x); }
__RG_MATH float __rg_log10(float x) { return __builtin_log10f(x); }

__RG_MATH float __rg_expm1_reduced(float x, float n) {
  __RG_AS_WRITTEN
  float r = __rg_fma(n, 1.90465421e-09f, __rg_fma(n, -0.693147182f, x));
  float tail = __RG_POLYNOMIAL(float, r, 0.000198910173f, 0.00139336742f, 0.00833331048f, 0.041666463f, 0.166666672f, 0.5f);
  return __rg_fma(r * r, tail, r);
}

// Two to the y, to the precision of a float.
__RG_MATH float __rg_exp2_narrowed(double y) {
  double limited = __rg_limit(y, 200), n = __rg_rint(limited);
  return __rg_ldexp(__builtin_amdgcn_exp2f((float)(limited - n)), (int)__rg_fmax(n, -200.0));
}

__RG_MATH float __rg_exp10(float x) { return __rg_exp2_narrowed(x * 3.321928094887362); }

// In double throughout, so that a power which a float can hold, such as 3 to the 4th, is exact.
__RG_MATH float __rg_power(float x, float y) { return (float)__rg_exp(y * __rg_log((double)x)); }

__RG_MATH __rg_anglef __rg_reduce(float x) {
  __RG_AS_WRITTEN
  float n = __rg_rint(x * 0.636619772f);
  float rest = __rg_fma(n, 1.71512451e-15f, __rg_fma(n, 4.37113883e-08f, __rg_fma(n, -1.57079637f, x)));
  __rg_anglef angle = {rest, (int)__rg_fmin(n, 0x1p30f)};
  if (__builtin_expect(x > 0x1p15f && __builtin_isfinite(x), 0)) {
    unsigned long digits = (unsigned)__rg_ldexp(__rg_mantissa(x), 24);
    int skipped = __rg_exponent(x) - 24 - 2;
    unsigned long product = digits * __rg_two_over_pi_bits(skipped);
    product += digits * (unsigned)__rg_two_over_pi_bits(skipped + 32) >> 32;
    angle.rest = (float)(long)(product << 2) * 0x1.921fb6p-64f;
    angle.quarters = (int)((product + (1ul << 61)) >> 62);
  }
  return angle;
}

__RG_MATH float __rg_sin_reduced(float x) {
  return __rg_fma(x * x * x, __RG_POLYNOMIAL(float, x * x, -0.00019582524f, 0.00833272282f, -0.166666642f), x);
}

__RG_MATH float __rg_cos_reduced(float x) {
  return __RG_POLYNOMIAL(float, x * x, 2.44566345e-05f, -0.0013887533f, 0.0416666493f, -0.5f, 1);
}

__RG_MATH float __rg_atan_reduced(float x) {
  float tail = __RG_POLYNOMIAL(float, x * x, -0.00238699722f, 0.0135077713f, -0.0358715393f, 0.0625016913f,
                               -0.0865688026f, 0.110337645f, -0.142785683f, 0.199997395f, -0.333333313f);
  return __rg_fma(x * x * x, tail, x);
}

__RG_MATH float __rg_erf_reduced(float x) {
  float tail = __RG_POLYNOMIAL(float, x * x, 7.87587487e-05f, -0.00080168643f, 0.00518908724f, -0.0268542115f,
                               0.112835944f, -0.37612626f, 0.128379166f);
  return __rg_fma(x, tail, x);
}

__RG_MATH float __rg_erfc_scaled(float t) {
  return __RG_POLYNOMIAL(float, t, -0.000191635059f, 0.00217024283f, 0.00219118036f, -0.0239957664f, 0.0683760121f,
                         -0.119222194f, 0.1296397f, -0.0475660264f, -0.135620952f, 1.25300813f);
}

// The instruction takes a subnormal number for zero.
__RG_MATH float __rg_rsqrt(float x) {
  int is_tiny = x < __FLT_MIN__;
  return __builtin_amdgcn_rsqf(is_tiny ? x * 0x1p24f : x) * (is_tiny ? 0x1p12f : 1.0f);
}
