/**
 * One small kernel for each `llvm.amdgcn` intrinsic that llc compiles for a GPU, with the signature from LLVM's own
 * tables. The kernels have no launch: they show what compiles, not what it computes.
 */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inParallel, ToolError, tool } from "./commands.ts";
import { type Gpu, TRIPLE } from "./gpus.ts";

const INCLUDE = "/usr/include/llvm-22";
const PREFIX = "int_amdgcn_";
/** Graphics, and what LLVM uses only inside its back end. */
const LEFT_OUT = [
  /image|interp|^exp$|^exp\.(compr|row)|wqm|kill|live|^ps\.|tbuffer|format|lds\.(param|direct)|bvh|pops/,
  /cs\.chain|init\.exec|whole\.wave|chain\.arg|gws|ordered|cluster|permlane64|^wwm$|^atomic\./,
  /^(if|else|loop|end\.cf|if\.break|unreachable|dead|lds\.kernel\.id|reloc\.constant|fdiv\.fast)$/,
  /implicit\.buffer\.ptr|addrspacecast\.nonnull/,
];
/** What is tried for each family of overloaded types. */
const CHOICES: Record<string, string[]> = {
  iAny: ["i32", "i64", "i16"],
  fAny: ["float", "<2 x half>", "double"],
  Any: ["i32", "float", "<4 x float>"],
  vAny: ["<8 x i32>", "<4 x i32>"],
  pAny: [1, 8, 4, 3].map((space) => `ptr addrspace(${space})`),
};
const MOST_SIGNATURES = 12;
const SCALARS: Record<string, string> = { f16: "half", bf16: "bfloat", f32: "float", f64: "double" };
/** llc hangs on some intrinsics of other GPUs. */
const TIMEOUT_MILLISECONDS = 5000;

/** A record of TableGen's JSON. Only its class says which of these fields it has. */
interface Entry {
  "!superclasses": string[];
  LLVMName: string;
  RetTypes: Reference[];
  ParamTypes: Reference[];
  IntrProperties: Reference[];
  ArgNo: number;
  Number: number;
  Sig: number[];
  VT: Reference;
}

interface Reference {
  def: string;
}

type Lookup = (reference: Reference) => Entry;

/** A type as IR text, the name of a family of types, or the position of the overloaded type that it equals. */
function spell(type: Entry): string | number {
  if (type["!superclasses"].includes("LLVMMatchType")) return type.Number;
  if (type["!superclasses"].includes("LLVMQualPointerType")) return `ptr addrspace(${type.Sig[1] ?? 0})`;
  const [, lanes, name = ""] = type.VT.def.match(/^(?:v(\d+))?(\w+)$/) ?? [];
  const scalar = SCALARS[name] ?? name;
  return lanes ? `<${lanes} x ${scalar}>` : scalar;
}

/** For each way to fill the overloaded types: those of the results, then those of the parameters. */
function signatures(slots: (string | number)[]): string[][] {
  let fillings: string[][] = [[]];
  for (const choices of slots.map((slot) => CHOICES[slot])) {
    if (choices) fillings = fillings.flatMap((filling) => choices.map((choice) => [...filling, choice]));
  }
  return fillings.slice(0, MOST_SIGNATURES).map((filling) => {
    const waiting = [...filling];
    const fill = (slot: string | number) =>
      typeof slot === "number" ? filling[slot] : slot in CHOICES ? waiting.shift() : slot;
    return slots.map((slot) => fill(slot) ?? "void");
  });
}

/** Constant operands are zero, unless the first is a size, a predicate or a message, which zero is not. */
function firstConstant(name: string): number {
  return name.includes(".lds") ? 4 : ({ icmp: 32, fcmp: 1, "s.sendmsg": 1 }[name] ?? 0);
}

function kernel(name: string, results: string[], parameters: string[], constants: number[], gpu: Gpu): string {
  const result = results.length > 1 ? `{${results.join(", ")}}` : (results[0] ?? "void");
  const operands = parameters.map((type, index) => {
    if (!constants.includes(index)) return `${type} %a${index}`;
    return `${type} ${index === Math.min(...constants) && type !== "i1" ? firstConstant(name) : 0}`;
  });
  const inputs = ["ptr addrspace(1) %out", ...operands.filter((_, index) => !constants.includes(index))];
  const call = `call ${result} @llvm.amdgcn.${name}(${operands.join(", ")})`;
  return `define amdgpu_kernel void @k(${inputs.join(", ")}) #0 {
    ${results.length > 0 ? `%r = ${call}\nstore ${result} %r, ptr addrspace(1) %out` : call}
    ret void
  }
  attributes #0 = { "target-cpu"="${gpu.name}" "amdgpu-flat-work-group-size"="1,256" }`;
}

/** The kernel with LLVM's own spelling of its names, if llc compiles it and llvm-mc takes the result. */
async function accepted(text: string, gpu: Gpu): Promise<string | undefined> {
  const pipe = async (input: string, program: string, ...args: string[]) =>
    (await tool(program, args, { input, timeout: TIMEOUT_MILLISECONDS })).stdout;
  try {
    const spelled = await pipe(text, "opt-22", "-S", `-mtriple=${TRIPLE}`);
    const assembly = await pipe(spelled, "llc-22", `-mcpu=${gpu.name}`, "-disable-symbolication");
    await pipe(assembly, "llvm-mc-22", `-triple=${TRIPLE}`, `-mcpu=${gpu.name}`);
    return spelled;
  } catch (error) {
    if (error instanceof ToolError) return undefined;
    throw error;
  }
}

export async function buildIntrinsics(out: string, gpu: Gpu): Promise<void> {
  const dump = await tool("llvm-tblgen-22", ["-I", INCLUDE, `${INCLUDE}/llvm/IR/Intrinsics.td`, "-dump-json"]);
  const records = JSON.parse(dump.stdout);
  const lookup: Lookup = ({ def }) => records[def];
  const keys: string[] = records["!instanceof"].Intrinsic;

  await inParallel(
    keys.filter((key) => key.startsWith(PREFIX)),
    async (key) => {
      const [intrinsic, plainName] = [lookup({ def: key }), key.slice(PREFIX.length).replaceAll("_", ".")];
      if (LEFT_OUT.some((pattern) => pattern.test(plainName))) return;
      const name = intrinsic.LLVMName.replace("llvm.amdgcn.", "") || plainName;
      const immediates = intrinsic.IntrProperties.map(lookup).filter((property) =>
        property["!superclasses"].includes("ImmArg"),
      );
      const constants = immediates.map((property) => property.ArgNo - 1);
      const results = intrinsic.RetTypes.length;
      for (const types of signatures([...intrinsic.RetTypes, ...intrinsic.ParamTypes].map(lookup).map(spell))) {
        const text = await accepted(kernel(name, types.slice(0, results), types.slice(results), constants, gpu), gpu);
        if (text) return writeFileSync(join(out, `${name.replaceAll(".", "_")}.ll`), text);
      }
    },
  );
}
