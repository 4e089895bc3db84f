// Sum, convergent: the lanes that still work are neighbours, so whole waves drop out and the others stay full.
#include <hip/hip_runtime.h>

extern "C" __global__ void sum(const float* in, float* sums) {
  __shared__ float partial[512];
  unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * 512 + t];
  for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    // Tour (, profile): The first 256 lanes pass this test, then the first 128. A wave of which no lane passes jumps over the sum.
    if (t < step) {
      // Tour (, profile): The same additions as in the divergent sum take a quarter of the executions. Only when fewer lanes pass than a wave has is one part idle.
      partial[t] += partial[t + step];
    }
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}
