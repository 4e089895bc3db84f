/** Run gives what the command line gives for the same launch. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator } from "@playwright/test";
import { root } from "../../scripts/lib/shell.ts";
import { expect, LLVM_KERNEL, type PlaygroundPage, test } from "./fixtures.ts";

const read = (path: string) => readFileSync(join(root, path), "utf8");
const kernelOf = (chapter: string) => /```llvm,regatta\n(.*?)```/s.exec(read(`docs/${chapter}.md`))?.[1] ?? "";
const field = (run: Locator, name: string) => run.getByRole("textbox", { name, exact: true });
const elements = (run: Locator, name: string) =>
  run.getByRole("list", { name: `Buffer ${name}` }).getByRole("listitem");
const openLaunch = (playground: PlaygroundPage, launch: object) =>
  playground.openFile("k.json", JSON.stringify(launch));

async function start(playground: PlaygroundPage, source: string): Promise<Locator> {
  await playground.open();
  await playground.paste(source);
  return playground.show("Run");
}

const READS_LDS = `@shared = addrspace(3) global i32 poison
define amdgpu_kernel void @peek(ptr addrspace(1) %out) {
  %x = load volatile i32, ptr addrspace(3) @shared
  store i32 %x, ptr addrspace(1) %out
  ret void
}`;

test("keys that the form has no field for hold, also once it is edited", async ({ playground }) => {
  const run = await start(playground, READS_LDS);
  const launch = { groups: [1, 1, 1], block: [1, 1, 1], args: [{ type: "i32", data: [5] }] };
  const results = [];
  for (const keys of [{ zero_lds: true }, { seed: 1 }, { seed: 2 }]) {
    await openLaunch(playground, { ...launch, ...keys });
    await expect(run).toContainText(Object.entries(keys).flat().join(": "));
    await field(run, "out").fill("6, 7");
    await playground.button("Run").click();
    await expect(run.getByRole("status")).toHaveText(/issued(?!.*Stale)/s);
    results.push(await elements(run, "out").first().innerText());
  }
  expect(results[0]).toBe("0");
  expect(new Set(results).size).toBe(3);

  await openLaunch(playground, { ...launch, max_steps: 2 });
  await expect(run).toContainText("max_steps: 2");
  await playground.button("Run").click();
  await expect(run.getByRole("status")).toContainText("max_steps");
});

test("a struct that holds a buffer outlasts an edit of the form, and a warning shows", async ({ playground }) => {
  const source = `@shared = addrspace(3) global i32 poison
define amdgpu_kernel void @nested({ ptr addrspace(1) } %box, i32 %n) {
  %at = getelementptr i32, ptr addrspace(3) @shared, i32 %n
  %past = load volatile i32, ptr addrspace(3) %at
  %out = extractvalue { ptr addrspace(1) } %box, 0
  store i32 %n, ptr addrspace(1) %out
  ret void
}`;
  const run = await start(playground, source);
  const args = [{ struct: [{ type: "i32", data: [5] }] }, { type: "i32", value: 1 }];
  await openLaunch(playground, { groups: [1, 1, 1], block: [1, 1, 1], args });
  await expect(field(run, "box")).toHaveValue(/struct/);
  await field(run, "n").fill("1000");
  await playground.button("Run").click();
  await expect(elements(run, "box.0")).toHaveText(["1000"]);
  await expect(run.getByRole("status")).toContainText(/Warning\. Assembly line \d+/);
});

test("a launch that does not fit gets the command line's error", async ({ playground }) => {
  await playground.openExample("saxpy.ll");
  await playground.show("Live ranges");
  const launch = JSON.parse(read("examples/saxpy.launch.json"));
  const run = playground.region("Run");
  for (const [change, error] of [
    [{ args: launch.args.slice(1) }, "takes 4 arguments, and the launch gives 3"],
    [{ kernel: "daxpy" }, "daxpy"],
  ] as const) {
    await openLaunch(playground, { ...launch, ...change });
    await expect(run.getByRole("paragraph").first()).toContainText(error);
    await playground.button("Run").click();
    await expect(run.getByRole("status")).toContainText(error);
    await expect(run).not.toContainText("issued");
  }
  await expect(playground.region("Live ranges")).toBeVisible();
});

test("the manual's kernels run on floats", async ({ playground }) => {
  const run = await start(playground, kernelOf("first-kernel"));
  for (const [name, text] of Object.entries({ data: "1 2 3 4", a: "2.5", n: "3" })) await field(run, name).fill(text);
  await playground.button("Run").click();
  await expect(elements(run, "data")).toHaveText(["2.5", "5.0", "7.5", "4.0"]);

  await playground.paste(kernelOf("llvm-ir"));
  await playground.button("Launch from the signature").click();
  await playground.button("Run").click();
  await expect(elements(run, "data").nth(3)).toHaveText("9.0");
});

test("each kernel keeps a launch of its own", async ({ playground, page }) => {
  const run = await start(playground, LLVM_KERNEL + LLVM_KERNEL.replace("pasted", "second").replace(/declare.*/, ""));
  const kernel = page.getByRole("combobox", { name: "Kernel" });
  await kernel.waitFor();
  await openLaunch(playground, {
    groups: [1, 1, 1],
    block: [1, 1, 1],
    args: [
      { type: "i32", data: [0] },
      { type: "i32", value: 11 },
    ],
  });
  await expect(field(run, "n")).toHaveValue("11");
  await kernel.selectOption("second");
  await expect(field(run, "n")).toHaveValue("64");
  await field(run, "n").fill("22");
  await page.reload();
  for (const [name, n] of Object.entries({ pasted: "11", second: "22" })) {
    await kernel.selectOption(name);
    await expect(field(run, "n")).toHaveValue(n);
  }

  await openLaunch(playground, {
    kernel: "pasted",
    groups: [1, 1, 1],
    block: [1, 1, 1],
    args: [
      { type: "i32", data: [0] },
      { type: "i32", value: 33 },
    ],
  });
  await expect(kernel).toHaveValue("pasted");
  await expect(field(run, "n")).toHaveValue("33");
  await kernel.selectOption("second");
  await expect(field(run, "n")).toHaveValue("22");
});

