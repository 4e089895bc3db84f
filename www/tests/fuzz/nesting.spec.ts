/** In the page itself, since a browser's worker has a smaller stack than Node. */
import { expect, test } from "../fixtures.ts";

const nest = (depth: number, core: string, wrap: (inner: string, level: number) => string) =>
  Array.from({ length: depth }).reduce<string>((inner, _, level) => wrap(inner, level), core);

const kernel = (name: string, body: string, before = "") => `${before}
define amdgpu_kernel void @${name}(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ${body}
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()`;

const STORE = "store volatile i32 %id, ptr addrspace(1) %out";

/** The innermost type or constant counts as a level. */
const SHAPES: Record<string, (name: string, depth: number) => string> = {
  types: (name, depth) => {
    const type = nest(depth - 1, "i32", (inner, level) => (level % 2 ? `{${inner}}` : `[1 x ${inner}]`));
    return kernel(name, `%v = load volatile ${type}, ptr addrspace(1) %out\nstore ${type} %v, ptr addrspace(1) %out`);
  },
  constants: (name, depth) => {
    const address = nest(depth - 1, "@table", (inner) => `getelementptr (i8, ptr addrspace(1) ${inner}, i32 4)`);
    return kernel(name, `store i32 %id, ptr addrspace(1) ${address}`, "@table = addrspace(1) global [999 x i32] undef");
  },
  branches: (name, depth) => {
    const branch = (inner: string, n: number) =>
      `%c${n} = icmp ugt i32 %id, ${n}\nbr i1 %c${n}, label %in${n}, label %out${n}\nin${n}:\n${inner}\nbr label %out${n}\nout${n}:\n${STORE}`;
    return kernel(name, nest(depth, STORE, branch));
  },
  loops: (name, depth) => {
    const loop = (inner: string, n: number) =>
      `br label %in${n}\nin${n}:\n${inner}\n%v${n} = load volatile i32, ptr addrspace(1) %out\n%c${n} = icmp ugt i32 %id, %v${n}\nbr i1 %c${n}, label %in${n}, label %out${n}\nout${n}:`;
    return kernel(name, nest(depth, STORE, loop));
  },
};

test("nesting of 256 compiles, and far deeper types and constants are refused", async ({ playground, page }) => {
  await playground.open();
  await playground.show("Control flow");
  for (const [name, shape] of Object.entries(SHAPES)) {
    await playground.paste(shape(name, 256));
    await expect(playground.region("Assembly")).toContainText(`${name}:`);
    if (name === "branches" || name === "loops") continue;
    await playground.paste(shape(name, 5000));
    await expect(page.getByRole("log", { name: "Problems" })).toContainText(/nest.*256/);
  }
});
