// Cooperative groups: the block, its tiles, and the grid.
#pragma once
#include <regatta/hip.h>

namespace cooperative_groups {

// The block, or a tile of it that is no wider than a wave.
class thread_group {
  unsigned tile;

public:
  __RG_DEVICE explicit thread_group(unsigned tile) : tile(tile) {}
  __RG_DEVICE unsigned size() const { return tile ? tile : __rg::block_threads(); }
  __RG_DEVICE unsigned num_threads() const { return size(); }
  __RG_DEVICE unsigned thread_rank() const { return tile ? __rg::lane() & (tile - 1) : __rg::thread_rank(); }
  __RG_DEVICE void sync() const { tile ? __syncwarp() : __syncthreads(); }
};

struct thread_block : thread_group {
  __RG_DEVICE thread_block() : thread_group(0) {}
  static __RG_DEVICE dim3 group_index() { return blockIdx; }
  static __RG_DEVICE dim3 thread_index() { return threadIdx; }
  static __RG_DEVICE dim3 group_dim() { return blockDim; }
  static __RG_DEVICE dim3 dim_threads() { return blockDim; }
};

template <unsigned N, class Parent = void> struct thread_block_tile : thread_group {
  static_assert(N <= __rg::wave_size && (N & (N - 1)) == 0, "a tile is a power of two, and no wider than a wave");
  unsigned __parent_rank, __parent_size;

  template <class Group> __RG_DEVICE explicit thread_block_tile(const Group& parent)
      : thread_group(N), __parent_rank(parent.thread_rank()), __parent_size(parent.size()) {}
  static __RG_BOTH constexpr unsigned size() { return N; }
  static __RG_BOTH constexpr unsigned num_threads() { return N; }
  __RG_DEVICE unsigned meta_group_rank() const { return __parent_rank / N; }
  __RG_DEVICE unsigned meta_group_size() const { return (__parent_size + N - 1) / N; }
  template <class T> __RG_DEVICE T shfl(T value, int source) const { return __shfl(value, source, N); }
  template <class T> __RG_DEVICE T shfl_up(T value, unsigned delta) const { return __shfl_up(value, delta, N); }
  template <class T> __RG_DEVICE T shfl_down(T value, unsigned delta) const { return __shfl_down(value, delta, N); }
  template <class T> __RG_DEVICE T shfl_xor(T value, int mask) const { return __shfl_xor(value, mask, N); }
  __RG_DEVICE unsigned long long ballot(int predicate) const { return __rg::ballot(predicate, N); }
  __RG_DEVICE int any(int predicate) const { return ballot(predicate) != 0; }
  __RG_DEVICE int all(int predicate) const { return ballot(!predicate) == 0; }
};

// It has no sync(), which needs a cooperative launch and a library for the hardware's barrier.
struct grid_group {
  static __RG_DEVICE size_t num_blocks() { return size_t(gridDim.x) * gridDim.y * gridDim.z; }
  static __RG_DEVICE size_t block_rank() { return (size_t(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  static __RG_DEVICE size_t size() { return num_blocks() * __rg::block_threads(); }
  static __RG_DEVICE size_t num_threads() { return size(); }
  static __RG_DEVICE size_t thread_rank() { return block_rank() * __rg::block_threads() + __rg::thread_rank(); }
};

__RG_DEVICE thread_block this_thread_block() { return {}; }
__RG_DEVICE grid_group this_grid() { return {}; }
__RG_DEVICE void sync(const thread_group& group) { group.sync(); }

__RG_DEVICE thread_group tiled_partition(const thread_group&, unsigned size) {
  if (size > __rg::wave_size || (size & (size - 1))) __builtin_trap();
  return thread_group(size);
}

template <unsigned N, class Group> __RG_DEVICE thread_block_tile<N> tiled_partition(const Group& parent) {
  return thread_block_tile<N>(static_cast<const thread_group&>(parent));
}

template <class T> struct plus { __RG_DEVICE T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __RG_DEVICE T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __RG_DEVICE T operator()(T a, T b) const { return a < b ? b : a; } };

template <unsigned N, class T, class Combine> __RG_DEVICE T reduce(const thread_block_tile<N>& tile, T value, Combine combine) {
  _Pragma("unroll") for (unsigned step = N / 2; step > 0; step /= 2) value = combine(value, tile.shfl_xor(value, step));
  return value;
}

}
