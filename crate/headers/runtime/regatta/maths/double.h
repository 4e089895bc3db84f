// What the other functions on double are built from. The hardware has none of it.

// A number with twice the precision: `low` is what rounding it to `high` lost.
typedef struct { double high, low; } __rg_pair;

// An angle as `rest` plus so many quarter turns, of which the two low bits count.
typedef struct { double rest; int quarters; } __rg_angle;

#define __RG_LN2 0.6931471805599453
#define __RG_LN2_LOW 2.3190468138462996e-17
#define __RG_LOG2_E 1.4426950408889634
#define __RG_PI 3.141592653589793

// For |large| >= |small|.
__RG_MATH __rg_pair __rg_sum(double large, double small) {
  __RG_AS_WRITTEN
  double high = large + small;
  __rg_pair sum = {high, small - (high - large)};
  return sum;
}

__RG_MATH __rg_pair __rg_product(double x, double high, double low) {
  __RG_AS_WRITTEN
  __rg_pair product = {x * high, __rg_fma(x, low, __rg_fma(x, high, -(x * high)))};
  return product;
}

// exp(x - n ln 2) - 1, for the nearest n.
__RG_MATH double __rg_expm1_reduced(double x, double n, double low) {
  __RG_AS_WRITTEN
  double r = __rg_fma(n, -__RG_LN2, x) + __rg_fma(n, -__RG_LN2_LOW, low);
  double tail = __RG_POLYNOMIAL(double, r, 2.0914707069612355e-09, 2.510524515390137e-08, 2.7557273594799413e-07,
                                2.755725533255441e-06, 2.480158732558584e-05, 0.00019841269874873975,
                                0.0013888888888883737, 0.00833333333332612, 0.04166666666666667, 0.1666666666666667, 0.5);
  return __rg_fma(r * r, tail, r);
}

__RG_MATH double __rg_expm1_reduced(double x, double n) { return __rg_expm1_reduced(x, n, -0.0); }

__RG_MATH double __rg_exp_of(__rg_pair x) {
  double high = __rg_limit(x.high, 800), n = __rg_rint(high * __RG_LOG2_E);
  double near_one = 1 + __rg_expm1_reduced(high, n, __rg_fabs(x.high) < 800 ? x.low : 0);
  return __rg_ldexp(near_one, (int)__rg_fmax(n, -2000.0));
}

__RG_MATH double __rg_exp(double x) {
  __rg_pair exact = {x, 0};
  return __rg_exp_of(exact);
}

__RG_MATH double __rg_exp2(double x) { return __rg_exp_of(__rg_product(x, __RG_LN2, __RG_LN2_LOW)); }
__RG_MATH double __rg_exp10(double x) { return __rg_exp_of(__rg_product(x, 2.302585092994046, -2.1707562233822494e-16)); }

// The power of two that brings x between the roots of 1/2 and 2.
__RG_MATH int __rg_log_scale(double x) { return __rg_exponent(x) - (__rg_mantissa(x) < 0.7071067811865476); }

__RG_MATH double __rg_log_edges(double x, double result) {
  return x == 0 ? -__builtin_inf() : x < 0 ? __builtin_nan("") : __builtin_isfinite(x) ? result : x;
}

// log(1 + f) = 2 atanh(s), where s = f / (2 + f) and so 2s = f - sf.
__RG_MATH double __rg_log_reduced(double x) {
  __RG_AS_WRITTEN
  double f = __rg_ldexp(x, -__rg_log_scale(x)) - 1, s = f / (2 + f), z = s * s;
  double tail = __RG_POLYNOMIAL(double, z, 0.14619343453558123, 0.1533148723586137, 0.18182896183483246,
                                0.22222211037816586, 0.28571428626570206, 0.3999999999989819, 0.666666666666667);
  return __rg_fma(-s, __rg_fma(-z, tail, f), f);
}

__RG_MATH double __rg_log(double x) {
  double n = __rg_log_scale(x);
  return __rg_log_edges(x, __rg_fma(n, __RG_LN2, __rg_fma(n, __RG_LN2_LOW, __rg_log_reduced(x))));
}

