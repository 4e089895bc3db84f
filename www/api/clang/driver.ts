/**
 * Source to LLVM IR, by a clang that runs as WebAssembly and has no AMDGPU back end.
 *
 * WASI cannot start a process, so the driver only says what it would run, and that is run in two steps: the front end, and
 * after a small edit the optimiser. Most of a compile would go into headers. So Regatta's own are precompiled, and on top
 * of them those that the source starts with; both are kept for as long as the options stay the same.
 */
import type { Problem } from "../../generated/regatta.js";
import { forOptimising, withoutUnusedMetadata } from "./ir.ts";
import { LANGUAGES, type Language } from "./language.ts";
import { problemAtStart, problemsIn } from "./messages.ts";

export interface Tree {
  [name: string]: Tree | string | Uint8Array;
}

/** `runLLVM` of the package @yowasp/clang. */
export type RunLlvm = (args: string[], files: Tree, options: object) => Promise<Tree> | Tree | undefined;

export interface Job {
  source: string;
  language: Language;
  /** For clang's driver. */
  options: string[];
  gpu: string;
}

export type Step = "headers" | "source";

export interface Lowered {
  /** Absent if there are errors. */
  ir?: string;
  problems: Problem[];
}

/** What the AMDGPU back end would tell the inliner and the unroller, and that 64-bit counters are dear. */
const TUNING = ["-inline-threshold=2750", "-unroll-allow-partial", "-indvars-widen-indvars=false"];
/** Without the back end's costs, vectors of any width seem free. Regatta pairs what the hardware can pair. */
const NO_VECTORS = ["-fno-slp-vectorize", "-fno-vectorize"];
/** A precompiled header takes some 10 MB. */
const MOST_KEPT = 6;

/**
 * For a run that reads headers. Clang leaves one open if it turns out to be precompiled already, and WASI has only 128
 * descriptors. Validating the precompiled ones first takes a little time, and makes them known without opening any.
 */
const READS_HEADERS = "-fmodules-validate-system-headers";

const WASI_FEATURES = ["__wasi__", "_WASI_EMULATED_PROCESS_CLOCKS", "_WASI_EMULATED_SIGNAL", "_WASI_EMULATED_MMAN"];
const HIP_FOLDERS = [
  "/regatta/assert",
  "/regatta/runtime",
  "/usr/include/c++/v1",
  "/regatta/wasi",
  "/usr/include/wasm32-wasip1",
];

function driverArguments({ language, options, gpu }: Job): string[] {
  const common = [
    "-O3",
    "-g",
    "-S",
    "-emit-llvm",
    "-nogpulib",
    "-mcode-object-version=5",
    "-fno-discard-value-names",
    ...NO_VECTORS,
  ];
  const messages = ["-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-diagnostics-show-option"];
  const own =
    language === "opencl"
      ? ["-x", "cl", "--target=amdgcn-amd-amdhsa", `-mcpu=${gpu}`, "-cl-no-stdinc", "-isystem", "/regatta/runtime"]
      : [
          ...["-x", "hip", "--target=x86_64-linux-gnu", "--cuda-device-only", "-nogpuinc", "-fuse-cuid=none"],
          ...(options.some((option) => option.startsWith("--offload-arch")) ? [] : [`--offload-arch=${gpu}`]),
          ...["-mprintf-kind=buffered", ...WASI_FEATURES.map((name) => `-D${name}`)],
          ...HIP_FOLDERS.flatMap((folder) => ["-isystem", folder]),
        ];
  const dialect = language === "cuda" ? ["-D__REGATTA_CUDA__"] : [];
  return [...common, ...messages, ...own, ...dialect, "-nostdinc", "-isystem", "/usr/include", ...options];
}

/** Headers that Regatta's own have included. Leaving them out saves precompiling again. */
const ALREADY_THERE =
  /[<"](?:hip\/hip_runtime\.h|cuda(?:_runtime)?\.h|c?(?:assert|math|stdint|stdio|stdlib|time)(?:\.h)?|cstring|string\.h|algorithm)[>"]/;

