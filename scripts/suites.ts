/**
 * Builds the suites of real kernels that the benchmarks and CI measure.
 *
 *     npm run suites -- [corpus] [ml] [intrinsics] [--out target/suites] [--gpu gfx942]
 *
 * Without a name it builds `corpus` and `ml`. Each gets a folder of its own under `--out`. The kernels come from pinned
 * packages and belong to their authors, so the repository has only the recipes, in `suites/`.
 */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { fail, fromCaller, root, say } from "./lib/shell.ts";
import { ToolError } from "./suites/commands.ts";
import { type Gpu, gpuNamed } from "./suites/gpus.ts";
import { buildIntrinsics } from "./suites/intrinsics.ts";
import { buildOpenCl } from "./suites/opencl.ts";
import { buildProductionTriton, buildSmallTriton } from "./suites/triton.ts";

type Recipe = (out: string, gpu: Gpu) => Promise<void>;

const SUITES = new Map<string, Recipe[]>([
  ["corpus", [buildOpenCl, buildSmallTriton]],
  ["ml", [buildProductionTriton]],
  ["intrinsics", [buildIntrinsics]],
]);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: "string", default: join(root, "target/suites") },
    gpu: { type: "string", default: "gfx942" },
  },
});
const gpu = gpuNamed(values.gpu);
const chosen = (positionals.length > 0 ? positionals : ["corpus", "ml"]).map((name) => ({
  name,
  recipes: SUITES.get(name) ?? fail(`the suites are ${[...SUITES.keys()].join(", ")}`),
}));

/** Marks a folder as this script's own, which it may empty. */
const MARK = ".suite";

/** A kernel that is left over from an earlier build would still be scored. */
function startAfresh(folder: string): void {
  mkdirSync(folder, { recursive: true });
  const files = readdirSync(folder);
  if (files.length > 0 && !files.includes(MARK)) fail(`${folder} holds other files; choose another --out`);
  writeFileSync(join(folder, MARK), "");
  for (const file of files.filter((file) => file !== MARK)) rmSync(join(folder, file), { recursive: true });
}

for (const { name, recipes } of chosen) {
  const out = join(fromCaller(values.out), name);
  startAfresh(out);
  try {
    for (const recipe of recipes) await recipe(out, gpu);
  } catch (error) {
    if (error instanceof ToolError) fail(`${name} is incomplete: ${error.message}`);
    throw error;
  }
  const count = (suffix: string) => readdirSync(out).filter((file) => file.endsWith(suffix)).length;
  say(`${out} has ${count(".ll")} kernels for ${gpu.name}, ${count(".launch.json")} with a launch`);
}
