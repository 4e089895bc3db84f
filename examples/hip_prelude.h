// The little of HIP's headers that the examples use, so that plain clang compiles them.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(size) __attribute__((amdgpu_flat_work_group_size(1, size)))

constexpr int warpSize = 64;

#define COORDINATES(name, X, Y)                                            \
  struct name##_t {                                                        \
    __declspec(property(get = get_x)) unsigned x;                          \
    __declspec(property(get = get_y)) unsigned y;                          \
    __attribute__((device, always_inline)) static unsigned get_x() { return X(); } \
    __attribute__((device, always_inline)) static unsigned get_y() { return Y(); } \
  };                                                                       \
  extern const __device__ __attribute__((weak)) name##_t name;
COORDINATES(threadIdx, __builtin_amdgcn_workitem_id_x, __builtin_amdgcn_workitem_id_y)
COORDINATES(blockIdx, __builtin_amdgcn_workgroup_id_x, __builtin_amdgcn_workgroup_id_y)
COORDINATES(blockDim, __builtin_amdgcn_workgroup_size_x, __builtin_amdgcn_workgroup_size_y)

__device__ inline void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <class T> __device__ inline T __shfl_xor(T value, int mask) {
  int lane = __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0));
  return __builtin_bit_cast(T, __builtin_amdgcn_ds_bpermute((lane ^ mask) << 2, __builtin_bit_cast(int, value)));
}

template <class T> __device__ inline T atomicAdd(T* address, T value) {
  return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

extern "C" int hipLaunchKernel(...);
