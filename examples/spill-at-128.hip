// Spilling at 128: with no launch bounds a workgroup may have 1024 work-items, which leaves 128 registers for 144 sums.
// With `__launch_bounds__(256)`, which is "amdgpu-flat-work-group-size"="1,256" in the IR, nothing spills.
constexpr int TILE = 12;

extern "C" __global__ void spill_at_128(const float* a, const float* b, float* c, unsigned depth) {
  float sum[TILE][TILE] = {};
#pragma nounroll
  for (unsigned k = 0; k < depth; k++) {
    const float* column = a + (k * blockDim.x + threadIdx.x) * TILE;
    const float* row = b + (k * blockDim.x + threadIdx.x) * TILE;
#pragma unroll
    for (int i = 0; i < TILE; i++)
#pragma unroll
      for (int j = 0; j < TILE; j++) sum[i][j] += column[i] * row[j];
  }
  float* tile = c + threadIdx.x * TILE * TILE;
#pragma unroll
  for (int i = 0; i < TILE * TILE; i++) tile[i] = sum[i / TILE][i % TILE];
}
