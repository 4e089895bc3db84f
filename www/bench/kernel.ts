/** The constant that the benchmark edits; it is the last thing on its line. */
export const EDITED_LINE = "  %v0 = xor i32 %id, 12";

const OPERATIONS = ["add", "xor", "mul", "sub", "or", "and"];
const LINES_PER_BRANCH = 50;

/**
 * LLVM IR of about this many lines: integer arithmetic on loaded values, with a divergent store now and then.
 * The reach is how far back an operand may lie, and so sets the pressure.
 */
export function generateKernel(lines: number, reach = 24): string {
  const body = [
    "define amdgpu_kernel void @bench(ptr addrspace(1) %data) {",
    "  %id = call i32 @llvm.amdgcn.workitem.id.x()",
    EDITED_LINE,
    "  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id",
  ];
  let count = 1;
  for (; body.length < lines - 4; count++) {
    const [last, earlier] = [`%v${count - 1}`, `%v${Math.max(0, count - 2 - ((count * 7) % reach))}`];
    if (count % LINES_PER_BRANCH === 0) {
      body.push(
        `  %c${count} = icmp ult i32 ${last}, ${earlier}`,
        `  br i1 %c${count}, label %then${count}, label %next${count}`,
      );
      body.push(
        `then${count}:`,
        `  store i32 ${last}, ptr addrspace(1) %at`,
        `  br label %next${count}`,
        `next${count}:`,
      );
      body.push(`  %v${count} = load volatile i32, ptr addrspace(1) %at`);
    } else {
      body.push(`  %v${count} = ${OPERATIONS[count % OPERATIONS.length]} i32 ${last}, ${earlier}`);
    }
  }
  body.push(
    `  store i32 %v${count - 1}, ptr addrspace(1) %at`,
    "  ret void",
    "}",
    "declare i32 @llvm.amdgcn.workitem.id.x()",
  );
  return body.join("\n");
}

const LOOP_LENGTH = 1000;
const VGPRS = 250;

/** A kernel of about this many instructions, as assembly: loops of arithmetic on a full file, with loads and spills. */
export function generateBuild(instructions: number): string {
  const lines = ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', ".text", ".globl bench", ".p2align 8", "bench:"];
  const register = (at: number) => `v${1 + (at % (VGPRS - 1))}`;
  for (let at = 0; at < instructions; at++) {
    const [result, place] = [register(at), `off offset:${4 * (Math.floor(at / 20) % 64)}`];
    if (at % LOOP_LENGTH === 0) lines.push(`.Lloop${at}:`);
    const special: Record<number, string> = {
      0: `global_load_dword ${result}, v0, s[0:1]`,
      1: `scratch_load_dword ${result}, off, ${place}`,
      2: "s_waitcnt vmcnt(0)",
      10: `scratch_store_dword off, ${register(at + 99)}, ${place}`,
    };
    lines.push(
      `\t${special[at % 20] ?? `v_fma_f32 ${result}, ${register(at + 7)}, ${register(at + 40)}, ${register(at + 201)}`}`,
    );
    if ((at + 1) % LOOP_LENGTH === 0) lines.push(`\ts_cbranch_scc1 .Lloop${at + 1 - LOOP_LENGTH}`);
  }
  const fields = { next_free_vgpr: 252, next_free_sgpr: 8, accum_offset: 252, private_segment_fixed_size: 256 };
  const descriptor = Object.entries(fields).map(([name, value]) => `.amdhsa_${name} ${value}`);
  return [
    ...lines,
    "\ts_endpgm",
    ".rodata",
    ".p2align 6",
    ".amdhsa_kernel bench",
    ...descriptor,
    ".end_amdhsa_kernel",
  ].join("\n");
}

/** HIP of about so many lines, with a header, shared memory and shuffles. Its last line ends in a number to type at. */
export function generateSource(lines: number): string {
  const step = (at: number) =>
    [
      `  x = x * ${at}.5f + tile[(t + ${at}) % 256];`,
      `  y += __shfl_xor(x, ${1 << (at % 6)});`,
      `  if (y > ${at}) x = sqrtf(y) - in[t + ${at} * n];`,
    ][at % 3];
  return `#include <hip/hip_runtime.h>
extern "C" __global__ void chain(const float* in, float* out, int n) {
  __shared__ float tile[256];
  int t = threadIdx.x;
  float x = tile[t] = in[t], y = 0;
  __syncthreads();
${Array.from({ length: lines - 8 }, (_, at) => step(at)).join("\n")}
  out[t] = x + y + 1
;}`;
}
