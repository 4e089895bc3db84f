/** The npm package: the compiler, the explainer of builds and the simulator, on the caller's own thread. */

import * as wasm from "../generated/regatta.js";
import { languageOf } from "./clang/language.ts";
import { kernelNamedIn, type Launch, launchText } from "./launch.ts";
import { ALLOCATORS, DEFAULT_GPU, FP_CONTRACTS, GPUS, HEAD_BYTES, MOST, MOST_LDS_BYTES } from "./options.ts";
import { guarded, load, type WasmSource } from "./wasm.ts";

export type {
  Allocator,
  Counts,
  Diff,
  DppMove,
  Figure,
  FileReport,
  Finding,
  FunctionDiff,
  FunctionReport,
  Inserted,
  InstructionProfile,
  Level,
  LineProfile,
  LiveValue,
  Loop,
  LoopDiff,
  LoopProfile,
  Loss,
  NextStep,
  Occupancy,
  Peak,
  PeakGroup,
  Position,
  Problem,
  Profile,
  RaceReport,
  Ran,
  Report,
  ResourceLimit,
  Severity,
  Source,
  SourceLine,
  Spill,
  Spills,
  Stall,
  Stall as Nop,
  TraceEvent,
  ValueKind,
  Verdict,
} from "../generated/regatta.js";
export type { Argument, DataType, Field, Launch, Scalar } from "./launch.ts";
export { load };

export type Options = Omit<wasm.Options, "snapshots"> & {
  /** For source: the options of clang, one word each. */
  clangOptions?: string[];
};

/** Text, or the bytes of a file: text in UTF-8, a code object, an offload bundle, or a program or library with some. */
export type Input = string | Uint8Array | ArrayBuffer;

export type InspectOptions = Pick<Options, (typeof INSPECT_OPTIONS)[number]>;

export interface Inspection {
  /** The text as it was given, or the disassembly of a binary. The report's lines are in this. */
  assembly: string;
  report: wasm.Report;
}

export interface Compilation {
  /** A whole file, with the kernel descriptors and the metadata. */
  assembly: string;
  /** For source: what clang made of it. The report's `line` fields are in this. */
  ir?: string;
  /** Remarks that did not stop the compile. */
  notices: wasm.Problem[];
  /** Registers, occupancy and spills, with their causes. Worked out when first read. */
  readonly report: wasm.Report;
  /** Every decision, at the level of the `trace` option or else at `"step"`. Recorded when first read. */
  readonly trace: wasm.TraceEvent[];
}

/** What a function rejects with when the fault is in their input. */
export interface InputError extends Error {
  diagnostics: wasm.Problem[];
}

export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && "diagnostics" in error;
}

/** Compiles HIP, CUDA, OpenCL, LLVM IR or Regatta IR to assembly. */
export async function compile(source: string, options: Options = {}): Promise<Compilation> {
  if (typeof source !== "string") throw new TypeError('the source must be a string; read a file as "utf8"');
  const { trace: level, clangOptions, ...settings } = checked(options);
  await load();
  const lowered = await fromSource(source, clangOptions, settings.target);
  const text = lowered?.ir ?? source;
  const compiled = () => guarded(() => wasm.compile(text, settings));
  const { assembly, notices } = lowered ? lowered.placing(compiled) : compiled();
  // The compiler is deterministic, so a second compile explains the first.
  let report: wasm.Report | undefined;
  let trace: wasm.TraceEvent[] | undefined;
  const explain = () => {
    const explained = guarded(() => wasm.explain(text, { ...settings, trace: level ?? "off" }));
    report = explained.report;
    if (level) trace = explained.trace;
    return explained;
  };
  return {
    assembly,
    ...(lowered && { ir: lowered.ir }),
    notices,
    get report() {
      return report ?? explain().report;
    },
    get trace() {
      trace ??= (level ? explain() : guarded(() => wasm.compile(text, { ...settings, trace: "step" }))).trace;
      return trace;
    },
  };
}

/** Explains a build as it is: assembly, an `llvm-objdump` listing, a loop alone, or a binary. */
export async function inspect(build: Input, options: InspectOptions = {}): Promise<Inspection> {
  const settings = checked(options, INSPECT_OPTIONS);
  const parts = await partsOf(build, settings);
  return { assembly: parts.map(({ text }) => text).join(""), report: guarded(() => wasm.inspect(parts, settings)) };
}

