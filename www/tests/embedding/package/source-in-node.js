// Runs in a project that has installed the package and clang.
import assert from "node:assert/strict";
import { compile, run } from "regatta";

const source = `__global__ void k(int* out) {
  out[threadIdx.x] = __shfl_xor_sync(0xffffffff, threadIdx.x, 1) + BASE;
  if (threadIdx.x == 0) printf("%d lanes\\n", warpSize);
}`;
const clangOptions = ["-DBASE=10"];
const launch = { groups: [1, 1, 1], block: [2, 1, 1], args: [{ type: "i32", data: [0, 0] }] };
const { buffers, printed } = await run(source, launch, { clangOptions });
assert.deepEqual([buffers[0], printed], [[11, 10], "32 lanes\n"]);

const { ir, report } = await compile(source, { clangOptions });
assert.match(ir, /amdgpu_kernel/);
assert.deepEqual(report.functions[0].sourceLines.map(({ source }) => source.line).slice(-3), [2, 3, 4]);

const failsOnLines = (lines) => (error) => lines.includes(error.diagnostics[0].line);
await assert.rejects(compile(source, { clangOptions, maxVgprs: 1 }), failsOnLines([2, 3]));
await assert.rejects(compile(source.replace("BASE", "LOST"), { clangOptions }), failsOnLines([2]));
console.log("checked");
