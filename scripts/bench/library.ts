/** What a module of many kernels costs. It is linked from the folder's kernels, and left there for the page's benchmark. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { milliseconds, resources } from "./cost.ts";
import { tabulate } from "./table.ts";
import { type Command, execute, type Tools } from "./tools.ts";

const KERNELS = 170;
/** The kernels that are too few come again, the longest first, which gives the module the size of a real library. */
const REPEATED = 18;
const RUNS = 3;

function link(tools: Tools): { path: string; smallest: string } {
  // Triton's kernels have a newer spelling than LLVM 22's linker reads.
  const sources = tools.kernels().flatMap(({ name, source }) => (name.startsWith("triton-") ? [] : [source]));
  const longest = sources.toSorted((a, b) => b.length - a.length);
  const nameIn = (source: string) => /^define [^@]*amdgpu_kernel [^@]*@([\w.$]+)/m.exec(source)?.[1] ?? "";
  const files = Array.from({ length: KERNELS }, (_, index) => {
    const source = longest[index < longest.length ? index : (index - longest.length) % REPEATED] ?? "";
    const renamed = source.replaceAll(`@${nameIn(source)}(`, `@${nameIn(source)}_${index}(`);
    return { name: nameIn(renamed), length: renamed.length, path: tools.save(`kernel-${index}.ll`, renamed) };
  });
  // In no order of size, as a library has them.
  files.sort((a, b) => a.name.localeCompare(b.name));
  const path = join(tools.settings.folder, "library.llvm");
  execute(["llvm-link-22", "-S", "-o", path, ...files.map((file) => file.path)]);
  return { path, smallest: files.reduce((a, b) => (b.length < a.length ? b : a)).name };
}

export function library(tools: Tools): void {
  const { path, smallest } = link(tools);
  const source = readFileSync(path, "utf8");
  const output = ["-o", join(tools.settings.work, "library.s")];
  const ours: Command = [...tools.regatta(source), ...output];
  const theirs = tools.llc(source, "-O2").slice(0, -2).concat(output) as Command;
  const costOf = (command: Command) => {
    const runs = Array.from({ length: RUNS }, () => {
      const start = performance.now();
      return { ...resources(command), wall: performance.now() - start };
    });
    const least = (measure: keyof (typeof runs)[number]) => Math.min(...runs.map((run) => run[measure]));
    return { wall: least("wall"), processor: least("milliseconds"), megabytes: least("megabytes") };
  };
  const name = `${KERNELS} kernels, ${(source.length / 1e6).toFixed(1)} MB`;
  tabulate("A library, whole commands: llc / Regatta; then one small kernel / all", [{ name }], () => {
    const [llc, regatta] = [costOf(theirs), costOf(ours)];
    return {
      "wall ms": [llc.wall, regatta.wall],
      "processor ms": [llc.processor, regatta.processor],
      MB: [llc.megabytes, regatta.megabytes],
      "--kernel ms": [milliseconds([...ours, "--kernel", smallest]), milliseconds(ours)],
    };
  });
}