test("numbers may be written as in C, and a fault names its field", async ({ playground }) => {
  const run = await start(playground, kernelOf("first-kernel"));
  const fields = { Groups: "1", Block: "0x4", data: "+1, 0x10, -.25e1, 007.", a: ".5", n: "+4" };
  for (const [name, text] of Object.entries(fields)) await field(run, name).fill(text);
  await playground.button("Run").click();
  await expect(elements(run, "data")).toHaveText(["0.5", "8.0", "-1.25", "3.5"]);

  for (const [name, text, error] of [
    ["n", "1.5", /^n: .*1\.5.*i32/],
    ["a", "1x", /^a: 1x is not a number/],
    ["Block", "-1", /^Block: -1 is not a whole number/],
  ] as const) {
    await field(run, name).fill(text);
    await playground.button("Run").click();
    // A list, since the earlier outcome has two paragraphs and stays until this one comes.
    await expect(run.getByRole("status").getByRole("paragraph")).toHaveText([error]);
  }
});

test("every element of a buffer can be seen and saved, and all of it as a picture", async ({ playground, page }) => {
  const run = await start(playground, LLVM_KERNEL);
  const numbers = Array.from({ length: 5000 }, (_, at) => at);
  await field(run, "out").fill(numbers.join());
  await field(run, "n").fill("0");
  await playground.button("Run").click();
  await playground.button("Show 5000").click();
  await playground.button("Later elements").click();
  await expect(elements(run, "out").last()).toHaveText("4999");
  const [saved] = await Promise.all([page.waitForEvent("download"), playground.button("Save out as JSON").click()]);
  expect(JSON.parse(readFileSync(await saved.path(), "utf8"))).toEqual(numbers);
  await playground.button("Show out as a picture").click();
  await expect.poll(async () => (await playground.picture("Run")).colours).toBeGreaterThan(100);
});

test("Mandelbrot's picture has a row for each of the grid's", async ({ playground }) => {
  await playground.openExample("mandelbrot.ll");
  const run = await playground.show("Run");
  await playground.button("Run").click();
  await run.getByRole("button", { name: /as a picture$/ }).click();
  await expect(run.locator("canvas")).toHaveAttribute("width", await field(run, "width").inputValue());
});

test("a run that was cancelled is forgotten once the user goes on", async ({ playground }) => {
  await start(
    playground,
    "define amdgpu_kernel void @spin(i32 %n) {\nentry:\n br label %again\nagain:\n br label %again\n}",
  );
  await openLaunch(playground, {
    groups: [1, 1, 1],
    block: [1, 1, 1],
    max_steps: 1e15,
    args: [{ type: "i32", value: 1 }],
  });
  await expect(playground.region("Run")).toContainText("max_steps");
  await playground.button("Run").click();
  await playground.button("Cancel").click();
  await expect(playground.status).toContainText("Cancelled");
  await playground.editor.getByText("br").last().click();
  await expect(playground.status).not.toContainText("Cancelled");
});
