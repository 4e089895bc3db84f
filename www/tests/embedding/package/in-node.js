// Runs in a project that has installed the package.
import assert from "node:assert/strict";
import { assemble, compile, diff, inspect, isInputError, load, run } from "regatta";

const source = `kernel copy(%in: i32*, %out: i32*)
  %at = v_lshlrev_b32 2, %tid
  %x = global_load_dword %at, %in
  global_store_dword %at, %x, %out`;

await assert.rejects(load(new Uint8Array(8)), /did not load/);

const compilation = await compile(source, { allocator: "color", maxVgprs: 8, dppCombine: undefined });
assert.equal(compilation.report.functions[0].vgprs.budget, 8);
assert.ok(compilation.trace.some(({ kind }) => kind.startsWith("color.")));
assert.deepEqual((await compile(source, { trace: "off" })).trace, []);
assert.equal((await compile(`\uFEFF${source.replaceAll("\n", "\r\n")}`)).assembly, (await compile(source)).assembly);

async function copied(type, data, zero, words) {
  const args = [data, Array.from(data, () => zero)].map((data) => ({ type, data }));
  return (await run(source, { groups: [1, 1, 1], block: [words, 1, 1], args })).buffers[1];
}
assert.deepEqual(await copied("u64", new BigUint64Array([2n ** 64n - 1n]), 0n, 2), [2n ** 64n - 1n]);
assert.deepEqual(await copied("i64", [2 ** 60, -(2 ** 63)], 0, 4), [2n ** 60n, -(2n ** 63n)]);
assert.deepEqual(await copied("f64", [2 ** 60, 1e300], 0, 4), [2 ** 60, 1e300]);
assert.deepEqual(await copied("f32", [Number.NaN, -Infinity, -0, "inf"], 0, 4), ["nan", "-inf", -0, "inf"]);

await assert.rejects(copied("i32", [1], 0, 2), (error) => isInputError(error) && /lane 1/.test(error.message));
await assert.rejects(run(source, "{"), isInputError);
await assert.rejects(compile(source, { maxVGPRs: 8 }), { name: "TypeError", message: /no option maxVGPRs/ });
await assert.rejects(compile(source, { maxVgprs: "8" }), TypeError);
for (const antiDepBisect of [[2], [2, 2], [0, 0], ["2", 1]])
  await assert.rejects(compile(source, { antiDepBisect }), TypeError);
await assert.rejects(compile(Buffer.from(source)), { name: "TypeError", message: /must be a string/ });

const codeObject = await assemble(compilation.assembly);
const launch = { groups: [1, 1, 1], block: [1, 1, 1], args: [[7], [0]].map((data) => ({ type: "i32", data })) };
for (const build of [codeObject, codeObject.slice().buffer, Buffer.from(compilation.assembly)]) {
  assert.deepEqual((await run(build, launch)).buffers[1], [7]);
  const { assembly, report } = await inspect(build, { target: "gfx942", kernel: "copy", dynamicLds: 65536 });
  assert.match(assembly.split("\n")[report.functions[0].assemblyLine - 1], /^copy:/);
  assert.equal(report.functions[0].occupancy.waves, 4);
}
assert.equal(
  (await diff(await assemble(compilation.assembly, { relocatable: true }), codeObject)).functions[0].verdict,
  "same",
);
assert.equal((await diff(source, codeObject)).functions[0].name, "copy");
for (const bad of [codeObject.subarray(0, 100), source]) await assert.rejects(inspect(bad), isInputError);
await assert.rejects(inspect(codeObject, { kernel: "absent" }), isInputError);
await assert.rejects(assemble("v_mvo_b32 v0, 1"), isInputError);
await assert.rejects(inspect(codeObject, { allocator: "ssa" }), TypeError);
await assert.rejects(inspect(42), TypeError);
await assert.rejects(compile("__global__ void k() {}"), /npm install @yowasp\/clang/);
console.log("checked");
