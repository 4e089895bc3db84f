// A missing barrier: two waves reverse an array through LDS, and nothing makes either wait for the other.
#include <hip/hip_runtime.h>

extern "C" __global__ void reverse(int* data) {
  __shared__ int staged[128];
  unsigned t = threadIdx.x;
  // Tour (, profile): Each wave writes its half of the array. Lanes of one wave run in step, but two waves do not.
  staged[t] = data[t];
  // Tour (, profile): Each wave reads the other's half, which may not be there yet. The card names both lines. Put `__syncthreads();` between them, and the race goes.
  data[t] = staged[127 - t];
}
