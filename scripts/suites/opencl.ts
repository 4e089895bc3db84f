/** The corpus's OpenCL kernels, each as a module of its own. Oclgrind runs the source to give the expected buffers. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "smol-toml";
import { root } from "../lib/shell.ts";
import { inParallel, ToolError, tool, unpackWheels } from "./commands.ts";
import { type Gpu, TRIPLE } from "./gpus.ts";
import {
  type Argument,
  type Buffers,
  bitsOf,
  type DataType,
  fromBytes,
  isFloat,
  type Launch,
  toBytes,
  writeCase,
} from "./launch.ts";
import { Random } from "./random.ts";

const RECIPES = join(root, "suites/opencl");
const LIBCLC = `/usr/lib/clc/${TRIPLE}.bc`;

/** The value of a kernel's integer arguments, and the kind of integers in its buffers. */
type Inputs = [size: number, data: "small" | "sorted" | "wide"];

/** Files that are compiled together. */
interface Unit {
  name: string;
  files: string[];
  only?: string[];
  options?: string;
  /** More options, for Oclgrind alone. */
  oclgrind?: string;
  /** Values for the `$NAME`s in the files. */
  template?: Record<string, string | number>;
  launch?: Inputs;
}

interface Manifest {
  wheels: string[];
  options: string;
  reads_unwritten_lds: string[];
  unit: Unit[];
  launch: Record<string, Inputs>;
}

export async function buildOpenCl(out: string, gpu: Gpu): Promise<void> {
  const manifest = parse(readFileSync(join(RECIPES, "suite.toml"), "utf8")) as unknown as Manifest;
  const sources = join(out, "sources");
  await unpackWheels(manifest.wheels, sources);
  // An editor's aid, which the sources include and the wheels omit.
  writeFileSync(join(sources, "for_eclipse.h"), "");

  await inParallel(manifest.unit, async (unit) => {
    const source = writeSource(unit, sources);
    const options = ["-I.", ...`${manifest.options} ${unit.options ?? ""}`.trim().split(" ")];
    for await (const { kernel, ir } of compile(unit, source, options, sources, gpu)) {
      const name = `${unit.name}-${kernel}`;
      writeFileSync(join(out, `${name}.ll`), ir);
      const inputs = manifest.launch[name] ?? unit.launch;
      if (!inputs) continue;
      const launch = makeLaunch(kernel, ir, inputs, new Random(name));
      // Oclgrind starts LDS as zeros.
      if (manifest.reads_unwritten_lds.includes(name)) launch.zero_lds = true;
      writeCase(out, name, launch, await oclgrind(launch, source, [...options, unit.oclgrind ?? ""], sources));
    }
  });
}

/** Gives the file's name within `sources`. */
function writeSource(unit: Unit, sources: string): string {
  const read = (file: string) => readFileSync([join(RECIPES, file)].find(existsSync) ?? join(sources, file), "utf8");
  const fill = (placeholder: string, name: string) => `${unit.template?.[name.replace(/[{}]/g, "")] ?? placeholder}`;
  const path = join(sources, `${unit.name}.cl`);
  writeFileSync(
    path,
    unit.files
      .map(read)
      .join("\n")
      .replace(/\$(\{\w+\}|\w+)/g, fill),
  );
  return basename(path);
}

/** Yields each kernel that needs neither an image nor a symbol from elsewhere, with only what it uses. */
async function* compile(unit: Unit, source: string, options: string[], cwd: string, gpu: Gpu) {
  const target = ["-target", TRIPLE, `-mcpu=${gpu.name}`, "-nogpulib", "-O3", "-w"];
  const language = ["-cl-std=CL1.2", "-cl-kernel-arg-info", "-include", join(RECIPES, "prelude.h")];
  const library = ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", LIBCLC];
  const bitcode = `${unit.name}.bc`;
  await tool("clang-22", [...target, ...language, ...library, ...options, "-emit-llvm", "-c", source, "-o", bitcode], {
    cwd,
  });

  const input = readFileSync(join(cwd, bitcode));
  const whole = (await tool("llvm-dis-22", [], { input })).stdout;
  for (const [, kernel = ""] of whole.matchAll(/^define .*amdgpu_kernel void @(\w+)/gm)) {
    if (unit.only && !unit.only.includes(kernel)) continue;
    const isolate = ["-S", "-passes=internalize,globaldce", `-internalize-public-api-list=${kernel}`];
    const ir = (await tool("opt-22", isolate, { input })).stdout;
    if (!/^declare [^@]*@(?!llvm\.)|!"image\dd_t"|^@.* external /m.test(ir)) yield { kernel, ir };
  }
}

