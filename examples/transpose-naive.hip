// Transpose, naive: lanes read along a row and write down a column, so each lane's store takes a cache line of its own.
#include <hip/hip_runtime.h>

extern "C" __global__ void transpose(const float* in, float* out, int n) {
  int x = blockIdx.x * 32 + threadIdx.x;
  int y = blockIdx.y * 32 + threadIdx.y;
  // Tour (, profile): A wave is two rows of 32 lanes, or on a Radeon one. Each row reads 128 neighbouring bytes, which is one cache line.
  float element = in[y * n + x];
  // Tour (, profile): The same lanes write a column. They touch 32 lines, and a row of lanes uses 4 bytes of each. The tiled transpose mends that.
  out[x * n + y] = element;
}
