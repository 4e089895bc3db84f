// Shuffles, ballots and reductions among the lanes of a warp.

namespace __rg {
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr int wave_size = 32;
__RG_DEVICE unsigned lane() { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }
__RG_DEVICE unsigned long long wave_ballot(bool predicate) { return __builtin_amdgcn_ballot_w32(predicate); }
#else
constexpr int wave_size = 64;
__RG_DEVICE unsigned lane() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
__RG_DEVICE unsigned long long wave_ballot(bool predicate) { return __builtin_amdgcn_ballot_w64(predicate); }
#endif

// The ballot of the `width` lanes around this one.
__RG_DEVICE unsigned long long ballot(bool predicate, int width) {
  if (width == wave_size) return wave_ballot(predicate);
  return wave_ballot(predicate) >> (lane() & -width) & ((1ull << width) - 1);
}

template <class T> __RG_DEVICE T read_lane(T value, unsigned source) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  _Pragma("unroll") for (int& word : words) word = __builtin_amdgcn_ds_bpermute(source << 2, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}

#ifdef __REGATTA_CUDA__
constexpr int warp_size = 32;
typedef unsigned lane_mask;
#else
constexpr int warp_size = wave_size;
typedef unsigned long long lane_mask;
#endif
}

static constexpr int warpSize = __rg::warp_size;

__RG_DEVICE unsigned __lane_id() { return __rg::lane() % warpSize; }
__RG_DEVICE __rg::lane_mask __ballot(int predicate) { return __rg::ballot(predicate, warpSize); }
__RG_DEVICE __rg::lane_mask __activemask() { return __ballot(1); }
__RG_DEVICE __rg::lane_mask __lanemask_lt() { return (__rg::lane_mask(1) << __lane_id()) - 1; }
__RG_DEVICE int __any(int predicate) { return __ballot(predicate) != 0; }
__RG_DEVICE int __all(int predicate) { return __ballot(!predicate) == 0; }

template <class T> __RG_DEVICE T __shfl(T value, int source, int width = warpSize) {
  return __rg::read_lane(value, (__rg::lane() & -width) + (source & (width - 1)));
}

template <class T> __RG_DEVICE T __shfl_up(T value, unsigned delta, int width = warpSize) {
  unsigned self = __rg::lane();
  return __rg::read_lane(value, (self & (width - 1)) < delta ? self : self - delta);
}

template <class T> __RG_DEVICE T __shfl_down(T value, unsigned delta, int width = warpSize) {
  unsigned self = __rg::lane();
  return __rg::read_lane(value, (self & (width - 1)) + delta >= unsigned(width) ? self : self + delta);
}

// A lane may read from an earlier group of `width`, but not from a later one.
template <class T> __RG_DEVICE T __shfl_xor(T value, int mask, int width = warpSize) {
  unsigned self = __rg::lane(), source = self ^ mask;
  return __rg::read_lane(value, mask >= width && source > (self | (width - 1)) ? self : source);
}

template <class T> __RG_DEVICE __rg::lane_mask __match_any(T value) {
  unsigned char own[sizeof(T)];
  __builtin_memcpy(own, &value, sizeof(T));
  __rg::lane_mask same = __activemask();
  _Pragma("nounroll") for (unsigned bit = 0; bit < 8 * sizeof(T); bit++) {
    bool is_set = own[bit / 8] >> bit % 8 & 1;
    __rg::lane_mask set = __ballot(is_set);
    same &= is_set ? set : ~set;
  }
  return same;
}

// The lanes of a wave run together, so a mask only says whose values count.
__RG_DEVICE void __syncwarp(__rg::lane_mask = -1) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// A mask of 32 bits in HIP would silently leave out half of a wave.
#define __RG_CHECK_MASK                                                                     \
  static_assert(8 * sizeof(Mask) >= warpSize, "a warp has 64 lanes here, so the mask needs 64 bits; " \
                                              "in a CUDA file a warp has 32")
#define __RG_MASKED(Result, name, result) \
  template <class Mask, class T> __RG_DEVICE Result name(Mask mask, T value) { __RG_CHECK_MASK; return result; }
__RG_MASKED(__rg::lane_mask, __ballot_sync, __ballot(bool(value)) & mask)
__RG_MASKED(int, __any_sync, __ballot_sync(mask, value) != 0)
__RG_MASKED(int, __all_sync, __ballot_sync(mask, !value) == 0)
__RG_MASKED(__rg::lane_mask, __match_any_sync, __match_any(value) & mask)

#define __RG_SHUFFLE(name)                                                                              \
  template <class Mask, class T> __RG_DEVICE T name##_sync(Mask, T value, int by, int width = warpSize) { \
    __RG_CHECK_MASK;                                                                                    \
    return name(value, by, width);                                                                      \
  }
__RG_SHUFFLE(__shfl) __RG_SHUFFLE(__shfl_up) __RG_SHUFFLE(__shfl_down) __RG_SHUFFLE(__shfl_xor)

// A whole warp takes a butterfly. Lanes that are not there cannot pass values on, so any other set goes lane by lane.
#define __RG_REDUCTION(name, combined)                                                      \
  template <class Mask, class T> __RG_DEVICE T __reduce_##name##_sync(Mask mask, T value) { \
    __rg::lane_mask rest = __ballot_sync(mask, true);                                       \
    T a = value, b;                                                                         \
    if (__builtin_popcountll(rest) == warpSize) {                                           \
      _Pragma("unroll") for (int step = 1; step < warpSize; step *= 2) b = __shfl_xor(a, step), a = combined; \
      return a;                                                                             \
    }                                                                                       \
    a = __shfl(value, __builtin_ctzll(rest));                                               \
    while (rest &= rest - 1) b = __shfl(value, __builtin_ctzll(rest)), a = combined;        \
    return a;                                                                               \
  }
__RG_REDUCTION(add, a + b) __RG_REDUCTION(min, b < a ? b : a) __RG_REDUCTION(max, b > a ? b : a)
__RG_REDUCTION(and, a & b) __RG_REDUCTION(or, a | b) __RG_REDUCTION(xor, a ^ b)