/** The includes before any other code or directive. Nothing of the source can have changed their meaning. */
function leadingIncludes(source: string) {
  const [start = ""] =
    /^(?:\s|\/\/.*[^\\\n]$|\/\/$|\/\*[\s\S]*?\*\/|#\s*include\s*[<"][\w./]+[>"])*/m.exec(source) ?? [];
  const includes = start.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "").match(/#\s*include\s*\S+?[>"]/g) ?? [];
  return {
    includes: includes.filter((line) => !ALREADY_THERE.test(line)).join("\n"),
    hasOthers: /#\s*include/.test(source.slice(start.length)),
  };
}

interface Finished {
  /** Absent if it failed. */
  output?: Uint8Array;
  messages: string;
}

export class Clang {
  #runLlvm: RunLlvm;
  #headers: Tree = {};
  /** In the order of their last use. */
  #kept = new Map<string, Promise<Finished>>();

  /** `headers` has Regatta's own, by their paths. */
  constructor(runLlvm: RunLlvm, headers: Record<string, string>) {
    this.#runLlvm = runLlvm;
    for (const [path, text] of Object.entries(headers)) {
      const names = path.split("/");
      let folder = this.#headers;
      for (const name of names.slice(0, -1)) {
        folder[name] ??= {};
        folder = folder[name] as Tree;
      }
      folder[names.at(-1) ?? ""] = new TextEncoder().encode(text);
    }
  }

  /** Rejects only if clang itself fails. `onStep` is told whether it goes on to headers, or to the source. */
  async lower(job: Job, onStep: (step: Step) => void = () => {}): Promise<Lowered> {
    const { source, language } = job;
    const { file } = LANGUAGES[language];
    const failed = ({ messages }: Finished) => {
      const problems = problemsIn(messages, file, source);
      if (!problems.some(({ severity }) => severity === "error")) {
        problems.push(problemAtStart("clang wrote no IR", messages.trim() || "check its options"));
      }
      return { problems };
    };
    const plan = await this.#keep([driverArguments(job), file], () =>
      this.#run(["-###", ...driverArguments(job), file, "-o", "-"], { [file]: "" }),
    );
    const command = frontEndCommand(plan.messages);
    if (!plan.output || !command) return failed(plan);

    const dialect = language === "opencl" ? "cl" : "hip";
    const precompile = (header: string, name: string, { args, files }: Precompiled) =>
      this.#keep([command, header], () => {
        onStep("headers");
        const emit = ["-emit-pch", "-fno-pch-timestamp", "-fpch-instantiate-templates"];
        return this.#run([...command, ...args, READS_HEADERS, ...emit, "-x", dialect, name], {
          ...files,
          [name]: header,
        });
      });
    const prelude = `#include <regatta/${language === "opencl" ? "opencl" : "hip"}.h>\n`;
    const own = await precompile(prelude, "prelude.h", { args: [], files: {} });
    if (!own.output) return failed(own);
    let headers = precompiled("prelude.pch", own.output, { "prelude.h": prelude });
    const { includes, hasOthers } = leadingIncludes(source);
    // If one of them is missing, the compile itself says so.
    const { output: more } = includes ? await precompile(includes, "includes.h", headers) : { output: undefined };
    if (more) headers = precompiled("includes.pch", more, { ...headers.files, "includes.h": includes });

    onStep("source");
    const reading = hasOthers || (includes && !more) ? [READS_HEADERS] : ["-fno-validate-pch"];
    const front = await this.#run(
      [...command, ...headers.args, ...reading, "-disable-llvm-passes", "-x", dialect, file],
      {
        ...headers.files,
        [file]: source,
      },
    );
    if (!front.output) return failed(front);
    const unoptimised = forOptimising(withoutUnusedMetadata(text(front.output)));
    const tuning = TUNING.filter((option) => !command.join().includes(option.replace(/=.*/, ""))).flatMap((option) => [
      "-mllvm",
      option,
    ]);
    const optimised = await this.#run([...command, ...tuning, "-x", "ir", "input.ll"], { "input.ll": unoptimised });
    if (!optimised.output) return failed(optimised);
    const [ir, problems] = [text(optimised.output), problemsIn(front.messages + optimised.messages, file, source)];
    if (/^define /m.test(ir)) return { ir, problems };
    const remedy = "define one; a kernel that is a template must also be launched or instantiated";
    return { problems: [...problems, problemAtStart("the source has no kernel", remedy)] };
  }

  #keep(key: unknown, make: () => Promise<Finished>): Promise<Finished> {
    const name = JSON.stringify(key);
    const kept = this.#kept.get(name) ?? make();
    this.#kept.delete(name);
    this.#kept.set(name, kept);
    kept.catch(() => this.#kept.delete(name));
    for (const oldest of [...this.#kept.keys()].slice(0, -MOST_KEPT)) this.#kept.delete(oldest);
    return kept;
  }

  /** The result comes on standard output: the package copies a whole file for each write to it. */
  async #run(args: string[], files: Tree): Promise<Finished> {
    const [output, errors]: [Uint8Array[], Uint8Array[]] = [[], []];
    const into = (parts: Uint8Array[]) => (bytes: Uint8Array | null) => bytes && parts.push(bytes.slice());
    const options = { stdout: into(output), stderr: into(errors), decodeASCII: false, fetchProgress() {} };
    try {
      await this.#runLlvm(["clang", ...args], { ...files, regatta: this.#headers }, options);
    } catch (error) {
      const isExit = error instanceof Error && "files" in error;
      if (!isExit) throw error;
      return { messages: text(joined(errors)) };
    }
    return { output: joined(output), messages: text(joined(errors)) };
  }
}

const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

function joined(chunks: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

interface Precompiled {
  args: string[];
  files: Tree;
}

function precompiled(name: string, bytes: Uint8Array, others: Tree): Precompiled {
  return { args: ["-include-pch", name], files: { ...others, [name]: bytes } };
}

/** From the driver's dry run, without the input, and without the options of the back end that is not there. */
function frontEndCommand(plan: string): string[] | undefined {
  const line = plan.split("\n").find((each) => each.includes('"-cc1"'));
  const words = [...(line ?? "").matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, word = ""]) => word.replace(/\\(.)/g, "$1"));
  const command = words.slice(words.indexOf("-cc1"), words.lastIndexOf("-x"));
  const isForBackEnd = (at: number) => command[at] === "-mllvm" && /^--?amd/.test(command[at + 1] ?? "");
  return line ? command.filter((_, at) => !isForBackEnd(at) && !isForBackEnd(at - 1)) : undefined;
}
