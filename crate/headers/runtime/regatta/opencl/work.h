// Work-items, barriers and sub-groups. Regatta has those that are only declared here built in.

#define __RG_QUERY __attribute__((overloadable, const))
size_t __RG_QUERY get_global_id(uint), __RG_QUERY get_local_id(uint), __RG_QUERY get_group_id(uint);
size_t __RG_QUERY get_global_size(uint), __RG_QUERY get_local_size(uint), __RG_QUERY get_enqueued_local_size(uint);
size_t __RG_QUERY get_num_groups(uint), __RG_QUERY get_global_offset(uint);
size_t __RG_QUERY get_global_linear_id(void), __RG_QUERY get_local_linear_id(void);
uint __RG_QUERY get_work_dim(void), __RG_QUERY get_sub_group_id(void), __RG_QUERY get_sub_group_local_id(void);

__attribute__((overloadable, convergent)) void barrier(cl_mem_fence_flags);
__attribute__((overloadable, convergent)) void work_group_barrier(cl_mem_fence_flags);
__attribute__((overloadable, convergent)) void work_group_barrier(cl_mem_fence_flags, memory_scope);
__attribute__((overloadable)) void mem_fence(cl_mem_fence_flags);
__attribute__((overloadable)) void read_mem_fence(cl_mem_fence_flags);
__attribute__((overloadable)) void write_mem_fence(cl_mem_fence_flags);

#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define __RG_WAVE 32
#define __rg_ballot __builtin_amdgcn_ballot_w32
#else
#define __RG_WAVE 64
#define __rg_ballot __builtin_amdgcn_ballot_w64
#endif

__RG_FUNCTION uint __rg_group_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }
__RG_FUNCTION uint get_num_sub_groups(void) { return (__rg_group_size() + __RG_WAVE - 1) / __RG_WAVE; }
__RG_FUNCTION uint get_max_sub_group_size(void) { return __builtin_elementwise_min(__rg_group_size(), (uint)__RG_WAVE); }

__RG_FUNCTION uint get_sub_group_size(void) {
  return __builtin_elementwise_min(__rg_group_size() - get_sub_group_id() * __RG_WAVE, (uint)__RG_WAVE);
}

__RG_FUNCTION int sub_group_any(int predicate) { return __rg_ballot(predicate != 0) != 0; }
__RG_FUNCTION int sub_group_all(int predicate) { return __rg_ballot(predicate == 0) == 0; }

__RG_FUNCTION void sub_group_barrier(cl_mem_fence_flags flags) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// A scan reads only from lower lanes, so it also serves the last sub-group, which may not be full.
#define __RG_SCAN(T, name, combined)                                          \
  __RG_FUNCTION T sub_group_scan_inclusive_##name(T a) {                      \
    _Pragma("unroll") for (uint step = 1; step < __RG_WAVE; step *= 2) {      \
      T b = sub_group_shuffle_up(a, step);                                    \
      if (get_sub_group_local_id() >= step) a = combined;                     \
    }                                                                         \
    return a;                                                                 \
  }                                                                           \
  __RG_FUNCTION T sub_group_reduce_##name(T a) {                              \
    return sub_group_shuffle(sub_group_scan_inclusive_##name(a), get_sub_group_size() - 1); \
  }

#define __RG_SUB_GROUP(T)                                                                                          \
  __RG_FUNCTION T sub_group_shuffle(T x, uint lane) {                                                              \
    union { T value; int words[sizeof(T) / 4]; } moved = {x};                                                      \
    _Pragma("unroll") for (int i = 0; i < sizeof(T) / 4; i++)                                                      \
      moved.words[i] = __builtin_amdgcn_ds_bpermute(lane << 2, moved.words[i]);                                    \
    return moved.value;                                                                                            \
  }                                                                                                                \
  __RG_FUNCTION T sub_group_broadcast(T x, uint lane) { return sub_group_shuffle(x, lane); }                       \
  __RG_FUNCTION T sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle(x, get_sub_group_local_id() ^ mask); } \
  __RG_FUNCTION T sub_group_shuffle_up(T x, uint by) { return sub_group_shuffle(x, get_sub_group_local_id() - by); }      \
  __RG_FUNCTION T sub_group_shuffle_down(T x, uint by) { return sub_group_shuffle(x, get_sub_group_local_id() + by); }    \
  __RG_SCAN(T, add, a + b) __RG_SCAN(T, min, b < a ? b : a) __RG_SCAN(T, max, b > a ? b : a)                       \
  __RG_FUNCTION T sub_group_scan_exclusive_add(T x) {                                                              \
    T before = sub_group_shuffle_up(sub_group_scan_inclusive_add(x), 1);                                           \
    return get_sub_group_local_id() ? before : 0;                                                                  \
  }
__RG_SUB_GROUP(int) __RG_SUB_GROUP(uint) __RG_SUB_GROUP(long) __RG_SUB_GROUP(ulong)
__RG_SUB_GROUP(float) __RG_SUB_GROUP(double)
