// The short vectors, such as float4. HIP's have constructors and arithmetic; CUDA's are plain structs.

#define __RG_FIELDS_1 x
#define __RG_FIELDS_2 x, y
#define __RG_FIELDS_3 x, y, z
#define __RG_FIELDS_4 x, y, z, w
#define __RG_VECTOR_ALIGNMENT(T, N) alignas(N == 3 ? sizeof(T) : N * sizeof(T) > 16 ? 16 : N * sizeof(T))

#ifdef __REGATTA_CUDA__
#define __RG_VECTOR(name, T, N) struct __RG_VECTOR_ALIGNMENT(T, N) name##N { T __RG_FIELDS_##N; };
#else
// ROCm's name for the template, so that a kernel has the same symbol with either set of headers.
template <class T, unsigned N> struct HIP_vector_type;
#define __RG_VECTOR(name, T, N) typedef HIP_vector_type<T, N> name##N;

#define __RG_VECTOR_TEMPLATE(N, ...)                                                                   \
  template <class T> struct __RG_VECTOR_ALIGNMENT(T, N) HIP_vector_type<T, N> {                        \
    T __RG_FIELDS_##N;                                                                                 \
    HIP_vector_type() = default;                                                                       \
    __VA_ARGS__                                                                                        \
  };
#define __RG_SPLAT(...) template <class U, class = __rg::if_number<U, void>> __RG_BOTH constexpr explicit HIP_vector_type(U all) : HIP_vector_type(__VA_ARGS__) {}
__RG_VECTOR_TEMPLATE(1, __RG_BOTH constexpr HIP_vector_type(T x) : x(x) {})
__RG_VECTOR_TEMPLATE(2, template <class A, class B> __RG_BOTH constexpr HIP_vector_type(A x, B y) : x(x), y(y) {}
                     __RG_SPLAT(all, all))
__RG_VECTOR_TEMPLATE(3, template <class A, class B, class C>
                     __RG_BOTH constexpr HIP_vector_type(A x, B y, C z) : x(x), y(y), z(z) {}
                     __RG_SPLAT(all, all, all))
__RG_VECTOR_TEMPLATE(4, template <class A, class B, class C, class D>
                     __RG_BOTH constexpr HIP_vector_type(A x, B y, C z, D w) : x(x), y(y), z(z), w(w) {}
                     __RG_SPLAT(all, all, all, all))

#define __RG_EACH _Pragma("unroll") for (unsigned i = 0; i < N; i++)
#define __RG_V HIP_vector_type<T, N>
#define __RG_VECTOR_FUNCTION template <class T, unsigned N> __RG_BOTH
#define __RG_VECTOR_OPERATOR(op)                                                                                 \
  __RG_VECTOR_FUNCTION __RG_V operator op(__RG_V a, __RG_V b) { __RG_EACH (&a.x)[i] op##= (&b.x)[i]; return a; } \
  __RG_VECTOR_FUNCTION __RG_V operator op(__RG_V a, __rg::same<T> b) { return a op __RG_V(b); }                  \
  __RG_VECTOR_FUNCTION __RG_V operator op(__rg::same<T> a, __RG_V b) { return __RG_V(a) op b; }                  \
  __RG_VECTOR_FUNCTION __RG_V& operator op##=(__RG_V& a, __RG_V b) { return a = a op b; }                        \
  __RG_VECTOR_FUNCTION __RG_V& operator op##=(__RG_V& a, __rg::same<T> b) { return a = a op b; }
__RG_VECTOR_OPERATOR(+) __RG_VECTOR_OPERATOR(-) __RG_VECTOR_OPERATOR(*) __RG_VECTOR_OPERATOR(/) __RG_VECTOR_OPERATOR(%)
__RG_VECTOR_OPERATOR(&) __RG_VECTOR_OPERATOR(|) __RG_VECTOR_OPERATOR(^) __RG_VECTOR_OPERATOR(<<) __RG_VECTOR_OPERATOR(>>)
__RG_VECTOR_FUNCTION __RG_V operator-(__RG_V a) { __RG_EACH (&a.x)[i] = -(&a.x)[i]; return a; }
__RG_VECTOR_FUNCTION __RG_V operator~(__RG_V a) { __RG_EACH (&a.x)[i] = ~(&a.x)[i]; return a; }
__RG_VECTOR_FUNCTION bool operator==(__RG_V a, __RG_V b) { __RG_EACH if ((&a.x)[i] != (&b.x)[i]) return false; return true; }
__RG_VECTOR_FUNCTION bool operator!=(__RG_V a, __RG_V b) { return !(a == b); }
#endif

#define __RG_VECTORS(name, T)                                                               \
  __RG_VECTOR(name, T, 1) __RG_VECTOR(name, T, 2) __RG_VECTOR(name, T, 3) __RG_VECTOR(name, T, 4) \
  __RG_BOTH name##1 make_##name##1(T x) { return {x}; }                                     \
  __RG_BOTH name##2 make_##name##2(T x, T y) { return {x, y}; }                             \
  __RG_BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                     \
  __RG_BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#ifdef __REGATTA_CUDA__
__RG_VECTORS(char, signed char)
#else
__RG_VECTORS(char, char)
#endif
__RG_VECTORS(uchar, unsigned char) __RG_VECTORS(short, short) __RG_VECTORS(ushort, unsigned short)
__RG_VECTORS(int, int) __RG_VECTORS(uint, unsigned) __RG_VECTORS(long, long) __RG_VECTORS(ulong, unsigned long)
__RG_VECTORS(longlong, long long) __RG_VECTORS(ulonglong, unsigned long long)
__RG_VECTORS(float, float) __RG_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  __RG_BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __RG_BOTH constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  __RG_BOTH constexpr operator uint3() const { return {x, y, z}; }
};
