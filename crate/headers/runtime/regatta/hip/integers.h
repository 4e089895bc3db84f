// The intrinsics on integers.

__RG_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__RG_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__RG_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__RG_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__RG_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__RG_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__RG_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__RG_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__RG_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__RG_DEVICE int __mul24(int x, int y) { return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8); }
__RG_DEVICE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__RG_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
__RG_DEVICE long long __mul64hi(long long x, long long y) { return (__int128)x * y >> 64; }
__RG_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (unsigned __int128)x * y >> 64; }
__RG_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__RG_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__RG_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__RG_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
__RG_DEVICE unsigned __sad(int x, int y, unsigned z) { return (x < y ? unsigned(y) - x : unsigned(x) - y) + z; }
__RG_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned z) { return (x < y ? y - x : x - y) + z; }

__RG_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) << shift % 32 >> 32;
}

__RG_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return ((unsigned long long)high << 32 | low) >> shift % 32;
}

// The instruction has a byte for each selector where CUDA has four bits.
__RG_DEVICE unsigned __byte_perm(unsigned x, unsigned y, unsigned selectors) {
  return __builtin_amdgcn_perm(y, x, (selectors & 7) | (selectors & 0x70) << 4 | (selectors & 0x700) << 8 | (selectors & 0x7000) << 12);
}

__RG_DEVICE int __dp4a(int x, int y, int sum) {
  _Pragma("unroll") for (int shift = 0; shift < 32; shift += 8) sum += unsigned((signed char)(x >> shift) * (signed char)(y >> shift));
  return sum;
}

__RG_DEVICE unsigned __dp4a(unsigned x, unsigned y, unsigned sum) {
  _Pragma("unroll") for (int shift = 0; shift < 32; shift += 8) sum += (x >> shift & 255) * (y >> shift & 255);
  return sum;
}

static __RG_DEVICE int abs(int x) { return x < 0 ? -unsigned(x) : x; }
static __RG_DEVICE long abs(long x) { return x < 0 ? -(unsigned long)x : x; }
static __RG_DEVICE long long abs(long long x) { return abs(long(x)); }
static __RG_DEVICE long labs(long x) { return abs(x); }
static __RG_DEVICE long long llabs(long long x) { return abs(x); }

// For any two numbers. With two type parameters they give way to std::min and to a file's own.
#define __RG_EXTREME(name, op)                                                                       \
  namespace __rg {                                                                                   \
  template <class T> __RG_BOTH T name(T a, T b) { return b op a ? b : a; }                           \
  __RG_BOTH float name(float a, float b) { return __builtin_f##name##f(a, b); }                      \
  __RG_BOTH double name(double a, double b) { return __builtin_f##name(a, b); }                      \
  }                                                                                                  \
  template <class A, class B, class Both = __rg::if_number<A, __rg::if_number<B, decltype(A() + B())>>> \
  __RG_BOTH Both name(A a, B b) { return __rg::name(Both(a), Both(b)); }                             \
  __RG_BOTH unsigned u##name(unsigned a, unsigned b) { return __rg::name(a, b); }                    \
  __RG_BOTH long long ll##name(long long a, long long b) { return __rg::name(a, b); }                \
  __RG_BOTH unsigned long long ull##name(unsigned long long a, unsigned long long b) { return __rg::name(a, b); }
__RG_EXTREME(min, <) __RG_EXTREME(max, >)
