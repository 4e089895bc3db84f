/** What is compiled and handed over is what the page shows. */
import { expect, LLVM_KERNEL, test } from "./fixtures.ts";

test("a number out of range gets a message, and none of its first digits takes effect", async ({
  playground,
  page,
}) => {
  await playground.open();
  await playground.paste(LLVM_KERNEL);
  await expect(playground.region("Assembly")).toContainText("pasted:");
  for (const [name, typed, most, before] of [
    ["SGPR cap", "128", 108, undefined],
    ["VGPR cap", "600", 512, { maxVgprs: 32 }],
    ["Waves per SIMD", "20", 16, { wavesPerSimd: 8 }],
    ["Workgroup size", "2048", 1024, { workgroupSize: 256 }],
  ] as const) {
    if (before) await page.getByRole("combobox", { name: "Budget" }).selectOption(name);
    const field = page.getByRole("spinbutton", { name });
    await field.press("ControlOrMeta+a");
    await field.pressSequentially(typed);
    await expect(page.getByRole("alert").filter({ hasText: `from 1 to ${most}.` })).toBeVisible();
    await expect(field).toHaveValue(typed);
    expect(await playground.options()).toEqual(before ?? {});
  }
});

test("every budget in force has a field, and changing one keeps the others", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(LLVM_KERNEL);
  await playground.setBudget("Workgroup size", 256);
  const sweep = await playground.show("Sweep");
  await sweep.getByRole("button", { name: "Show as a table" }).click();
  await sweep.getByRole("button", { name: "Use a cap of 2", exact: true }).click();
  await page.getByRole("spinbutton", { name: "VGPR cap" }).press("ArrowUp");
  await expect(playground.card("Registers")).toContainText("/ 3 VGPRs");
  await expect(page.getByRole("spinbutton", { name: "Workgroup size" })).toHaveValue("256");
  expect(await playground.options()).toEqual({ maxVgprs: 3, workgroupSize: 256 });
});

test("nothing of an earlier text is downloaded, copied or run", async ({ playground, page }) => {
  const downloads: string[] = [];
  page.on("download", (download) => downloads.push(download.suggestedFilename()));
  await playground.open();
  for (const spoil of [() => playground.paste("define nonsense"), () => playground.openFile("bad.ll", "kernel (")]) {
    await spoil();
    for (const name of ["Download the assembly", "Copy the assembly"]) await playground.button(name).click();
    await expect(playground.region("Assembly").getByRole("status")).toContainText("has not compiled");
    await expect(playground.button("Export as PNG")).toBeDisabled();
  }
  const run = await playground.show("Run");
  await playground.button("Run").click();
  await expect(run).toContainText("Nothing ran");

  await playground.show("Assembly");
  await playground.paste(LLVM_KERNEL);
  await playground.button("Download the assembly").click();
  await expect.poll(() => downloads).toEqual(["pasted.s"]);
});

test("an example's options do not carry over to a text that takes its place", async ({ playground, page }) => {
  await playground.openExample("color-spill.rir");
  expect(await playground.options()).toMatchObject({ allocator: "color" });
  await page.getByRole("spinbutton", { name: "SGPR cap" }).fill("40");
  await playground.paste(LLVM_KERNEL);
  expect(await playground.options()).toEqual({ maxSgprs: 40 });
});

test("a cap that is too low names the kernel and the page's own setting", async ({ playground, page }) => {
  await playground.open();
  await playground.setBudget("VGPR cap", 3);
  const problems = page.getByRole("log", { name: "Problems" });
  await expect(problems).toContainText("the budget of brighten is 3, set by the VGPR cap");
  await expect(problems).toContainText("raise the VGPR cap to at least");
  await expect(problems).not.toContainText("--max");
  await playground.button("VGPR cap: set it to 5").click();
  await expect(playground.card("Registers")).toContainText(/5 VGPRs.*Budget: the VGPR cap\s*$/s);
});

test("dynamic LDS and contraction take effect, and a link keeps them", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("spinbutton", { name: "Dynamic LDS bytes" }).fill("65536");
  await page.getByRole("combobox", { name: "FP contract" }).selectOption("fast");
  await playground.button("Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.goto("about:blank");
  await playground.open(link);
  await expect(playground.card("Occupancy")).toContainText("4 / 8");
  await expect(playground.region("Assembly")).toContainText("v_fma");
  await page.getByRole("spinbutton", { name: "Dynamic LDS bytes" }).fill("0");
  expect(await playground.options()).toEqual({ maxVgprs: 6, dynamicLds: 0, fpContract: "fast" });
});

test("the GPU control overrides the text, and a link keeps it", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("combobox", { name: "GPU" }).selectOption("gfx950");
  // More than gfx942 has.
  await page.getByRole("spinbutton", { name: "Dynamic LDS bytes" }).fill("81920");
  await playground.button("Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.goto("about:blank");
  await playground.open(link);
  await expect(playground.card("Occupancy")).toContainText("/ 8");
  expect(await playground.options()).toMatchObject({ target: "gfx950", dynamicLds: 81920 });
});
