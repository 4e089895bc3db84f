/** Whether the code is right: it assembles, links, describes itself truly and computes the expected buffers. */
import { readFileSync } from "node:fs";
import { type Buffers, type Launch, parseExactly } from "../suites/launch.ts";
import { checkExpected } from "./buffers.ts";
import { checkEach } from "./table.ts";
import { CommandError, type Executed, execute, fromMetadata, type Kernel, type Tools } from "./tools.ts";

export const readJson = <Parsed>(path: string) => parseExactly<Parsed>(readFileSync(path, "utf8"));

/** Runs a kernel's launch, if it has one, and checks the buffers, if it is known what they must hold. */
export function runChecked(tools: Tools, assembly: string, { launch, expected }: Kernel): Executed | undefined {
  if (!launch) return undefined;
  const { buffers, executed } = tools.run(assembly, launch);
  if (expected) checkExpected(readJson<Launch>(launch), buffers, readJson<{ buffers: Buffers }>(expected).buffers);
  return executed;
}

/** The VGPRs and AGPRs that the metadata claims, once LLVM has linked the code and found no more in it. */
export function linkedVgprs(tools: Tools, assembly: string): number {
  const { gpu } = tools.settings;
  if (!assembly.includes(`--${gpu.name}`)) throw new CommandError(`the assembly is not for ${gpu.name}`);
  const object = tools.assemble(assembly);
  execute(["ld.lld-22", "-shared", "--no-undefined", object, "-o", `${object}.hsaco`]);
  const claimed = fromMetadata(execute(["llvm-readelf-22", "--notes", object]).stdout, "vgpr_count");
  const code = execute(["llvm-objdump-22", "-d", `--mcpu=${gpu.name}`, object]).stdout.replace(/\/\/.*/g, "");
  const count = (file: string) => {
    const named = code.matchAll(new RegExp(`[ ,|(-]${file}(?:\\[\\d+:)?(\\d+)\\b`, "g"));
    return [...named].reduce((most, match) => Math.max(most, Number(match[1]) + 1), 0);
  };
  const used = count("v") + count("a");
  if (claimed < used) throw new CommandError(`the code uses ${used} VGPRs, but its metadata says ${claimed}`);
  return claimed;
}

/** Regatta's code, which must keep to a cap if there is one. */
export function compileChecked(tools: Tools, source: string, cap?: number): string {
  const assembly = execute(tools.regatta(source, cap)).stdout;
  const vgprs = linkedVgprs(tools, assembly);
  if (cap && vgprs > cap) throw new CommandError(`${vgprs} VGPRs exceed the cap of ${cap}`);
  return assembly;
}

export function correct(tools: Tools): void {
  checkEach("Regatta's code assembles, links and computes its expected result", tools.kernels(), (kernel) => {
    runChecked(tools, compileChecked(tools, kernel.source, tools.settings.maxVgprs), kernel);
  });
}

/** llc's code is the judge here, and the simulator is judged. */
export function faithful(tools: Tools): void {
  const runnable = tools.kernels().filter((kernel) => kernel.expected);
  checkEach("llc's code computes the expected result in the simulator", runnable, (kernel) => {
    runChecked(tools, execute(tools.llc(kernel.source, "-O2")).stdout, kernel);
  });
}
