// Conversions, selection, and loads, stores and copies of vectors.

#define __RG_CONVERT_VECTOR(To, From, suffix, N) \
  __RG_FUNCTION To##N convert_##To##N##suffix(From##N x) __RG_MAP(To, N, convert_##To##suffix(x[i]))
#define __RG_CONVERT(To, From, suffix, value) \
  __RG_FUNCTION To convert_##To##suffix(From x) { return value; } __RG_VECTORS(__RG_CONVERT_VECTOR, To, From, suffix)

#define __RG_FROM_INTEGERS(X, ...)                                                       \
  X(__VA_ARGS__, char) X(__VA_ARGS__, uchar) X(__VA_ARGS__, short) X(__VA_ARGS__, ushort) \
  X(__VA_ARGS__, int) X(__VA_ARGS__, uint) X(__VA_ARGS__, long) X(__VA_ARGS__, ulong)
#define __RG_FROM_FLOATS(X, ...) X(__VA_ARGS__, half) X(__VA_ARGS__, float) X(__VA_ARGS__, double)

// To a float, only the rounding to nearest is here.
#define __RG_TO_FLOAT(To, From) __RG_CONVERT(To, From, , x) __RG_CONVERT(To, From, _rte, x)
#define __RG_INTEGER_TO_INTEGER(To, least, most, From) \
  __RG_CONVERT(To, From, , x) __RG_CONVERT(To, From, _sat, x < 0 ? ((long)x < (long)least ? least : (To)x) : (ulong)x > most ? most : (To)x)
#define __RG_ROUNDED(To, From, suffix, round) \
  __RG_CONVERT(To, From, suffix, round(x)) __RG_CONVERT(To, From, _sat##suffix, convert_##To##_sat(round(x)))
#define __RG_FLOAT_TO_INTEGER(To, least, most, From)                                                    \
  __RG_CONVERT(To, From, , x)                                                                           \
  __RG_CONVERT(To, From, _sat, x >= (From)most ? most : x <= (From)least ? least : x == x ? (To)x : 0)  \
  __RG_ROUNDED(To, From, _rte, rint) __RG_ROUNDED(To, From, _rtz, ) __RG_ROUNDED(To, From, _rtp, ceil)  \
  __RG_ROUNDED(To, From, _rtn, floor)
#define __RG_TO_INTEGER(To, least, most) \
  __RG_FROM_INTEGERS(__RG_INTEGER_TO_INTEGER, To, least, most) __RG_FROM_FLOATS(__RG_FLOAT_TO_INTEGER, To, least, most)
__RG_TO_INTEGER(char, CHAR_MIN, CHAR_MAX) __RG_TO_INTEGER(uchar, 0, UCHAR_MAX)
__RG_TO_INTEGER(short, SHRT_MIN, SHRT_MAX) __RG_TO_INTEGER(ushort, 0, USHRT_MAX)
__RG_TO_INTEGER(int, INT_MIN, INT_MAX) __RG_TO_INTEGER(uint, 0, UINT_MAX)
__RG_TO_INTEGER(long, LONG_MIN, LONG_MAX) __RG_TO_INTEGER(ulong, 0, ULONG_MAX)
__RG_FROM_INTEGERS(__RG_TO_FLOAT, half) __RG_FROM_INTEGERS(__RG_TO_FLOAT, float) __RG_FROM_INTEGERS(__RG_TO_FLOAT, double)
__RG_FROM_FLOATS(__RG_TO_FLOAT, half) __RG_FROM_FLOATS(__RG_TO_FLOAT, float) __RG_FROM_FLOATS(__RG_TO_FLOAT, double)

// The operator tests a scalar for zero and an element for its highest bit, as `select` does.
#define __RG_SELECT(T, I, N)                                                       \
  __RG_FUNCTION T##N select(T##N x, T##N y, I##N choice) { return choice ? y : x; } \
  __RG_FUNCTION T##N select(T##N x, T##N y, u##I##N choice) { return as_##I##N(choice) ? y : x; }

#define __RG_LOAD(T, N, space) __RG_FUNCTION T##N vload##N(size_t index, const space T* from) __RG_MAP(T, N, from[index * N + i])
#define __RG_STORE(T, N, space)                                      \
  __RG_FUNCTION void vstore##N(T##N x, size_t index, space T* to) {  \
    _Pragma("unroll") for (int i = 0; i < N; i++) to[index * N + i] = x[i]; \
  }
