"""Tests both examples without a GPU: `python check.py path/to/regatta`.

Triton compiles a kernel ahead of time, by itself and through Regatta, and the simulator runs each code object.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import regatta_listener
import regatta_stage

SIZE, WAVES = 64, 4
TARGETS = [GPUTarget("hip", "gfx942", 64), GPUTarget("hip", "gfx1100", 32), GPUTarget("hip", "gfx1201", 32)]


@triton.jit
def scaled_product(out, a, b, scale, SIZE: tl.constexpr):
    tile = tl.arange(0, SIZE)[:, None] * SIZE + tl.arange(0, SIZE)[None, :]
    product = tl.dot(tl.load(a + tile), tl.load(b + tile))
    tl.store(out + tile, product * scale + tl.load(out + tile))


def build(target: GPUTarget, fuses: bool) -> Any:
    signature = {"out": "*fp32", "a": "*fp16", "b": "*fp16", "scale": "fp32", "SIZE": "constexpr"}
    source = triton.compiler.ASTSource(scaled_product, signature, {"SIZE": SIZE})
    return triton.compile(source, target, {"num_warps": WAVES, "enable_fp_fusion": fuses})


def check_result(regatta: str, kernel: Any, folder: Path) -> None:
    # Small integers make every step exact.
    out, a, b = numpy.random.default_rng(1).integers(-4, 5, (3, SIZE, SIZE))
    buffers = [{"type": kind, "data": array.ravel().tolist()} for kind, array in [("f32", out), ("f16", a), ("f16", b)]]
    # Triton adds two pointers, to global scratch and to its profiler's.
    values = [{"type": "f32", "value": 3}] + [{"type": "u64", "value": 0}] * 2
    launch = {
        "kernel": kernel.metadata.name,
        "groups": [1, 1, 1],
        "block": [WAVES * kernel.metadata.target.warp_size, 1, 1],
        "dynamic_lds": kernel.metadata.shared,
        "args": buffers + values,
    }
    (folder / "launch.json").write_text(json.dumps(launch))
    (folder / "kernel.hsaco").write_bytes(kernel.asm["hsaco"])
    outcome = subprocess.check_output([regatta, "run", folder / "kernel.hsaco", "--launch", folder / "launch.json"])
    assert json.loads(outcome)["buffers"][0] == (a @ b * 3 + out).ravel().tolist()


def check(regatta: str, target: GPUTarget, folder: Path) -> None:
    triton.knobs.runtime.add_stages_inspection_hook = None
    triton.knobs.cache.dir = str(folder / "cache")
    regatta_listener.install(regatta, folder / "reports")
    own = build(target, fuses=True)
    check_result(regatta, own, folder)
    [report] = (folder / "reports").iterdir()
    [function] = json.loads(report.read_text())["functions"]
    assert function["occupancy"]["dynamicLds"] == own.metadata.shared > 0

    regatta_stage.install(regatta)
    for fuses in (True, False):
        kernel = build(target, fuses)
        check_result(regatta, kernel, folder)
        assert kernel.asm["amdgcn"] != own.asm["amdgcn"]
        assert any(name in kernel.asm["amdgcn"] for name in ("v_fma", "v_pk_fma", "v_dual_fma")) == fuses
    assert len(list((folder / "reports").iterdir())) == 3

    regatta_stage.install(regatta, ["--max-vgprs=1"])
    try:
        build(target, fuses=True)
    except RuntimeError as error:
        assert "Regatta cannot compile scaled_product" in str(error)
    else:
        raise AssertionError("Triton took a kernel from its cache that other options had made")
    print(f"Both examples work for {target.arch}")


if __name__ == "__main__":
    for gpu in TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            check(sys.argv[1], gpu, Path(scratch))
