"""Prints Regatta's summary of each kernel that Triton compiles for an AMD GPU, or finds in its cache. It changes no code.

Call `install()` before the first kernel is compiled. This has been tested only ahead of time, without a GPU.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import triton


def install(regatta: str = "regatta", reports: Path | None = None) -> None:
    """With `reports`, each kernel's whole report goes to that folder too, as JSON."""

    def listener(*, metadata: dict[str, Any], metadata_group: dict[str, str], **_: Any) -> None:
        for code_object in (path for name, path in metadata_group.items() if name.endswith(".hsaco")):
            # The code object does not say how much LDS Triton's launcher adds, and occupancy depends on it.
            line = [regatta, "inspect", code_object, f"--dynamic-lds={metadata['shared']}"]
            if reports is not None:
                reports.mkdir(parents=True, exist_ok=True)
                line.append(f"--report={reports / metadata['name']}-{metadata['hash'][:8]}.json")
            done = subprocess.run(line, capture_output=True, text=True, check=False)
            print(done.stdout + done.stderr, end="", file=sys.stderr)

    triton.knobs.compilation.listener = listener
