/** What is chosen or looked for comes into sight, the first time. */
import type { Locator } from "@playwright/test";
import { expect, LLVM_KERNEL, type PlaygroundPage, test } from "./fixtures.ts";

/** A kernel that keeps this many values live at once. */
function kernel(name: string, values: number): string {
  const each = (line: (at: number) => string) => Array.from({ length: values }, (_, at) => `  ${line(at)}\n`).join("");
  return `define amdgpu_kernel void @${name}(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %id
${each((at) => `%x${at} = load volatile i32, ptr addrspace(1) %at`)}${each((at) => `store volatile i32 %x${at}, ptr addrspace(1) %at`)}  ret void
}
`;
}

const THREE = kernel("_Z4fillILi1EEvPi", 40) + kernel("_Z4fillILi2EEvPi", 60) + kernel("_Z4lastPi", 30);

async function start(playground: PlaygroundPage, source: string): Promise<void> {
  await playground.open();
  await playground.openFile("kernel.ll", source);
  await expect(playground.region("Assembly")).not.toContainText("brighten");
}

const lit = (pane: Locator) => pane.getByRole("row", { selected: true }).first();

test("a line far down a wrapped text is reached by one click", async ({ playground }) => {
  await playground.openExample("spill-at-128.ll");
  await playground.card("Peak pressure").click();
  await playground.details
    .getByRole("button", { name: /^line / })
    .first()
    .click();
  await expect(playground.editor.locator(".lit").first()).toBeInViewport();
});

test("a selection moves the diffs, the tables and zoomed ranges", async ({ playground, page }) => {
  await start(playground, kernel("long", 100));
  const ranges = await playground.show("Live ranges");
  for (let step = 0; step < 10; step++) await ranges.locator("canvas").press("+");
  await playground.button("Find in the IR").click();
  await page.keyboard.type("%x97 =");
  await expect(playground.status).toContainText("%x97");
  // Whatever is in the middle of the picture is now near that value's load.
  await expect(async () => {
    await ranges.locator("canvas").hover({ position: { x: 200, y: 31 } });
    await ranges.locator("canvas").hover({ position: { x: 100, y: 120 } });
    await expect(playground.status).toContainText(/%x[89]\d\b/, { timeout: 1000 });
  }).toPass();
  await page.mouse.move(0, 0);

  for (const name of ["Live ranges", "Interference graph"]) {
    const pane = await playground.show(name);
    await pane.getByRole("button", { name: "Show as a table" }).click();
    await expect(lit(pane)).toBeInViewport();
  }
  for (const name of ["Passes", "Compare"]) await expect(lit(await playground.show(name))).toBeInViewport();
});

test("a newly opened Control flow goes to the selection", async ({ playground, page }) => {
  const blocks = Array.from(
    { length: 40 },
    (_, at) => `b${at}:
  store volatile i32 ${at + 100}, ptr addrspace(1) %p
  %c${at} = icmp eq i32 %n, ${at}
  br i1 %c${at}, label %b40, label %b${at + 1}\n`,
  );
  await start(
    playground,
    `define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {\n${blocks.join("")}b40:\n  ret void\n}`,
  );
  await playground.editor.press("ControlOrMeta+f");
  await page.keyboard.type("store volatile i32 137");
  await expect(playground.status).toContainText("line 151");
  await expect((await playground.show("Control flow")).locator(".lit").first()).toBeInViewport();
});

test("kernels are told apart, found and sorted, and the panes go to the chosen one and stay", async ({
  playground,
  page,
}) => {
  await start(playground, THREE);
  const titles = ["fill<1>(int*)", "fill<2>(int*)", "last(int*)"];
  await expect(page.getByRole("combobox", { name: "Kernel" }).getByRole("option")).toHaveText(titles);
  await playground.button("Examples").click();
  await expect(page.getByRole("button", { name: /^fill<1>\(int\*\) \d+ lines/ })).toBeVisible();
  await playground.button("Close").click();

  await playground.button("List the kernels").click();
  const names = page.getByRole("dialog").getByRole("cell").getByRole("button");
  await playground.button("VGPRs").click();
  await expect(names).toHaveText([/<2>/, /<1>/, /last/]);
  await page.getByRole("searchbox", { name: "Search the kernels" }).fill("last(");
  await names.click();
  const label = playground.region("Assembly").getByText("_Z4lastPi:", { exact: true });
  await expect(playground.editor.getByText("@_Z4lastPi")).toBeInViewport();
  await expect(label).toBeInViewport();
  for (const cap of [12, 64]) {
    await playground.setBudget("VGPR cap", cap);
    await expect(playground.card("Registers")).toContainText(`/ ${cap} VGPRs`);
    await expect(label).toBeInViewport();
  }
});

