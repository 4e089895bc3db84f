/** LLVM IR that grows in one direction at a time, to find what is not linear. */

export interface Shape {
  name: string;
  /** The smaller of the two sizes that are compared. */
  size: number;
  source(size: number): string;
}

const each = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index)).join("\n");

/** The body starts with the divergent `%v0` and the address `%p`, and defines `%result`. */
function kernel(body: string, name = "k"): string {
  return `define amdgpu_kernel void @${name}(ptr addrspace(1) %buffer, i32 %uniform) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %buffer, i32 %id
  %v0 = load i32, ptr addrspace(1) %p
${body}
  store i32 %result, ptr addrspace(1) %p
  ret void
}
`;
}

/** Straight-line work that no peephole shortens, with a store and a load in each step. */
function chain(steps: number): string {
  const step = (i: number) => `  %a${i} = mul i32 %v${i}, %v${i}
  %q${i} = getelementptr i32, ptr addrspace(1) %p, i32 ${64 * (i % 16)}
  %b${i} = load i32, ptr addrspace(1) %q${i}
  %v${i + 1} = xor i32 %a${i}, %b${i}
  store i32 %v${i + 1}, ptr addrspace(1) %q${i}`;
  return `${each(steps, step)}\n  %result = add i32 %v${steps}, %uniform`;
}

/** Alternately divergent and uniform. The store keeps the branch from becoming a select. */
function branches(count: number): string {
  const branch = (i: number) => `  %c${i} = icmp ugt i32 ${i % 2 ? "%uniform" : `%v${i}`}, ${i}
  br i1 %c${i}, label %then${i}, label %join${i}
then${i}:
  %t${i} = mul i32 %v${i}, %v${i}
  store volatile i32 %t${i}, ptr addrspace(1) %p
  br label %join${i}
join${i}:
  %v${i + 1} = phi i32 [ %t${i}, %then${i} ], [ %v${i}, %${i ? `join${i - 1}` : "entry"} ]`;
  return `${each(count, branch)}\n  %result = add i32 %v${count}, 1`;
}

function nestedBranches(depth: number): string {
  const open = (i: number) => `  br label %test${i}
test${i}:
  %c${i} = icmp ugt i32 %v${i}, ${i}
  br i1 %c${i}, label %then${i}, label %join${i}
then${i}:
  %v${i + 1} = load volatile i32, ptr addrspace(1) %p`;
  const close = (i: number) => `  br label %join${i}
join${i}:
  store volatile i32 ${i}, ptr addrspace(1) %p`;
  return `${each(depth, open)}\n${each(depth, (i) => close(depth - 1 - i))}\n  %result = add i32 %v0, 1`;
}

function nestedLoops(depth: number): string {
  const open = (i: number) => `  br label %head${i}
head${i}:
  store volatile i32 ${i}, ptr addrspace(1) %p`;
  const close = (i: number) => `  %x${i} = load volatile i32, ptr addrspace(1) %p
  %c${i} = icmp ugt i32 %x${i}, %v0
  br i1 %c${i}, label %head${i}, label %exit${i}
exit${i}:`;
  return `${each(depth, open)}\n${each(depth, (i) => close(depth - 1 - i))}\n  %result = add i32 %x0, 1`;
}

function wideSwitch(cases: number): string {
  const arm = (i: number) => `case${i}:
  %t${i} = add i32 %v0, ${i + 1}
  store volatile i32 %t${i}, ptr addrspace(1) %p
  br label %join`;
  return `  switch i32 %v0, label %join [
${each(cases, (i) => `    i32 ${3 * i}, label %case${i}`)}
  ]
${each(cases, arm)}
join:
  %result = phi i32 [ 0, %entry ]${each(cases, (i) => `, [ %t${i}, %case${i} ]`).replaceAll("\n", "")}`;
}

/** Each case falls into the next, and their values are in another order. */
function fallingSwitch(cases: number): string {
  const arm = (i: number) => `case${i}:
  %u${i} = phi i32 [ %v0, %entry ]${i ? `, [ %t${i - 1}, %case${i - 1} ]` : ""}
  %t${i} = mul i32 %u${i}, %u${i}
  store volatile i32 %t${i}, ptr addrspace(1) %p
  br label %${i + 1 < cases ? `case${i + 1}` : "join"}`;
  return `  switch i32 %v0, label %join [
${each(cases, (i) => `    i32 ${(37 * i) % cases}, label %case${i}`)}
  ]
${each(cases, arm)}
join:
  %result = phi i32 [ 0, %entry ], [ %t${cases - 1}, %case${cases - 1} ]`;
}

/** All are loaded before any is stored. */
function liveValues(count: number): string {
  return `${each(count, (i) => `  %x${i} = load volatile i32, ptr addrspace(1) %p`)}
${each(count, (i) => `  store volatile i32 %x${i}, ptr addrspace(1) %p`)}
  %result = add i32 %v0, 1`;
}

const module = (kernels: string) => `${kernels}\ndeclare i32 @llvm.amdgcn.workitem.id.x()\n`;

export const SHAPES: Shape[] = [
  { name: "long block", size: 2000, source: (size) => module(kernel(chain(size))) },
  { name: "many blocks", size: 2000, source: (size) => module(kernel(branches(size))) },
  { name: "nested branches", size: 100, source: (size) => module(kernel(nestedBranches(size))) },
  { name: "nested loops", size: 100, source: (size) => module(kernel(nestedLoops(size))) },
  { name: "wide switch", size: 1500, source: (size) => module(kernel(wideSwitch(size))) },
  { name: "falling switch", size: 150, source: (size) => module(kernel(fallingSwitch(size))) },
  { name: "many live values", size: 1000, source: (size) => module(kernel(liveValues(size))) },
  { name: "many kernels", size: 200, source: (size) => module(each(size, (i) => kernel(chain(8), `k${i}`))) },
];
