// Sum, divergent: in each round the lanes that still work lie further apart, so every wave runs with most of its lanes idle.
#include <hip/hip_runtime.h>

extern "C" __global__ void sum(const float* in, float* sums) {
  __shared__ float partial[512];
  unsigned t = threadIdx.x;
  partial[t] = in[blockIdx.x * 512 + t];
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
    // Tour (, profile): Every second lane passes this test, then every fourth, and so on. Until they are more than a wave apart, no wave can skip the sum.
    if ((t & (2 * step - 1)) == 0) {
      // Tour (, profile): So these instructions are issued for every wave, for a handful of lanes. Set the heat to Idle lanes, and compare the convergent sum.
      partial[t] += partial[t + step];
    }
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}
