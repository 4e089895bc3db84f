# Matrix multiply from Triton: the MFMA accumulator is a tuple of 16 registers that must stay in place in the loop.
# triton-matmul.ll is `asm["llir"]` from Triton 3.9 for gfx942, with BLOCK = 64 and num_warps = 4.
import triton
import triton.language as tl


@triton.jit
def mat_mul(out, a, b, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    k = tl.arange(0, 32)
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, n, 32):
        left = tl.load(a + i[:, None] * n + start + k[None, :])
        right = tl.load(b + (start + k[:, None]) * BLOCK + i[None, :])
        total = tl.dot(left, right, total)
    tl.store(out + i[:, None] * BLOCK + i[None, :], total)
