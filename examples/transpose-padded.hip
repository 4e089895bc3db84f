// Transpose, padded: one more word in each row of the tile puts a column's 32 elements into 32 banks.
#include <hip/hip_runtime.h>

extern "C" __global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][33];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * 32, top = blockIdx.y * 32;
  // Tour (, profile): A row of the tile is written as before. The 33rd word of each row is never used.
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  // Tour (, profile): Each row starts one bank further on, so a column is spread over all of them, and 32 lanes take one cycle in place of 32.
  float element = tile[x][y];
  // Tour (, profile): No line has a conflict or a cache line too many. What is left is the wait for memory, which other waves can hide.
  out[(left + y) * n + top + x] = element;
}
