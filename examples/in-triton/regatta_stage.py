"""Makes Triton hand its LLVM IR for AMD GPUs to Regatta. Call `install()` before the first kernel is compiled.

Nothing that Regatta compiles has run on a GPU. This has been tested only ahead of time, in Regatta's simulator.
"""

import hashlib
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import triton


def install(regatta: str = "regatta", extra_options: Sequence[str] = ()) -> None:
    command = shutil.which(regatta)
    if command is None:
        raise FileNotFoundError(f"`{regatta}` is not a command: put Regatta on the PATH, or give its path")
    # Triton keeps compiled kernels on disk. Another Regatta, or other options, must not find them there.
    parts = [Path(command).read_bytes(), Path(__file__).read_bytes(), repr(extra_options).encode()]
    cache_key = hashlib.sha256(b"".join(parts)).hexdigest()

    def to_assembly(llvm_ir: str, metadata: dict[str, Any], options: Any) -> str:
        # The launcher looks the kernel up by this name, which the stage that is replaced would have set.
        [metadata["name"]] = re.findall(r"define amdgpu_kernel void @(\w+)", llvm_ir)
        # The IR says none of these three.
        facts = [
            f"--target={options.arch}",
            f"--dynamic-lds={metadata['shared']}",
            f"--fp-contract={'fast' if options.enable_fp_fusion else 'on'}",
        ]
        line = [command, "compile", "-", *facts, *extra_options]
        done = subprocess.run(line, input=llvm_ir, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"Regatta cannot compile {metadata['name']}:\n{done.stderr}")
        return done.stdout

    def hook(
        backend: Any = None, stages: dict[str, Any] | None = None, options: Any = None, *_: Any
    ) -> tuple[str, str]:
        # Triton also calls it without arguments, for the keys of its two caches.
        if stages is not None and "amdgcn" in stages:
            stages["amdgcn"] = lambda llvm_ir, metadata: to_assembly(llvm_ir, metadata, options)
        return cache_key, cache_key

    triton.knobs.runtime.add_stages_inspection_hook = hook
