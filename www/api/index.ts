/** The npm package: the compiler and the simulator, on the caller's own thread. */
import * as wasm from "../generated/regatta.js";
import { type Launch, launchText } from "./launch.ts";
import { ALLOCATORS, FP_CONTRACTS, MOST, MOST_LDS_BYTES } from "./options.ts";
import { guarded, load } from "./wasm.ts";

export type {
  Allocator,
  DppMove,
  FileReport,
  FunctionReport,
  Inserted,
  Level,
  LiveValue,
  NextStep,
  Occupancy,
  Peak,
  Problem,
  Ran,
  Report,
  ResourceLimit,
  Severity,
  Spill,
  Spills,
  Stall as Nop,
  TraceEvent,
} from "../generated/regatta.js";
export type { Argument, DataType, Field, Launch, Scalar } from "./launch.ts";
export { load };

export type Options = Omit<wasm.Options, "snapshots">;

export interface Compilation {
  /** A whole file, with the kernel descriptors and the metadata. */
  assembly: string;
  /** Remarks that did not stop the compile. */
  notices: wasm.Problem[];
  /** Registers, occupancy and spills, with their causes. Worked out when first read. */
  readonly report: wasm.Report;
  /** Every decision, at the level of the `trace` option or else at `"step"`. Recorded when first read. */
  readonly trace: wasm.TraceEvent[];
}

/** What `compile` and `run` reject with when the fault is in their input. */
export interface InputError extends Error {
  diagnostics: wasm.Problem[];
}

export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && "diagnostics" in error;
}

/** Compiles LLVM IR or Regatta IR to assembly for gfx942. */
export async function compile(source: string, options: Options = {}): Promise<Compilation> {
  const { trace: level = "step", ...settings } = checked(source, options);
  await load();
  const { assembly, notices } = guarded(() => wasm.compile(source, settings));
  // The compiler is deterministic, so a second compile explains the first.
  let report: wasm.Report | undefined;
  let trace: wasm.TraceEvent[] | undefined;
  return {
    assembly,
    notices,
    get report() {
      report ??= guarded(() => wasm.explain(source, settings)).report;
      return report;
    },
    get trace() {
      trace ??= guarded(() => wasm.compile(source, { ...settings, trace: level })).trace;
      return trace;
    },
  };
}

/** Runs IR or gfx942 assembly in the simulator. The launch is an object, or the text of a launch file. */
export async function run(source: string, launch: Launch | string, options: Options = {}): Promise<wasm.Ran> {
  const settings = checked(source, options);
  const text = typeof launch === "string" ? launch : launchText(launch);
  await load();
  return guarded(() => wasm.run(source, text, { ...settings, trace: "off" }));
}

const oneOf = (...names: string[]) => ({
  wanted: names.map((name) => `"${name}"`).join(" or "),
  accepts: (value: unknown) => names.includes(value as string),
});
const upTo = (most: number) => ({
  wanted: `a whole number from 1 to ${most}`,
  accepts: (value: unknown) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= most,
});
const isRemainder = (n: number, k: number) => upTo(2 ** 32 - 1).accepts(n) && Number.isInteger(k) && k >= 0 && k < n;
const flag = { wanted: "true or false", accepts: (value: unknown) => typeof value === "boolean" };

const OPTIONS: Record<keyof Options, { wanted: string; accepts(value: unknown): boolean }> = {
  kernel: { wanted: "a symbol or a demangled name", accepts: (value) => typeof value === "string" },
  fpContract: oneOf(...FP_CONTRACTS),
  allocator: oneOf(...ALLOCATORS),
  maxVgprs: upTo(MOST.maxVgprs),
  maxSgprs: upTo(MOST.maxSgprs),
  wavesPerSimd: upTo(MOST.wavesPerSimd),
  workgroupSize: upTo(MOST.workgroupSize),
  dynamicLds: {
    wanted: `a whole number from 0 to ${MOST_LDS_BYTES}`,
    accepts: (value) => value === 0 || upTo(MOST_LDS_BYTES).accepts(value),
  },
  dppCombine: flag,
  antiDep: flag,
  antiDepBisect: {
    wanted: "a pair [n, k] of whole numbers, with k below n",
    accepts: (value) => Array.isArray(value) && value.length === 2 && isRemainder(value[0], value[1]),
  },
  trace: oneOf("off", "summary", "step", "detail"),
};

/** For callers without types: a misspelt option must not pass for the default. */
function checked(source: unknown, options: Options): Options {
  if (typeof source !== "string") throw new TypeError('the source must be a string; read a file as "utf8"');
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(OPTIONS, name)) {
      throw new TypeError(`there is no option ${name}; the options are ${Object.keys(OPTIONS).join(", ")}`);
    }
    const { wanted, accepts } = OPTIONS[name as keyof Options];
    if (!accepts(value)) throw new TypeError(`the option ${name} must be ${wanted}, not ${String(value)}`);
  }
  return Object.fromEntries(given);
}
