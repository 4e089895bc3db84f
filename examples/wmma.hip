// Matrix product on a Radeon: one WMMA multiplies two 16 by 16 tiles in a wave of 32 lanes, and VOPD pairs scale the result.
// Options: --target gfx1100
#if !defined(__GFX11__) && !defined(__GFX12__)
#error "WMMA is the matrix instruction of RDNA: choose gfx1100 or gfx1201. On MI200 and later, see the Triton matmul's MFMAs."
#endif
template <class T, int N> using vector = T __attribute__((ext_vector_type(N)));

// c = scale * a * transpose(b)
extern "C" __global__ __launch_bounds__(32) void wmma(const _Float16* a, const _Float16* b, float* c, float scale) {
  unsigned column = threadIdx.x % 16, side = threadIdx.x / 16;
#ifdef __GFX11__
  // Both halves of the wave hold the same rows, and get alternate rows of the product.
  auto part = [=](const _Float16* tile) { return *(const vector<_Float16, 16>*)&tile[16 * column]; };
  auto product = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(part(a), part(b), vector<float, 8>{});
  unsigned first = side, step = 2;
#else
  // Each half of the wave holds half of every row, and gets eight rows of the product.
  auto part = [=](const _Float16* tile) { return *(const vector<_Float16, 8>*)&tile[16 * column + 8 * side]; };
  auto product = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(part(a), part(b), vector<float, 8>{});
  unsigned first = 8 * side, step = 1;
#endif
  for (unsigned i = 0; i < 8; i++) c[16 * (first + step * i) + column] = scale * product[i];
}
