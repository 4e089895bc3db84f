// The atomics of OpenCL 1, which are relaxed, and those of 2.0.

#define __RG_ATOMIC(name, builtin, T, space, scope) \
  __RG_FUNCTION T name(volatile space T* address, T value) { return builtin(address, value, __ATOMIC_RELAXED, scope); }

#define __RG_ATOMICS_IN(prefix, T, space, scope)                                                    \
  __RG_ATOMIC(prefix##add, __scoped_atomic_fetch_add, T, space, scope)                              \
  __RG_ATOMIC(prefix##sub, __scoped_atomic_fetch_sub, T, space, scope)                              \
  __RG_ATOMIC(prefix##min, __scoped_atomic_fetch_min, T, space, scope)                              \
  __RG_ATOMIC(prefix##max, __scoped_atomic_fetch_max, T, space, scope)                              \
  __RG_ATOMIC(prefix##and, __scoped_atomic_fetch_and, T, space, scope)                              \
  __RG_ATOMIC(prefix##or, __scoped_atomic_fetch_or, T, space, scope)                                \
  __RG_ATOMIC(prefix##xor, __scoped_atomic_fetch_xor, T, space, scope)                              \
  __RG_ATOMIC(prefix##xchg, __scoped_atomic_exchange_n, T, space, scope)                            \
  __RG_FUNCTION T prefix##inc(volatile space T* address) { return prefix##add(address, (T)1); }     \
  __RG_FUNCTION T prefix##dec(volatile space T* address) { return prefix##sub(address, (T)1); }     \
  __RG_FUNCTION T prefix##cmpxchg(volatile space T* address, T seen, T value) {                     \
    __scoped_atomic_compare_exchange_n(address, &seen, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
    return seen;                                                                                    \
  }
#define __RG_ATOMICS(prefix, T) \
  __RG_ATOMICS_IN(prefix, T, __global, __MEMORY_SCOPE_DEVICE) __RG_ATOMICS_IN(prefix, T, __local, __MEMORY_SCOPE_WRKGRP)
__RG_ATOMICS(atomic_, int) __RG_ATOMICS(atomic_, uint)
__RG_ATOMICS(atom_, int) __RG_ATOMICS(atom_, uint) __RG_ATOMICS(atom_, long) __RG_ATOMICS(atom_, ulong)
__RG_FUNCTION float atomic_xchg(volatile __global float* address, float value) { return as_float(atomic_xchg((volatile __global int*)address, as_int(value))); }
__RG_FUNCTION float atomic_xchg(volatile __local float* address, float value) { return as_float(atomic_xchg((volatile __local int*)address, as_int(value))); }

#if __OPENCL_C_VERSION__ >= 200
// The scope may be left out, and without `_explicit` the order too.
#define __RG_ORDER_AND_SCOPE(order, scope, ...) order, scope
#define __RG_EXPLICIT(...) __RG_ORDER_AND_SCOPE(__VA_ARGS__, memory_scope_device, )
#define atomic_init __opencl_atomic_init
#define atomic_load_explicit(p, ...) __opencl_atomic_load(p, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_store_explicit(p, x, ...) __opencl_atomic_store(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_exchange_explicit(p, x, ...) __opencl_atomic_exchange(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_fetch_add_explicit(p, x, ...) __opencl_atomic_fetch_add(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_fetch_sub_explicit(p, x, ...) __opencl_atomic_fetch_sub(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_fetch_min_explicit(p, x, ...) __opencl_atomic_fetch_min(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_fetch_max_explicit(p, x, ...) __opencl_atomic_fetch_max(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_fetch_and_explicit(p, x, ...) __opencl_atomic_fetch_and(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_fetch_or_explicit(p, x, ...) __opencl_atomic_fetch_or(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_fetch_xor_explicit(p, x, ...) __opencl_atomic_fetch_xor(p, x, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_compare_exchange_strong_explicit(p, seen, x, order, ...) \
  __opencl_atomic_compare_exchange_strong(p, seen, x, order, __RG_EXPLICIT(__VA_ARGS__))
#define atomic_compare_exchange_weak_explicit atomic_compare_exchange_strong_explicit
#define atomic_load(p) atomic_load_explicit(p, memory_order_seq_cst)
#define atomic_store(p, x) atomic_store_explicit(p, x, memory_order_seq_cst)
#define atomic_exchange(p, x) atomic_exchange_explicit(p, x, memory_order_seq_cst)
#define atomic_fetch_add(p, x) atomic_fetch_add_explicit(p, x, memory_order_seq_cst)
#define atomic_fetch_sub(p, x) atomic_fetch_sub_explicit(p, x, memory_order_seq_cst)
#define atomic_fetch_min(p, x) atomic_fetch_min_explicit(p, x, memory_order_seq_cst)
#define atomic_fetch_max(p, x) atomic_fetch_max_explicit(p, x, memory_order_seq_cst)
#define atomic_fetch_and(p, x) atomic_fetch_and_explicit(p, x, memory_order_seq_cst)
#define atomic_fetch_or(p, x) atomic_fetch_or_explicit(p, x, memory_order_seq_cst)
#define atomic_fetch_xor(p, x) atomic_fetch_xor_explicit(p, x, memory_order_seq_cst)
#define atomic_compare_exchange_strong(p, seen, x) \
  atomic_compare_exchange_strong_explicit(p, seen, x, memory_order_seq_cst, memory_order_seq_cst)
#define atomic_compare_exchange_weak atomic_compare_exchange_strong
#endif
