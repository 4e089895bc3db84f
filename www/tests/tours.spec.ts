import { expect, test } from "./fixtures.ts";

test("the page opens on a short kernel with a spill and a tour", async ({ playground }) => {
  await playground.open();
  await expect(playground.card("Spills")).toContainText("1 stored");
  await playground.button("Start the tour").click();
  await expect(playground.status).toContainText("%light");
  await playground.button("Next step").click();
  await expect(playground.status).toContainText("Spilled %pixel");
});

test("a tour brings its panes forward, and leaves the editor free", async ({ playground, page }) => {
  await playground.openExample("structurize-if-else.rir");
  const tour = page.getByRole("navigation", { name: "Tour" });
  await playground.button("Start the tour").click();
  await expect(playground.region("Control flow")).toBeVisible();
  await playground.button("Next step").click();
  await expect(playground.status).toContainText("structurize.remove-edge");

  await playground.editor.focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type("; Tour (%nothing): Mine, with <b>text</b>.");
  await expect(tour).toContainText("2 of 6");
  for (let step = 2; step < 6; step++) await playground.button("Next step").click();
  await expect(tour).toContainText("Mine, with <b>text</b>. With this text and these settings, there is no %nothing");
  await playground.button("Finish").click();
  await expect(playground.button("Start the tour")).toBeVisible();
});

test("a register leads to the value that it holds at that operand", async ({ playground }) => {
  await playground.open();
  await playground.paste("kernel k(%out: u32*)\n  %at = v_lshlrev_b32 2, %tid\n  global_store_dword %at, %at, %out");
  const registers = playground
    .region("Assembly")
    .getByRole("row", { name: "v_lshlrev_b32_e32 v0, 2, v0" })
    .getByText("v0");
  await registers.nth(1).click();
  await expect(playground.status).toContainText("%tid");
  await registers.nth(0).click();
  await expect(playground.status).toContainText("%at");
});
