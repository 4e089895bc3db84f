/** The kernels that Triton compiles. It does so ahead of time, with neither a GPU nor PyTorch. */
import { join } from "node:path";
import { setUpPython } from "../lib/setup.ts";
import { root, run } from "../lib/shell.ts";
import { unpackWheels } from "./commands.ts";
import type { Gpu } from "./gpus.ts";
import { writeCase } from "./launch.ts";
import { referenceCases } from "./reference.ts";

const RECIPES = join(root, "suites/triton");
/** The production kernels that `cases.py` names. */
const WHEELS = ["sglang==0.5.3", "liger-kernel==0.8.5"];

function python(script: string, args: string[]): void {
  const programs = setUpPython("triton", join(RECIPES, "requirements.txt"));
  run(join(programs, "python"), ["-B", join(RECIPES, script), ...args]);
}

/** The corpus's eight. Their launches are those of gfx942, so no other GPU has them. */
export async function buildSmallTriton(out: string, gpu: Gpu): Promise<void> {
  if (gpu.name !== "gfx942") return;
  python("generate.py", [out]);
  for (const { launch, buffers } of referenceCases()) writeCase(out, `triton-${launch.kernel}`, launch, buffers);
}

/** Each comes with a launch, and with Triton's own code as `NAME.triton.s` and `NAME.triton.hsaco`. */
export async function buildProductionTriton(out: string, gpu: Gpu): Promise<void> {
  await unpackWheels(WHEELS, join(out, "sources"));
  python("build.py", [out, gpu.name, `${gpu.lanes}`, `${gpu.ldsBytes}`]);
}