/** How the figures change from one input to another, the worst first. Source and IR are compiled with the options. */
export async function diff(before: Input, after: Input, options: Options = {}): Promise<wasm.Diff> {
  const { clangOptions, ...settings } = checked(options);
  const side = async (input: Input) => withIr(await partsOf(input, settings), clangOptions, settings.target);
  const sides = [await side(before), await side(after)] as const;
  return guarded(() => wasm.diff(...sides, { ...settings, trace: "off" }));
}

/** Runs source, IR or a build in the simulator. The launch is an object, or the text of a launch file. */
export function run(source: Input, launch: Launch | string, options: Options = {}): Promise<wasm.Ran> {
  return simulate(source, launch, options, false);
}

/** As `run`, and also says where the launch loses its time and whether it has races. */
export async function profile(
  source: Input,
  launch: Launch | string,
  options: Options = {},
): Promise<Required<wasm.Ran>> {
  return (await simulate(source, launch, options, true)) as Required<wasm.Ran>;
}

async function simulate(
  source: Input,
  launch: Launch | string,
  options: Options,
  profiles: boolean,
): Promise<wasm.Ran> {
  const { clangOptions, ...settings } = checked(options);
  const text = typeof launch === "string" ? launch : launchText(launch);
  const parts = await partsOf(source, { kernel: kernelNamedIn(text), ...settings });
  const [part, ...others] = await withIr(parts, clangOptions, settings.target);
  if (!part || (others.length > 0 && !settings.kernel && !kernelNamedIn(text))) {
    throw new TypeError(
      `the file has ${others.length + Number(!!part)} code objects, so the launch must name a kernel`,
    );
  }
  return guarded(() => wasm.run(part.text, text, profiles, { ...settings, trace: "off" }));
}

/** Makes a code object of a whole file of assembly: one that the runtime can load, or one for a linker. */
export async function assemble(assembly: string, { relocatable = false } = {}): Promise<Uint8Array> {
  if (typeof assembly !== "string") throw new TypeError("the assembly must be a string");
  return (await import("./binaries.ts")).assemble(assembly, !relocatable);
}

/**
 * Loads the module that reads and writes binaries, which otherwise happens on first use.
 * @param wasm The address or the bytes of `regatta/objects.wasm`, for a bundler that leaves that file behind.
 */
export async function loadObjects(wasm?: WasmSource): Promise<void> {
  await (await import("./binaries.ts")).load(wasm);
}

/** Also loads the compiler. */
async function partsOf(input: Input, { kernel, target }: Options): Promise<wasm.Part[]> {
  await load();
  if (typeof input === "string") return [{ text: input, origin: "" }];
  const bytes = input instanceof ArrayBuffer ? new Uint8Array(input) : input;
  if (!ArrayBuffer.isView(bytes)) throw new TypeError("the input must be a string, a Uint8Array or an ArrayBuffer");
  if (!wasm.isBinary(bytes.subarray(0, HEAD_BYTES))) return [{ text: new TextDecoder().decode(bytes), origin: "" }];
  return (await import("./binaries.ts")).disassemble(bytes, kernel, target);
}

/** Nothing, for a text that is not source. */
async function fromSource(text: string, clangOptions: string[] = [], gpu = DEFAULT_GPU) {
  const language = languageOf(text);
  return (
    language && (await import("./clang/installed.ts")).lower({ source: text, language, options: clangOptions, gpu })
  );
}

async function withIr(parts: wasm.Part[], clangOptions?: string[], gpu?: string): Promise<wasm.Part[]> {
  const [part] = parts;
  const lowered = part && (await fromSource(part.text, clangOptions, gpu));
  return part && lowered ? [{ ...part, text: lowered.ir }] : parts;
}

const INSPECT_OPTIONS = ["target", "kernel", "dynamicLds"] as const;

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
  target: oneOf(...GPUS),
  kernel: { wanted: "a symbol or a demangled name", accepts: (value) => typeof value === "string" },
  clangOptions: {
    wanted: "a list of strings",
    accepts: (value) => Array.isArray(value) && value.every((word) => typeof word === "string"),
  },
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
function checked(options: Options, names: readonly string[] = Object.keys(OPTIONS)): Options {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!names.includes(name)) {
      throw new TypeError(`there is no option ${name}; the options are ${names.join(", ")}`);
    }
    const { wanted, accepts } = OPTIONS[name as keyof Options];
    if (!accepts(value)) throw new TypeError(`the option ${name} must be ${wanted}, not ${String(value)}`);
  }
  return Object.fromEntries(given);
}
