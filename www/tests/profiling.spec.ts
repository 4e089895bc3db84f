/** After a run, the page says where the kernel lost its time. */
import { readFileSync } from "node:fs";
import { expect, type PlaygroundPage, test } from "./fixtures.ts";

const STRIDED = `@s = internal addrspace(3) global [2048 x float] undef
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %i = mul i32 %t, 32
  %g = getelementptr float, ptr addrspace(1) %p, i32 %t
  %l = getelementptr float, ptr addrspace(3) @s, i32 %i
  %x = load float, ptr addrspace(1) %g
  store volatile float %x, ptr addrspace(3) %l
  ret void
}`;

async function run(playground: PlaygroundPage, source: string, launch: object) {
  await playground.open();
  await playground.paste(source);
  await playground.openFile("k.json", JSON.stringify(launch));
  const pane = await playground.show("Run");
  await playground.button("Run").click();
  return pane;
}

test("a bank conflict is named, heated, drawn and saved, until the text changes", async ({ playground, page }) => {
  const args = [{ type: "bf16", count: 128, fill: "ramp" }];
  const pane = await run(playground, STRIDED, { groups: [1, 1, 1], block: [64, 1, 1], args });
  const card = pane.getByRole("group", { name: "Profile" });
  await expect(card).toContainText("IR line 8 writes LDS with a 32-way bank conflict");
  await expect(card).toContainText("a row of 33 words");
  await expect(card.getByRole("img", { name: /64 cycles, 62 of them for conflicts/ })).toBeVisible();
  const heat = page.locator("rg-editor .heat");
  await expect(heat).toHaveText(["62"]);

  const saving = page.waitForEvent("download");
  await playground.button("Save the profile as JSON").click();
  const saved = JSON.parse(readFileSync(await (await saving).path(), "utf8"));
  expect(saved.losses[0]).toMatchObject({ kind: "bank-conflicts", line: 8, source: null });

  const assembly = await playground.show("Assembly");
  await assembly.getByRole("combobox", { name: "Heat column" }).selectOption("Cache lines");
  await expect(heat).toHaveText(["2"]);
  const load = assembly.getByRole("row").filter({ hasText: "global_load_dword v" });
  await expect(load.locator(".heat")).toHaveText("2");
  await load.locator(".gutter").click();
  await expect(assembly.getByRole("img", { name: /It touches 2, and needs 2/ })).toBeVisible();

  await playground.paste(STRIDED.replace("%t, 32", "%t, 33"));
  await expect(page.locator(".heat")).toHaveCount(0);
});

test("a long run says how far it is, and can be cancelled", async ({ playground }) => {
  const endless = `define amdgpu_kernel void @k() {
  br label %again
again:
  call void @llvm.amdgcn.s.setprio(i16 1)
  br label %again
}`;
  await run(playground, endless, { groups: [2, 1, 1], block: [64, 1, 1], max_steps: 1e12 });
  await expect(playground.status).toContainText(/Running workgroup 1 of 2, [\d.]+ million instructions/);
  await playground.button("Cancel").click();
  await expect(playground.status).toContainText("Cancelled");
});

test("a tour in source runs the launch, and shows each step's access", async ({ playground, page }) => {
  await playground.openExample("transpose-tiled.hip");
  await playground.button("Start the tour").click();
  await expect(page.getByRole("group", { name: "Profile" })).toContainText("kernel.hip:12 reads LDS");
  await playground.button("Next step").click();
  await expect(playground.status).toContainText("kernel.hip:12");
  await expect(page.getByRole("img", { name: /62 of them for conflicts/ })).toBeVisible();
  await expect(page.locator("rg-editor .heat").first()).toHaveText("3.97K");
});
