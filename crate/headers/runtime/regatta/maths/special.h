// The gamma function and the inverse of the error function. They are rare, so float goes by way of double.

// For x > 0: the logarithm of gamma(x) * divisor, where the divisor is what raising x to 12 or more multiplied it by.
typedef struct { __rg_pair log; double divisor; } __rg_gamma;

// Stirling's series: (z - 1/2) log z - z + log(2 pi) / 2, and terms in the odd powers of 1/z.
__RG_MATH __rg_gamma __rg_stirling(double x) {
  __RG_AS_WRITTEN
  double steps = __rg_fmax(__rg_ceil(12 - x), 0.0), divisor = 1;
  _Pragma("nounroll") for (double step = 0; step < steps; step++) divisor = __rg_fma(divisor, x, divisor * step);
  double z = x + steps, lost = x - (z - steps), inverse = 1 / z;
  double series = inverse * __RG_POLYNOMIAL(double, inverse * inverse, 1.0 / 156, -691.0 / 360360, 1.0 / 1188,
                                            -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12);
  __rg_pair log = __rg_log_pair(z), product = __rg_product(z - 0.5, log.high - 1, log.low);
  __rg_pair sum = __rg_sum(product.high, 0.4189385332046727);
  __rg_gamma gamma = {__rg_sum(sum.high, sum.low + product.low + __rg_fma(lost, log.high, series)), divisor};
  return gamma;
}

// A negative x is reflected: gamma(x) gamma(-x) = -pi / (x sin(pi x)).
__RG_MATH double __rg_tgamma(double x) {
  double size = __rg_limit(__rg_fabs(x), 200);
  if (size < 0x1p-60) return 1 / x;
  if (x < 0 && x == __rg_trunc(x)) return __builtin_nan("");
  __rg_gamma gamma = __rg_stirling(size);
  if (x < 0) gamma.log.high *= -1, gamma.log.low *= -1;
  double power = __rg_exp_of(gamma.log);
  if (x < 0) return -__RG_PI * gamma.divisor / (x * __rg_sinpi(x)) * power;
  // The factorials that a double holds exactly.
  return x <= 18 && x == __rg_trunc(x) ? __rg_rint(power / gamma.divisor) : power / gamma.divisor;
}

__RG_MATH double __rg_lgamma(double x) {
  double size = __rg_fabs(x);
  if (size < 0x1p-60) return -__rg_log(size);
  if (size > 0x1p1015 || (x < 0 && x == __rg_trunc(x))) return __builtin_inf();
  __rg_gamma gamma = __rg_stirling(size);
  double log = gamma.log.high - __rg_log(gamma.divisor) + gamma.log.low;
  return x == 1 || x == 2 ? 0 : x < 0 ? __rg_log(__RG_PI / __rg_fabs(x * __rg_sinpi(x))) - log : log;
}

// Halley's steps, from the root of an approximation to 1 - erf(x)^2 that is good to three digits.
__RG_MATH double __rg_erfinv(double y) {
  double size = __rg_fabs(y), log = __rg_log1p(-size * size), middle = 4.33 + log / 2;
  double x = size < 0.01 ? size * 0.886226925452758 : __rg_sqrt(__rg_sqrt(middle * middle - log / 0.147) - middle);
  _Pragma("nounroll") for (int step = 0; step < 4; step++) {
    double error = size < 0.8 ? __rg_erf_reduced(x) - size : (1 - size) - __rg_upper_tail(x);
    double newton = error * 0.886226925452758 * __rg_exp(x * x);
    x -= newton / (1 + x * newton);
  }
  return __rg_copysign(size == 1 ? __builtin_inf() : x, y);
}

__RG_MATH float __rg_tgamma(float x) { return (float)__rg_tgamma((double)x); }
__RG_MATH float __rg_lgamma(float x) { return (float)__rg_lgamma((double)x); }
__RG_MATH float __rg_erfinv(float x) { return (float)__rg_erfinv((double)x); }