test("Find steps through the editor and the assembly, beyond the lines that are drawn", async ({
  playground,
  page,
}) => {
  await start(playground, THREE);
  await playground.editor.press("ControlOrMeta+f");
  await page.keyboard.type("RET VOID");
  await page.keyboard.press("Shift+Enter");
  await expect(page.getByText("3 of 3")).toBeVisible();
  await expect(playground.editor.locator(".found")).toBeInViewport();
  await page.keyboard.press("Escape");
  await expect(playground.editor).toBeFocused();

  const assembly = playground.region("Assembly");
  await playground.button("Find in the assembly").click();
  await page.keyboard.type(".amdhsa_kernel _Z4f");
  await expect(assembly).toContainText(/\d of 2/);
  const current = assembly.locator("[aria-current=true]");
  const before = await current.innerText();
  await page.keyboard.press("Enter");
  await expect(current).not.toHaveText(before, { useInnerText: true });
  await expect(current).toBeInViewport();
  await page.keyboard.type("(");
  await expect(assembly).toContainText("No match");
});

test("a picture of the other register file says where the selection is", async ({ playground }) => {
  await start(playground, LLVM_KERNEL);
  await playground.card("Peak pressure").click();
  await playground.details
    .getByRole("group", { name: "SGPRs at the peak" })
    .getByRole("button", { name: /^%/ })
    .first()
    .click();
  for (const name of ["Interference graph", "Live ranges"]) {
    const pane = await playground.show(name);
    await pane.getByRole("button", { name: /The selection is in SGPRs/ }).click();
    await expect(pane.getByRole("combobox", { name: "Register file" })).toHaveValue("sgprs");
  }
});

test("Next change marks the change that it has gone to", async ({ playground }) => {
  await playground.openExample("mandelbrot.ll");
  const passes = await playground.show("Passes");
  await passes.getByRole("combobox").selectOption({ index: 3 });
  await passes.getByRole("button", { name: "Previous pass" }).click();
  await expect(passes).toContainText(/\d changes/);
  for (const button of ["Next change", "Next change", "Previous change"]) {
    const before = await passes.getByRole("status").innerText();
    await playground.button(button).click();
    await expect(passes.getByRole("status")).not.toHaveText(before);
    await expect(passes.locator("[aria-current=true]")).toBeInViewport();
    await expect(passes.locator("[aria-current=true]")).toHaveText(/^[+−]/);
  }
});

test("an error does not cover the line that is being typed", async ({ playground, page }) => {
  await start(playground, kernel("long", 100));
  await playground.editor.focus();
  for (let line = 0; line < 50; line++) await page.keyboard.press("ArrowDown");
  await page.keyboard.type("mistake ");
  await expect(page.getByRole("log", { name: "Problems" })).toContainText("Error");
  await expect(playground.editor.getByText("mistake")).toBeInViewport({ ratio: 1 });
});

test("Compare and Sweep say when they have no whole answer", async ({ playground, page }) => {
  await start(playground, LLVM_KERNEL + kernel("wide", 2).replaceAll("volatile i32", "volatile <4 x i32>"));
  const compare = await playground.show("Compare");
  await compare.getByRole("combobox", { name: "Budget" }).selectOption("VGPR cap");
  await compare.getByRole("spinbutton", { name: "VGPR cap" }).fill("1");
  await expect(compare).toContainText("B does not compile");
  await expect(compare).not.toContainText("No change");

  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const sweep = await playground.show("Sweep");
  await playground.button("Stop").click();
  await expect(sweep).toContainText("Stopped");
  await page.clock.resume();
  await playground.button("Sweep again").click();
  await expect(sweep).toContainText(/does not compile under a cap of \d+\. A cap holds for every function/);
});

test("a sideways phone has room for every pane, and a narrow one no sideways scrolling", async ({
  playground,
  page,
}) => {
  await start(playground, THREE);
  await page.setViewportSize({ width: 915, height: 360 });
  for (const room of [
    playground.region("Interference graph").locator("canvas"),
    playground.region("Trace").getByRole("grid"),
  ]) {
    await expect.poll(async () => (await room.boundingBox())?.height).toBeGreaterThan(160);
    expect((await room.boundingBox())?.width).toBeGreaterThan(800);
  }
  await page.setViewportSize({ width: 320, height: 640 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(320);
});