__RG_MATH double __rg_log2(double x) {
  return __rg_log_edges(x, __rg_fma(__rg_log_reduced(x), __RG_LOG2_E, (double)__rg_log_scale(x)));
}

// The same series with its first two terms in pairs, for a finite x > 0. It has about 64 good bits.
__RG_MATH __rg_pair __rg_log_pair(double x) {
  __RG_AS_WRITTEN
  int scale = __rg_log_scale(x);
  double f = __rg_ldexp(x, -scale) - 1;
  __rg_pair divisor = __rg_sum(2, f);
  double inverse = 1 / divisor.high, s = f * inverse, z = s * s;
  double s_low = __rg_fma(-s, divisor.low, __rg_fma(-s, divisor.high, f)) * inverse;
  double tail = __RG_POLYNOMIAL(double, z, 0.11725771221853913, 0.11705988156496179, 0.13334813971292214,
                                0.15384594791762346, 0.1818181833699257, 0.2222222222164882, 0.2857142857142938, 0.4);
  __rg_pair factor = __rg_sum(0.6666666666666666, __rg_fma(z, tail, 3.700743415417188e-17));
  __rg_pair cube = __rg_product(s, z, __rg_fma(3 * s, s_low, __rg_fma(s, s, -z)));
  __rg_pair term = __rg_product(cube.high, factor.high, factor.low);
  __rg_pair series = __rg_sum(2 * s, term.high), whole = __rg_product(scale, __RG_LN2, __RG_LN2_LOW);
  __rg_pair sum = __rg_sum(whole.high, series.high);
  return __rg_sum(sum.high, sum.low + whole.low + series.low + 2 * s_low + __rg_fma(cube.low, factor.high, term.low));
}

__RG_MATH double __rg_log10(double x) {
  __rg_pair log = __rg_log_pair(x), product = __rg_product(log.high, 0.4342944819032518, 1.098319650216765e-17);
  return __rg_log_edges(x, product.high + __rg_fma(log.low, 0.4342944819032518, product.low));
}

// x to the y, for x >= 0.
__RG_MATH double __rg_power(double x, double y) {
  __rg_pair log = __rg_log_pair(x);
  return __rg_exp_of(__rg_product(y, __rg_log_edges(x, log.high), log.low));
}

