// SAXPY: the smallest useful kernel; arguments live in scalar registers, and the bounds check becomes an EXEC mask.
extern "C" __global__ void saxpy(float a, const float* x, float* y, unsigned n) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
