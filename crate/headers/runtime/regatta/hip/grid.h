// A thread's place in the grid; barriers, fences and clocks.

namespace __rg {
// The hidden arguments start with the number of blocks along each axis, and then their size.
struct hidden_arguments { unsigned blocks[3]; unsigned short threads[3]; };

__RG_DEVICE const hidden_arguments& hidden() { return *(const hidden_arguments*)__builtin_amdgcn_implicitarg_ptr(); }
}

#define __RG_AXIS(axis, value)                           \
  __declspec(property(get = get_##axis)) unsigned axis;  \
  static __RG_DEVICE unsigned get_##axis() { return value; }
#define __RG_COORDINATES(name, X, Y, Z)                            \
  struct __rg_##name {                                             \
    __RG_AXIS(x, X) __RG_AXIS(y, Y) __RG_AXIS(z, Z)                \
    __RG_DEVICE operator dim3() const { return {x, y, z}; }        \
    __RG_DEVICE operator uint3() const { return {x, y, z}; }       \
  };                                                               \
  static constexpr __device__ __attribute__((nodebug)) __rg_##name name{};
__RG_COORDINATES(threadIdx, __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(), __builtin_amdgcn_workitem_id_z())
__RG_COORDINATES(blockIdx, __builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z())
__RG_COORDINATES(blockDim, __rg::hidden().threads[0], __rg::hidden().threads[1], __rg::hidden().threads[2])
__RG_COORDINATES(gridDim, __rg::hidden().blocks[0], __rg::hidden().blocks[1], __rg::hidden().blocks[2])

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

namespace __rg {
__RG_DEVICE unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__RG_DEVICE unsigned block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
}

__RG_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__RG_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__RG_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

__RG_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The last barrier keeps the next call from clearing the count while a wave has yet to read it.
__RG_DEVICE int __syncthreads_count(int predicate) {
  __shared__ int count;
  if (__rg::thread_rank() == 0) count = 0;
  __syncthreads();
  if (predicate) __hip_atomic_fetch_add(&count, 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  int total = count;
  __syncthreads();
  return total;
}

__RG_DEVICE int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }
__RG_DEVICE int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }

__RG_DEVICE long long clock64() { return __builtin_readcyclecounter(); }
static __RG_DEVICE long long clock() { return clock64(); }
__RG_DEVICE void __trap() { __builtin_trap(); }

// Hints about caches, which the hardware decides for itself.
template <class T> __RG_DEVICE T __ldg(const T* address) { return *address; }
template <class T> __RG_DEVICE T __ldca(const T* address) { return *address; }
template <class T> __RG_DEVICE T __ldcs(const T* address) { return *address; }
template <class T> __RG_DEVICE void __stcs(T* address, __rg::same<T> value) { *address = value; }
