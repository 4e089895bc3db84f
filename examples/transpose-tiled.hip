// Transpose, tiled: a tile in LDS makes both global accesses run along rows, and moves the column to where it meets the banks.
#include <hip/hip_runtime.h>

extern "C" __global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * 32, top = blockIdx.y * 32;
  // Tour (, profile): Lanes read a row of the matrix and write a row of the tile: few cache lines, and each lane in a bank of its own.
  tile[y][x] = in[(top + y) * n + left + x];
  __syncthreads();
  // Tour (, profile): A column of the tile is 32 words apart, and LDS has 32 banks. So 32 lanes queue at one bank. The card names the cure.
  float element = tile[x][y];
  // Tour (, profile): The store now runs along a row too, and takes one cache line for each row where the naive one takes 32.
  out[(left + y) * n + top + x] = element;
}