// The bits of 2/pi, after a word of the zeros before its point.
__RG_TABLE unsigned long __rg_two_over_pi[] = {
    0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
    0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
    0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

// The 64 bits that follow the first `skipped` after the point.
__RG_MATH unsigned long __rg_two_over_pi_bits(int skipped) {
  unsigned word = (unsigned)(skipped + 64) / 64, shift = (unsigned)skipped % 64;
  return __rg_two_over_pi[word] << shift | __rg_two_over_pi[word + 1] >> 1 >> (63 - shift);
}

// Payne and Hanek's reduction: the earlier bits of 2/pi add only whole turns, so a window of it is enough. The integer
// product has the quarters in its top two bits, and their fraction below.
__RG_MATH __rg_angle __rg_reduce_large(double x) {
  unsigned long digits = (unsigned long)__rg_ldexp(__rg_mantissa(x), 53), carried = 0, low = 0, high = 0;
  int skipped = __rg_exponent(x) - 53 - 2;
  _Pragma("nounroll") for (int word = 2; word >= 0; word--) {
    unsigned __int128 product = (unsigned __int128)digits * __rg_two_over_pi_bits(skipped + 64 * word) + carried;
    low = high, high = (unsigned long)product, carried = (unsigned long)(product >> 64);
  }
  double fraction = __rg_fma((double)(low << 2), 0x1p-128, (double)(long)(high << 2 | low >> 62) * 0x1p-64);
  __rg_angle angle = {fraction * (__RG_PI / 2), (int)((high + (1ul << 61)) >> 62)};
  return angle;
}

// For x >= 0. A small one loses its quarter turns in three parts, as Cody and Waite do.
__RG_MATH __rg_angle __rg_reduce(double x) {
  __RG_AS_WRITTEN
  if (__builtin_expect(x > 0x1p30 && __builtin_isfinite(x), 0)) return __rg_reduce_large(x);
  double n = __rg_rint(x * (2 / __RG_PI));
  double rest = __rg_fma(n, 1.4973849048591698e-33, __rg_fma(n, -6.123233995736766e-17, __rg_fma(n, -__RG_PI / 2, x)));
  __rg_angle angle = {rest, (int)__rg_fmin(n, 0x1p30)};
  return angle;
}

// For |x| <= pi/4.
__RG_MATH double __rg_sin_reduced(double x) {
  double tail = __RG_POLYNOMIAL(double, x * x, 1.5915138373976103e-10, -2.5051089888500046e-08, 2.755731589908745e-06,
                                -0.00019841269836362113, 0.008333333333330684, -0.16666666666666663);
  return __rg_fma(x * x * x, tail, x);
}

__RG_MATH double __rg_cos_reduced(double x) {
  return __RG_POLYNOMIAL(double, x * x, -1.1365817913794954e-11, 2.0875849349298763e-09, -2.75573153279315e-07,
                         2.480158729299975e-05, -0.0013888888888879873, 0.04166666666666663, -0.5, 1);
}

// For |x| <= 1.
__RG_MATH double __rg_atan_reduced(double x) {
  double tail = __RG_POLYNOMIAL(double, x * x, -1.1832505417458077e-05, 0.00013687248531380763, -0.0007518472526925902,
                                0.0026229778918920284, -0.006575683344123301, 0.012756172907652435, -0.02023870698634692,
                                0.027567942297304703, -0.033750132001593, 0.03872640214041231, -0.04308119655329895,
                                0.047520867735764714, -0.052612657357094084, 0.05882074956371286, -0.06666636435777691,
                                0.07692305354678655, -0.09090908969557403, 0.11111111107234799, -0.14285714285648404,
                                0.19999999999999554, -0.3333333333333333);
  return __rg_fma(x * x * x, tail, x);
}

// For |x| <= 1.
__RG_MATH double __rg_erf_reduced(double x) {
  double tail = __RG_POLYNOMIAL(double, x * x, -7.795898826998504e-10, 1.3720064546775592e-08, -1.620848380187118e-07,
                                1.6447424703317288e-06, -1.4924736907419654e-05, 0.00012055294904839707,
                                -0.0008548325975389692, 0.0052239776071164225, -0.02686617064323777, 0.11283791670945006,
                                -0.37612638903183543, 0.12837916709551256);
  return __rg_fma(x, tail, x);
}

// erfc(x) exp(x^2) (1 + 2x), which varies little, as a function of t = (x - 3) / (x + 3).
__RG_MATH double __rg_erfc_scaled(double t) {
  return __RG_POLYNOMIAL(double, t, -1.0358900264625362e-09, -6.381561317971465e-09, -5.787278757258717e-09,
                         4.086504301255085e-08, 8.968078817822001e-08, -1.437485481458206e-07, -6.054341415125904e-07,
                         3.604139142455363e-07, 3.4659462701127177e-06, -7.34055763270294e-07, -2.009814010432646e-05,
                         4.950525896802342e-06, 0.00012509875605411683, -0.00010516005900216758, -0.0007798321781738374,
                         0.0018886903980503897, 0.0025293918070282808, -0.02377051492195735, 0.06830802734446251,
                         -0.11927366341516651, 0.1296451587027486, -0.04756229435345311, -0.1356211061245811,
                         1.2530080582697296);
}

__RG_MATH double __rg_rsqrt(double x) {
  double estimate = __builtin_amdgcn_rsq(x), error = __rg_fma(-x * estimate, estimate, 1.0);
  double refined = __rg_fma(estimate * error, __rg_fma(error, 0.375, 0.5), estimate);
  return x > 0 && __builtin_isfinite(x) ? refined : estimate;
}
