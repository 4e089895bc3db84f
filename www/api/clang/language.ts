/** Whether a text is source, and in which language. The command has the same rules, after its file's name. */

export type Language = "hip" | "cuda" | "opencl";

export const LANGUAGES: Record<Language, { title: string; file: string }> = {
  hip: { title: "HIP", file: "kernel.hip" },
  cuda: { title: "CUDA", file: "kernel.cu" },
  opencl: { title: "OpenCL", file: "kernel.cl" },
};

/** A kernel has shown itself by then, and the editor asks after each keystroke. */
const CHARACTERS_READ = 200_000;

/** Lines that only IR and assembly have. Assembly may come with the source in its comments, or with includes. */
const NOT_SOURCE = /^\s*(?:define [^\n(]*@|source_filename = |\.amdgcn_target\s|\.amdhsa_kernel\s|s_endpgm\b)/m;
const OPENCL = /^[^;\n]*?(?:\b__kernel\b|\bkernel\s+(?:void\b|__attribute__)|\bget_(?:global|local)_id\s*\(\d)/m;
const HIP = /^[^;\n]*?\b__(?:global|device)__\b|^\s*#\s*include\s*[<"]/m;
/** A mask of exactly 32 lanes is as good as the name. */
const CUDA_NAMES = /\bcuda[A-Z/_.]|_sync\(0[xX][fF]{8}(?![fF])/;
const HIP_NAMES = /\bhip[A-Z/_.]/;

export function languageOf(text: string): Language | undefined {
  const start = text.slice(0, CHARACTERS_READ);
  if (NOT_SOURCE.test(start)) return undefined;
  const code = start.replace(/"[^"\n]*"/g, '""').replace(/\/\/.*/g, "");
  if (OPENCL.test(code) && !code.includes("__global__")) return "opencl";
  if (!HIP.test(code)) return undefined;
  return CUDA_NAMES.test(start) && !HIP_NAMES.test(start) ? "cuda" : "hip";
}
