/** Choosing among the GPUs, and setting two side by side. */
import { GPUS } from "../api/options.ts";
import { expect, LLVM_KERNEL, test } from "./fixtures.ts";

test("the control has every GPU, and the cards follow it", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(LLVM_KERNEL);
  const control = page.getByRole("combobox", { name: "GPU" });
  await expect(control.getByRole("option")).toHaveText([
    /From the text: gfx942/,
    ...GPUS.map((gpu) => new RegExp(gpu)),
  ]);
  await expect(playground.card("Occupancy")).toContainText("8 / 8");
  await control.selectOption("gfx1100");
  await expect(playground.card("Occupancy")).toContainText("16 / 16");
  await expect(playground.region("Assembly")).toContainText("global_store_b32");
});

test("Compare sets two GPUs side by side", async ({ playground }) => {
  await playground.open();
  await playground.paste(LLVM_KERNEL);
  const compare = await playground.show("Compare");
  await compare.getByRole("combobox", { name: "GPU" }).selectOption("gfx1201");
  await expect(compare).toContainText(/for gfx942, in waves of 64.*for gfx1201, in waves of 32/s);
  await expect(compare.getByRole("row").filter({ hasText: /global_store_dword.*global_store_b32/ })).toHaveCount(1);
});

test("source for another GPU is not compared through the IR of the first", async ({ playground }) => {
  await playground.openExample("calls.hip");
  const compare = await playground.show("Compare");
  await compare.getByRole("combobox", { name: "GPU" }).selectOption("gfx1100");
  await expect(compare).toContainText("B is source, and waits for clang.");
  await compare.getByRole("combobox", { name: "GPU" }).selectOption("gfx942");
  await expect(compare.getByRole("group", { name: "Figures" })).toBeVisible();
});

test("the Radeon example opens without clang, with a WMMA and a pair", async ({ playground }) => {
  await playground.openExample("wmma.hip");
  await expect(playground.region("Assembly")).toContainText(/v_wmma_f32_16x16x16_f16.*v_dual_mul_f32/s);
});
