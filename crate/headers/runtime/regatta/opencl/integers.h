// The functions on integers.

// U is T without a sign, and Wide holds the product of two T.
#define __RG_INTEGER(T, U, Wide, least, most)                                                         \
  __RG_FUNCTION T __rg_saturate_##T(Wide x) { return x < least ? least : x > most ? most : (T)x; }    \
  __RG_DEFINE_1(abs, U, T, x < 0 ? -(U)x : x)                                                         \
  __RG_DEFINE_1(popcount, T, T, __builtin_popcountl((U)x))                                            \
  __RG_DEFINE_1(clz, T, T, !x ? 8 * sizeof(T) : sizeof(T) == 8 ? __builtin_clzl(x) : __builtin_clz((U)x) - 32 + 8 * sizeof(T)) \
  __RG_DEFINE_1(ctz, T, T, !x ? 8 * sizeof(T) : sizeof(T) == 8 ? __builtin_ctzl(x) : __builtin_ctz(x)) \
  __RG_DEFINE_2(abs_diff, U, T, T, x < y ? (U)y - (U)x : (U)x - (U)y)                                 \
  __RG_DEFINE_2(min, T, T, T, y < x ? y : x) __RG_VECTORS(__RG_SCALAR_SECOND, min, T, T)              \
  __RG_DEFINE_2(max, T, T, T, x < y ? y : x) __RG_VECTORS(__RG_SCALAR_SECOND, max, T, T)              \
  __RG_DEFINE_3(clamp, T, min(max(x, y), z)) __RG_VECTORS(__RG_SCALAR_BOUNDS, T)                      \
  __RG_DEFINE_2(add_sat, T, T, T, __rg_saturate_##T((Wide)x + y))                                     \
  __RG_DEFINE_2(sub_sat, T, T, T, least == 0 && x < y ? 0 : __rg_saturate_##T((Wide)x - y))           \
  __RG_DEFINE_2(hadd, T, T, T, (x & y) + ((x ^ y) >> 1))                                              \
  __RG_DEFINE_2(rhadd, T, T, T, (x | y) - ((x ^ y) >> 1))                                             \
  __RG_DEFINE_2(mul_hi, T, T, T, (Wide)x * y >> 8 * sizeof(T))                                        \
  __RG_DEFINE_3(mad_hi, T, (U)mul_hi(x, y) + z)                                                       \
  __RG_DEFINE_3(mad_sat, T, __rg_saturate_##T((Wide)x * y + z))                                       \
  __RG_DEFINE_2(rotate, T, T, T, (U)x << (y & (8 * sizeof(T) - 1)) | (U)x >> (-(U)y & (8 * sizeof(T) - 1))) \
  __RG_DEFINE_3(bitselect, T, x ^ ((x ^ y) & z))
__RG_INTEGER(char, uchar, int, CHAR_MIN, CHAR_MAX) __RG_INTEGER(uchar, uchar, uint, 0, UCHAR_MAX)
__RG_INTEGER(short, ushort, int, SHRT_MIN, SHRT_MAX) __RG_INTEGER(ushort, ushort, uint, 0, USHRT_MAX)
__RG_INTEGER(int, uint, long, INT_MIN, INT_MAX) __RG_INTEGER(uint, uint, ulong, 0, UINT_MAX)
__RG_INTEGER(long, ulong, __int128, LONG_MIN, LONG_MAX) __RG_INTEGER(ulong, ulong, unsigned __int128, 0, ULONG_MAX)

#define __RG_24_BITS(T)                                                                   \
  __RG_DEFINE_2(mul24, T, T, T, (uint)((T)((uint)x << 8) >> 8) * (uint)((T)((uint)y << 8) >> 8)) \
  __RG_DEFINE_3(mad24, T, (uint)mul24(x, y) + z)
__RG_24_BITS(int) __RG_24_BITS(uint)

#define __RG_UPSAMPLE(T, Wide)                                                  \
  __RG_DEFINE_2(upsample, Wide, T, u##T, (u##Wide)x << 8 * sizeof(T) | y)       \
  __RG_DEFINE_2(upsample, u##Wide, u##T, u##T, (u##Wide)x << 8 * sizeof(T) | y)
__RG_UPSAMPLE(char, short) __RG_UPSAMPLE(short, int) __RG_UPSAMPLE(int, long)

// These look at the highest bit of each element.
#define __RG_ANY_AND_ALL(T, N)                                                       \
  __RG_FUNCTION int any(T##N x) { return __builtin_reduce_or(x) < 0; }               \
  __RG_FUNCTION int all(T##N x) { return __builtin_reduce_and(x) < 0; }
#define __RG_SIGNED(T)                                                               \
  __RG_FUNCTION int any(T x) { return x < 0; } __RG_FUNCTION int all(T x) { return x < 0; } \
  __RG_VECTORS(__RG_ANY_AND_ALL, T)
__RG_SIGNED(char) __RG_SIGNED(short) __RG_SIGNED(int) __RG_SIGNED(long)
