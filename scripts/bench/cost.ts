/** What compiling and simulating cost. */
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { SHAPES } from "./shapes.ts";
import { type Row, tabulate } from "./table.ts";
import { type Command, execute, type Tools } from "./tools.ts";

const RUNS = 5;
export const EMPTY_KERNEL = "define amdgpu_kernel void @empty() {\n  ret void\n}\n";
/** Differences below these are noise. */
const LEAST_MILLISECONDS = 0.05;
const LEAST_MEGABYTES = 0.1;

function once(command: Command): number {
  const start = performance.now();
  execute(command);
  return performance.now() - start;
}

/** The least wall-clock time of several runs. */
export function milliseconds(command: Command): number {
  return Math.min(...Array.from({ length: RUNS }, () => once(command)));
}

/** Processor time, which other work on the machine disturbs less, and peak resident memory. */
export function resources(command: Command): { milliseconds: number; megabytes: number } {
  // GNU time knows the memory, but rounds times to 10 ms; the shell's own keeps milliseconds.
  const script = 'TIMEFORMAT="%3U %3S"; time env time -f %M "$@" > /dev/null';
  const figures = execute(["env", "LC_ALL=C", "bash", "-c", script, "bash", ...command]).stderr.trim();
  const [kilobytes = 0, user = 0, system = 0] = figures.split(/\s+/).slice(-3).map(Number);
  return { milliseconds: 1000 * (user + system), megabytes: kilobytes / 1024 };
}

/** Times a compiler on a source, less its time for an empty kernel. They take turns, since llc's start-up drifts. */
export function withoutStartUp(command: (source: string) => Command): (source: string) => number {
  return (source) => {
    let [whole, startUp] = [Infinity, Infinity];
    for (let run = 0; run < RUNS; run++) {
      whole = Math.min(whole, once(command(source)));
      startUp = Math.min(startUp, once(command(EMPTY_KERNEL)));
    }
    return Math.max(whole - startUp, LEAST_MILLISECONDS);
  };
}

export function speed(tools: Tools): void {
  const regatta = withoutStartUp((source) => tools.regatta(source));
  const optimising = withoutStartUp((source) => tools.llc(source, "-O2"));
  const hurrying = withoutStartUp((source) => tools.llc(source, "-O0"));
  tabulate("Compile time less start-up, and peak memory: llc / Regatta", tools.kernels(), ({ source }) => {
    const ours = regatta(source);
    return {
      "ms at -O2": [optimising(source), ours],
      "ms at -O0": [hurrying(source), ours],
      "with start-up": [milliseconds(tools.llc(source, "-O2")), milliseconds(tools.regatta(source))],
      MB: [resources(tools.llc(source, "-O2")).megabytes, resources(tools.regatta(source)).megabytes],
    };
  });
}

export function simulator(tools: Tools): void {
  const title = "The simulator, with start-up, reading and printing: wave instructions, or Oclgrind's ms / its ms";
  tabulate(title, tools.kernels(), ({ source, launch, oclgrindScript }) => {
    if (!launch) return;
    const assembly = execute(tools.regatta(source)).stdout;
    const ours = milliseconds(tools.simulator(assembly, launch));
    const rate: Row = { rate: [tools.run(assembly, launch).executed.total, ours] };
    return oclgrindScript ? { ...rate, Oclgrind: [oclgrind(tools, oclgrindScript), ours] } : rate;
  });
}

/** On one thread. A launch of a single work-item stands for the time that it takes to compile the source. */
function oclgrind(tools: Tools, path: string): number {
  const [source = "", kernel, ...rest] = readFileSync(path, "utf8").split("\n");
  const time = (launch: string[]) => {
    const script = tools.save("oclgrind.sim", [resolve(dirname(path), source), kernel, ...launch].join("\n"));
    return milliseconds(["oclgrind-kernel", "--num-threads", "1", script]);
  };
  return time(rest) - time(["1 1 1", "1 1 1", ...rest.slice(2)]);
}

export function scaling(tools: Tools): void {
  const leastOf = (source: string) => {
    const runs = [resources(tools.regatta(source)), resources(tools.regatta(source))];
    return runs.reduce((a, b) => (a.milliseconds < b.milliseconds ? a : b));
  };
  const startUp = leastOf(EMPTY_KERNEL);
  const cost = (source: string) => {
    const { milliseconds, megabytes } = leastOf(source);
    return {
      milliseconds: Math.max(Math.round(milliseconds - startUp.milliseconds), 1),
      megabytes: Math.max(megabytes - startUp.megabytes, LEAST_MEGABYTES),
    };
  };
  const shapes = SHAPES.filter(({ name }) => tools.settings.only.test(name));
  tabulate("Processor time and peak memory, less start-up: ten times the input / the input", shapes, (shape) => {
    const [large, small] = [cost(shape.source(10 * shape.size)), cost(shape.source(shape.size))];
    return { ms: [large.milliseconds, small.milliseconds], MB: [large.megabytes, small.megabytes] };
  });
}
