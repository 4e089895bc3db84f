/** What kernel authors keep asking, each answered from an example through the page alone. */
import { expect, test } from "./fixtures.ts";

test("why does it spill at 128 registers when the chip has 512?", async ({ playground }) => {
  await playground.openExample("spill-at-128.ll");
  await expect(playground.card("Registers")).toContainText("/ 128 VGPRs");
  await playground.card("Registers").click();
  await expect(playground.details).toContainText("a workgroup of up to 1024 work-items");
  await expect(playground.details).toContainText("its 16 waves put 4 on a SIMD, which leaves 128 for each");

  await playground.setBudget("Workgroup size", 256);
  await expect(playground.card("Spills")).toContainText("None");
  await expect(playground.card("Registers")).toContainText("/ 512 VGPRs");
});

test("which values fill the file?", async ({ playground }) => {
  await playground.openExample("spill-at-128.ll");
  await playground.card("Peak pressure").click();
  const values = playground.details
    .getByRole("group", { name: "VGPRs at the peak" })
    .getByRole("button", { name: /^%/ });
  const registers = (await values.allTextContents()).map((text) => Number(/×(\d+)/.exec(text)?.[1] ?? 1));
  const peak = registers.reduce((sum, count) => sum + count);
  expect(peak).toBeGreaterThan(128);
  await expect(playground.card("Peak pressure")).toContainText(`${peak} VGPRs live`);

  const value = values.filter({ hasNotText: "'" }).nth(10);
  await value.click();
  const [name = ""] = (await value.innerText()).split(" ");
  await expect(playground.editor.locator(".lit").first()).toContainText(`${name} =`);
});

test("are the spills in my hot loop?", async ({ playground }) => {
  await playground.openExample("spill-at-128.ll");
  await expect(playground.card("Spills")).toContainText(/\d+ of \d+ inside loops/);
  await playground.card("Spills").click();
  const deepest = playground.details.getByRole("row").nth(1);
  await expect(deepest.getByRole("cell").nth(3)).toHaveText("scratch");
  await expect(deepest.getByRole("cell").nth(4)).toHaveText("1");
  await deepest.getByRole("button").click();
  const line = playground.region("Assembly").getByRole("row", { selected: true }).first();
  await expect(line).toContainText(/scratch_(load|store)_dword.*more is live than 128 VGPRs hold/);
  await expect(line).toBeInViewport();
});

test("why was my DPP move not fused?", async ({ playground }) => {
  await playground.openExample("dpp-refused.rir");
  await playground.editor.getByText("row_mirror").click();
  await expect(playground.status).toContainText(/This DPP move was not fused: .*source/);
  await playground.card("Inserted and fused").click();
  await expect(playground.details.getByRole("row", { name: /not fused: \w+/ })).toHaveCount(4);
});

test("why is this s_nop here?", async ({ playground }) => {
  await playground.openExample("hazard-nops.rir");
  const assembly = playground.region("Assembly");
  await assembly.getByRole("row", { name: /s_nop.*transcendental/ }).click({ position: { x: 10, y: 10 } });
  await expect(playground.status).toContainText(
    /reads a transcendental's result; it is owed to the v_sqrt_f32 on line \d+/,
  );
  await expect(assembly.getByRole("row", { selected: true })).toContainText([/v_sqrt_f32/, /s_nop/]);
});
