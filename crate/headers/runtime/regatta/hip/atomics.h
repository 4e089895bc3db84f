// Atomics, all relaxed. They are templates, so that a file's own overload for some type takes their place.

#define __RG_ATOMIC(name, builtin, scope) \
  template <class T> __RG_DEVICE T name(T* address, __rg::same<T> value) { return builtin(address, value, __ATOMIC_RELAXED, scope); }

#define __RG_ATOMICS(suffix, scope, scope_name)                                                              \
  __RG_ATOMIC(atomicAdd##suffix, __hip_atomic_fetch_add, scope)                                              \
  __RG_ATOMIC(atomicMin##suffix, __hip_atomic_fetch_min, scope)                                              \
  __RG_ATOMIC(atomicMax##suffix, __hip_atomic_fetch_max, scope)                                              \
  __RG_ATOMIC(atomicAnd##suffix, __hip_atomic_fetch_and, scope)                                              \
  __RG_ATOMIC(atomicOr##suffix, __hip_atomic_fetch_or, scope)                                                \
  __RG_ATOMIC(atomicXor##suffix, __hip_atomic_fetch_xor, scope)                                              \
  __RG_ATOMIC(atomicExch##suffix, __hip_atomic_exchange, scope)                                              \
  template <class T> __RG_DEVICE T atomicSub##suffix(T* address, __rg::same<T> value) {                      \
    return atomicAdd##suffix(address, -value);                                                               \
  }                                                                                                          \
  template <class T> __RG_DEVICE T atomicCAS##suffix(T* address, __rg::same<T> seen, __rg::same<T> value) {  \
    __hip_atomic_compare_exchange_strong(address, &seen, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope);  \
    return seen;                                                                                             \
  }                                                                                                          \
  __RG_DEVICE unsigned atomicInc##suffix(unsigned* address, unsigned most) {                                 \
    return __builtin_amdgcn_atomic_inc32(address, most, __ATOMIC_RELAXED, scope_name);                       \
  }                                                                                                          \
  __RG_DEVICE unsigned atomicDec##suffix(unsigned* address, unsigned most) {                                 \
    return __builtin_amdgcn_atomic_dec32(address, most, __ATOMIC_RELAXED, scope_name);                       \
  }
__RG_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT, "agent")
__RG_ATOMICS(_block, __HIP_MEMORY_SCOPE_WORKGROUP, "workgroup")
__RG_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM, "")
__RG_ATOMIC(unsafeAtomicAdd, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT)
__RG_ATOMIC(safeAtomicAdd, __hip_atomic_fetch_add, __HIP_MEMORY_SCOPE_AGENT)