const ELEMENTS = 4096;
const LDS_BYTES = 8192;
const TYPES: Record<string, DataType> = {
  char: "i8",
  uchar: "u8",
  short: "i16",
  ushort: "u16",
  int: "i32",
  uint: "u32",
  long: "i64",
  ulong: "u64",
  half: "f16",
  float: "f32",
  double: "f64",
};

/** The entries of one of the kernel's `!kernel_arg_` lists. */
function aboutArguments(ir: string, key: string): string[] {
  const node = ir.match(new RegExp(`amdgpu_kernel .*!kernel_arg_${key} (!\\d+)`))?.[1];
  const entries = ir.match(new RegExp(`^${node} = (.*)`, "m"))?.[1] ?? "";
  return [...entries.matchAll(/!"([^"]*)"|i32 (\d)/g)].map(([, text, number]) => text ?? number ?? "");
}

function makeLaunch(kernel: string, ir: string, [size, data]: Inputs, random: Random): Launch {
  const [spaces, names] = [aboutArguments(ir, "addr_space"), aboutArguments(ir, "name")];
  const args = aboutArguments(ir, "base_type").map((spelling, index): Argument => {
    // A struct is filled with floats.
    const type = TYPES[spelling.match(/^[a-z]*/)?.[0] ?? ""] ?? "f32";
    if (spaces[index] === "3") return { lds: LDS_BYTES };
    if (spaces[index] !== "0")
      return { type, data: Array.from({ length: ELEMENTS }, (_, at) => element(type, data, at, random)) };
    const integer = /start|offset|first/.test(names[index] ?? "") ? 0 : Math.min(size, 2 ** (bitsOf(type) - 1) - 1);
    const [value, lanes] = [isFloat(type) ? 1.5 : integer, spelling.match(/vector_type\((\d+)/)?.[1]];
    return { type, value: lanes ? Array(Number(lanes)).fill(value) : value };
  });
  if (ir.includes(".id.z")) return { kernel, groups: [1, 2, 2], block: [8, 4, 4], args };
  if (ir.includes(".id.y")) return { kernel, groups: [1, 2, 1], block: [16, 8, 1], args };
  return { kernel, groups: [2, 1, 1], block: [128, 1, 1], args };
}

function element(type: DataType, data: Inputs[1], index: number, random: Random): number | bigint {
  if (isFloat(type)) return random.between(1, 1024) / 128;
  if (data === "wide") return random.below(1n << BigInt(bitsOf(type) - (type.startsWith("i") ? 1 : 0)));
  const small = random.between(0, 16);
  return data === "sorted" ? Math.min(2 * index + (small % 2), bitsOf(type) === 8 ? 127 : ELEMENTS / 8) : small;
}

/** The buffers after the launch. A data race or a stray access is an error. */
async function oclgrind(launch: Launch, source: string, options: string[], cwd: string): Promise<Buffers> {
  const spell = (arg: Argument) => {
    if ("lds" in arg) return `<size=${arg.lds}>`;
    const bytes = toBytes(arg.type, "data" in arg ? arg.data : [arg.value].flat());
    return `<size=${bytes.length} uchar${"data" in arg ? " dump" : ""}> ${bytes.join(" ")}`;
  };
  const grid = launch.groups.map((groups, axis) => groups * (launch.block[axis] ?? 1));
  const script = source.replace(/\.cl$/, `-${launch.kernel}.sim`);
  writeFileSync(
    join(cwd, script),
    [source, launch.kernel, grid.join(" "), launch.block.join(" "), ...launch.args.map(spell), ""].join("\n"),
  );

  const checks = ["--data-races", "--num-threads", "1", "--max-errors", "1"];
  const { stdout, stderr } = await tool(
    "oclgrind-kernel",
    [...checks, "--build-options", `-w ${options.join(" ")}`, script],
    { cwd },
  );
  const complaint = stderr.replace(/\d+ warnings? generated\./g, "").trim();
  if (complaint) throw new ToolError(`Oclgrind objects to ${script}:\n${complaint}`);
  const dumps = stdout.split("Argument '").slice(1);
  return launch.args.map((arg) => {
    if (!("data" in arg)) return null;
    const bytes = [...(dumps.shift() ?? "").matchAll(/\] = (\d+)/g)].map((match) => Number(match[1]));
    if (bytes.length === 0) throw new ToolError(`Oclgrind printed no buffer for ${script}`);
    return fromBytes(arg.type, Buffer.from(bytes));
  });
}
