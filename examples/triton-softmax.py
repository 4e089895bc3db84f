# Softmax from Triton: two reductions across the wave with DPP, and buffer loads that mask lanes by their offsets.
# triton-softmax.ll is `asm["llir"]` from Triton 3.9 for gfx942, with BLOCK = 4096 and num_warps = 4.
import triton
import triton.language as tl


@triton.jit
def softmax(out, x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * n + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < n
    row = tl.load(x + at, mask=inside, other=-float("inf"))
    e = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, e / tl.sum(e, 0), mask=inside)
