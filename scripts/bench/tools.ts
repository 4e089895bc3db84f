/** The two compilers and the simulator, as commands. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail } from "../lib/shell.ts";
import { type Gpu, TRIPLE } from "../suites/gpus.ts";
import { type Buffers, parseExactly } from "../suites/launch.ts";

export type Command = [program: string, ...args: string[]];

export interface Kernel {
  name: string;
  source: string;
  /** These are paths. */
  launch?: string;
  expected?: string;
  tritonCode?: string;
  /** The same launch of the OpenCL source, for `oclgrind-kernel`. */
  oclgrindScript?: string;
}

export interface Executed {
  total: number;
  scratch_dwords: number;
  cycles: number;
}

interface Settings {
  regatta: string;
  llc: string;
  allocator: string;
  gpu: Gpu;
  /** A cap for the measures that choose none themselves. */
  maxVgprs?: number;
  folder: string;
  only: RegExp;
  /** A folder for temporary files. */
  work: string;
}

/** A command that failed or gave a wrong result, which spoils one row and not the whole table. */
export class CommandError extends Error {}

const MOST_SECONDS = 120;

export function execute([program, ...args]: Command): { stdout: string; stderr: string } {
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    timeout: 1000 * MOST_SECONDS,
  });
  if (error && "code" in error && error.code === "ETIMEDOUT")
    throw new CommandError(`${program} ran for more than ${MOST_SECONDS} s`);
  if (error) fail(`cannot run ${program}: ${error.message}`);
  if (status !== 0) throw new CommandError(stderr.trim().split("\n")[0]);
  return { stdout, stderr };
}

/** The largest value that any kernel's metadata gives a key. */
export function fromMetadata(assembly: string, key: string): number {
  const found = assembly.matchAll(new RegExp(`\\.${key}: +(\\d+)`, "g"));
  return Math.max(0, ...[...found].map((match) => Number(match[1])));
}

export class Tools {
  constructor(readonly settings: Settings) {}

  kernels(): Kernel[] {
    const { folder, only } = this.settings;
    const names = readdirSync(folder).flatMap((file) => (file.endsWith(".ll") ? [file.slice(0, -".ll".length)] : []));
    const chosen = names.filter((name) => only.test(name)).sort();
    if (chosen.length === 0) fail(`${folder} has no .ll files to measure`);
    return chosen.map((name) => ({
      name,
      source: readFileSync(join(folder, `${name}.ll`), "utf8"),
      launch: [join(folder, `${name}.launch.json`)].find(existsSync),
      expected: [join(folder, `${name}.expected.json`)].find(existsSync),
      tritonCode: [join(folder, `${name}.triton.s`)].find(existsSync),
      oclgrindScript: [join(folder, `${name}.sim`)].find(existsSync),
    }));
  }

  /** The command prints the assembly. It stays valid until the next call. */
  regatta(source: string, maxVgprs?: number): Command {
    const { regatta, allocator } = this.settings;
    const cap = maxVgprs ? ["--max-vgprs", `${maxVgprs}`] : [];
    return [regatta, "compile", this.save("regatta.ll", source), "--allocator", allocator, ...cap];
  }

  /** Likewise. llc drops a cap that it dislikes without a word, so check its count. */
  llc(source: string, level: "-O0" | "-O2", maxVgprs?: number): Command {
    const { llc, gpu } = this.settings;
    const path = this.save("llc.ll", inLlvm22Spelling(maxVgprs ? withCap(source, maxVgprs, gpu) : source));
    // With static LDS lowered, llc would ignore the cap.
    const cap = maxVgprs ? ["-amdgpu-enable-lower-module-lds=0"] : [];
    return [llc, `-mtriple=${TRIPLE}`, `-mcpu=${gpu.name}`, level, ...cap, path, "-o", "-"];
  }

  /** It takes assembly, or IR to compile first. */
  simulator(code: string, launch: string): Command {
    return [this.settings.regatta, "run", this.save("kernel.s", code), "--launch", launch];
  }

  run(assembly: string, launch: string): { buffers: Buffers; executed: Executed } {
    return parseExactly(execute(this.simulator(assembly, launch)).stdout);
  }

  /** Gives the path of the object file, which stays valid until the next call. */
  assemble(assembly: string): string {
    const [source, object] = [this.save("object.s", assembly), join(this.settings.work, "object.o")];
    execute([
      "llvm-mc-22",
      `-triple=${TRIPLE}`,
      `-mcpu=${this.settings.gpu.name}`,
      "-filetype=obj",
      source,
      "-o",
      object,
    ]);
    return object;
  }

  save(name: string, text: string): string {
    const path = join(this.settings.work, name);
    writeFileSync(path, text);
    return path;
  }
}

/** Triton's newer LLVM spells some floats in ways that LLVM 22 cannot read. It takes the bits of the equal double. */
function inLlvm22Spelling(source: string): string {
  return source.replace(/\bf0x([0-9A-F]{8})\b|(?<=float )-inf\b/g, (_, bits?: string) => {
    const double = Buffer.alloc(8);
    double.writeDoubleBE(bits ? Buffer.from(bits, "hex").readFloatBE() : -Infinity);
    return `0x${double.toString("hex").toUpperCase()}`;
  });
}

/** On CDNA llc doubles `amdgpu-num-vgpr`, and gives half of that to AGPRs unless it is told not to. */
function withCap(source: string, maxVgprs: number, gpu: Gpu): string {
  const cap = `"amdgpu-num-vgpr"="${gpu.isCdna ? maxVgprs / 2 : maxVgprs}" "amdgpu-agpr-alloc"="0"`;
  return source
    .replace(/"amdgpu-(num-vgpr|agpr-alloc|waves-per-eu)"="[^"]*"/g, "")
    .replace(/^attributes (#\d+) = \{/gm, (line, group) =>
      new RegExp(`^define .* ${group}\\b`, "m").test(source) ? `${line} ${cap}` : line,
    );
}
