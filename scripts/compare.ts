/**
 * Measures the native command beside llc, and the allocator beside regalloc2.
 *
 *     npm run compare -- [quality] [spills] [speed] [simulator] [scaling] [allocation] [--folder DIR]
 *                        [--only REGEX] [--llc llc-22] [--regatta PATH] [--allocator NAME]
 *
 * Without a measure it takes them all. The kernels are the folder's `.ll` files, by default the examples; those with a
 * `.launch.json` beside them also run. Memory figures need GNU time.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { quality, spills } from "./compare/code.ts";
import { scaling, simulator, speed } from "./compare/cost.ts";
import { Tools } from "./compare/tools.ts";
import { fail, fromCaller, root, run, temporaryFolder } from "./lib/shell.ts";

const allocation = () => run("cargo", ["bench", "--locked", "--bench", "allocation"]);

const MEASURES = new Map(Object.entries({ quality, spills, speed, simulator, scaling, allocation }));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    folder: { type: "string", default: join(root, "examples") },
    only: { type: "string", default: "" },
    llc: { type: "string", default: "llc-22" },
    regatta: { type: "string" },
    allocator: { type: "string", default: "ssa" },
  },
});
const names = positionals.length > 0 ? positionals : [...MEASURES.keys()];
const measures = names.map((name) => MEASURES.get(name) ?? fail(`the measures are ${[...MEASURES.keys()].join(", ")}`));
if (!values.regatta) run("cargo", ["build", "--release", "--locked"]);

const tools = new Tools({
  ...values,
  regatta: fromCaller(values.regatta ?? join(root, "target/release/regatta")),
  folder: fromCaller(values.folder),
  only: new RegExp(values.only),
  work: temporaryFolder(),
});
for (const measure of measures) measure(tools);