#define __RG_ACCESSES(T, N) __RG_SPACES(__RG_LOAD, T, N) __RG_LOAD(T, N, __constant) __RG_SPACES(__RG_STORE, T, N)

// The work-items share the copy, and waiting for it is a barrier.
#define __RG_COPY(T, to_space, from_space)                                                                          \
  __RG_FUNCTION event_t async_work_group_copy(to_space T* to, const from_space T* from, size_t count, event_t event) { \
    for (size_t i = get_local_linear_id(); i < count; i += __rg_group_size()) to[i] = from[i];                      \
    return event;                                                                                                   \
  }
#define __RG_COPIES(T, N)                                            \
  __RG_COPY(T##N, __local, __global) __RG_COPY(T##N, __global, __local) \
  __RG_FUNCTION void prefetch(const __global T##N* from, size_t count) {}
__RG_FUNCTION void wait_group_events(int count, event_t* events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

#define __RG_SHUFFLE(T, I, M, N)                                                                        \
  __RG_FUNCTION T##N shuffle(T##M x, u##I##N mask) __RG_MAP(T, N, x[mask[i] % M])                       \
  __RG_FUNCTION T##N shuffle2(T##M x, T##M y, u##I##N mask) __RG_MAP(T, N, mask[i] & M ? y[mask[i] % M] : x[mask[i] % M])
#define __RG_SHUFFLES(T, I, M) __RG_SHUFFLE(T, I, M, 2) __RG_SHUFFLE(T, I, M, 4) __RG_SHUFFLE(T, I, M, 8) __RG_SHUFFLE(T, I, M, 16)

// I is the signed integer as wide as T.
#define __RG_DATA(T, I)                                                                  \
  __RG_WIDTHS(__RG_SELECT, T, I) __RG_VECTORS(__RG_ACCESSES, T) __RG_WIDTHS(__RG_COPIES, T) \
  __RG_SHUFFLES(T, I, 2) __RG_SHUFFLES(T, I, 4) __RG_SHUFFLES(T, I, 8) __RG_SHUFFLES(T, I, 16)
__RG_DATA(char, char) __RG_DATA(uchar, char) __RG_DATA(short, short) __RG_DATA(ushort, short) __RG_DATA(half, short)
__RG_DATA(int, int) __RG_DATA(uint, int) __RG_DATA(float, int) __RG_DATA(long, long) __RG_DATA(ulong, long)
__RG_DATA(double, long)

#define __RG_LOAD_HALVES(space, N) \
  __RG_FUNCTION float##N vload_half##N(size_t index, const space half* from) { return convert_float##N(vload##N(index, from)); }
#define __RG_STORE_HALVES(space, N) \
  __RG_FUNCTION void vstore_half##N(float##N x, size_t index, space half* to) { vstore##N(convert_half##N(x), index, to); }
#define __RG_HALF_LOADS(T, space) \
  __RG_FUNCTION T vload_half(size_t index, const space half* from) { return from[index]; } __RG_VECTORS(__RG_LOAD_HALVES, space)
#define __RG_HALF_STORES(T, space) \
  __RG_FUNCTION void vstore_half(T x, size_t index, space half* to) { to[index] = x; } __RG_VECTORS(__RG_STORE_HALVES, space)
__RG_SPACES(__RG_HALF_LOADS, float) __RG_HALF_LOADS(float, __constant) __RG_SPACES(__RG_HALF_STORES, float)
