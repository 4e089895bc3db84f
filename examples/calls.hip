// Calls: a function that is not inlined makes its caller keep values in the registers that a callee must preserve.
template <class T> __device__ T wave_sum(T value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2) value += __shfl_xor(value, distance);
  return value;
}

__device__ __attribute__((noinline)) unsigned gcd(unsigned a, unsigned b) {
  while (b != 0) {
    unsigned rest = a % b;
    a = b, b = rest;
  }
  return a;
}

extern "C" __global__ __launch_bounds__(256) void calls(const unsigned* numbers, unsigned* coprime, unsigned modulus) {
  unsigned number = numbers[blockIdx.x * blockDim.x + threadIdx.x];
  unsigned found = wave_sum((gcd(number, modulus) == 1) + (gcd(number + 1, modulus) == 1));
  if (threadIdx.x % warpSize == 0) atomicAdd(coprime, found);
}
