// Launches. They matter here because they instantiate the kernels that are templates.

// What clang turns <<<...>>> into.
extern "C" hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds = 0, hipStream_t stream = 0);
extern "C" hipError_t hipConfigureCall(dim3 grid, dim3 block, size_t lds = 0, hipStream_t stream = 0);
extern "C" hipError_t hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t lds = 0,
                                      hipStream_t stream = 0);
template <class Kernel>
cudaError_t cudaLaunchKernel(Kernel*, dim3, dim3, void**, size_t = 0, cudaStream_t = 0) { return {}; }

#define hipLaunchKernelGGL(kernel, grid, block, lds, stream, ...) kernel<<<(grid), (block), (lds), (stream)>>>(__VA_ARGS__)
#define HIP_KERNEL_NAME(...) (__VA_ARGS__)
#define HIP_SYMBOL(symbol) symbol
#define CUDART_CB
