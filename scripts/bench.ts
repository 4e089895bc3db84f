/**
 * All the benchmarks.
 *
 *     npm run bench -- [MEASURE...] [--folder DIR] [--only REGEX] [--llc llc-22] [--regatta PATH] [--allocator NAME]
 *                      [--max-vgprs N] [--gpu gfx942]
 *
 * Without a measure it takes them all. The kernels are the folder's `.ll` files, by default the examples; those with a
 * `.launch.json` beside them also run, and with a `.sim` script in Oclgrind too. Memory figures need GNU time.
 * `npm run suites` builds folders of real kernels. The exit status is 1 if any kernel fails or gives a wrong result.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { quality, spills } from "./bench/code.ts";
import { correct, faithful } from "./bench/correct.ts";
import { scaling, simulator, speed } from "./bench/cost.ts";
import { features } from "./bench/features.ts";
import { library } from "./bench/library.ts";
import { races } from "./bench/races.ts";
import { Tools } from "./bench/tools.ts";
import { triton } from "./bench/triton.ts";
import { wasm } from "./bench/wasm.ts";
import { fail, fromCaller, root, run, temporaryFolder } from "./lib/shell.ts";
import { gpuNamed } from "./suites/gpus.ts";

type Build = "native" | "package" | "site";
type Measure = { needs: Build[]; take(tools: Tools): unknown };

const MEASURES = new Map<string, Measure>([
  ["correct", { needs: ["native"], take: correct }],
  ["faithful", { needs: ["native"], take: faithful }],
  ["races", { needs: ["native"], take: races }],
  ["quality", { needs: ["native"], take: quality }],
  ["spills", { needs: ["native"], take: spills }],
  ["triton", { needs: ["native"], take: triton }],
  ["speed", { needs: ["native"], take: speed }],
  ["library", { needs: ["native"], take: library }],
  ["simulator", { needs: ["native"], take: simulator }],
  ["scaling", { needs: ["native"], take: scaling }],
  ["allocation", { needs: [], take: () => run("cargo", ["bench", "--locked", "--bench", "allocation"]) }],
  ["wasm", { needs: ["package"], take: wasm }],
  ["features", { needs: ["native", "package"], take: features }],
  ["page", { needs: ["site"], take: () => run("tsx", ["www/bench/page.ts"]) }],
]);

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    folder: { type: "string", default: join(root, "examples") },
    only: { type: "string", default: "" },
    llc: { type: "string", default: "llc-22" },
    regatta: { type: "string" },
    allocator: { type: "string", default: "ssa" },
    "max-vgprs": { type: "string" },
    gpu: { type: "string", default: "gfx942" },
  },
});
const known = [...MEASURES.keys()];
const measures = (positionals.length > 0 ? positionals : known).map(
  (name) => MEASURES.get(name) ?? fail(`the measures are ${known.join(", ")}`),
);

if (!/^([1-9]\d*)?$/.test(values["max-vgprs"] ?? "")) fail("--max-vgprs takes a number of registers");

const needs = new Set(measures.flatMap((measure) => measure.needs));
if (needs.has("native") && !values.regatta) run("cargo", ["build", "--release", "--locked"]);
if (needs.has("package")) run("tsx", ["scripts/package.ts"]);
if (needs.has("site")) run("tsx", ["scripts/build.ts"]);

const tools = new Tools({
  ...values,
  regatta: fromCaller(values.regatta ?? join(root, "target/release/regatta")),
  folder: fromCaller(values.folder),
  gpu: gpuNamed(values.gpu),
  maxVgprs: values["max-vgprs"] ? Number(values["max-vgprs"]) : undefined,
  only: new RegExp(values.only),
  work: temporaryFolder(),
});
for (const measure of measures) await measure.take(tools);
