import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "./fixtures.ts";

test("a large graph opens on its peak, but whole from a link that names no scope", async ({ playground, page }) => {
  await playground.openExample("spill-at-128.ll");
  const graph = playground.region("Interference graph");
  const scope = graph.getByRole("combobox", { name: "Scope" });
  await expect(scope).toHaveValue("peak");
  await expect(graph).toContainText(/Live at the peak, on line \d+: \d+ of \d+ values/);
  await graph.getByRole("button", { name: "Show all" }).click();
  await expect(scope).toHaveValue("all");

  await scope.selectOption("At the peak");
  const source = await readFile(join(import.meta.dirname, "../../examples/spill-at-128.ll"), "utf8");
  await page.goto(`./#v1.${deflateSync(JSON.stringify({ source, options: {} })).toString("base64url")}`);
  await expect(graph).toContainText(/\d{3} steps/);
  await expect(scope).toHaveValue("all");
});

test("the table follows the scope and the replay, and a link keeps the scope", async ({ playground, page }) => {
  await playground.openExample("color-spill.rir");
  const graph = playground.region("Interference graph");
  const row = (name: string) => graph.getByRole("row", { name: new RegExp(`^${name} `) });
  await graph.getByRole("button", { name: "Show as a table" }).click();
  await expect(row("%cold")).toContainText("yes");
  await expect(graph).toContainText(/[1-9]\d* steps/);
  await playground.button("Step forward").click();
  await expect(row("%cold").getByRole("gridcell").nth(2)).toHaveText("no");

  await graph.getByRole("combobox", { name: "Scope" }).selectOption("In a loop");
  await expect(graph).toContainText("Live in the loop at loop: 7 of");
  await playground.button("Fold coalesced groups").click();
  await expect(row("%acc")).toContainText("%acc +1");

  await graph.getByRole("combobox", { name: "Scope" }).selectOption("At the cursor");
  await playground.editor.getByText("v_add3_u32").click();
  await expect(graph).toContainText("Live on line 19: 5 of");
  await row("%cold").click();
  await expect(playground.status).toContainText("%cold");
  await playground.button("Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await playground.button("Close").click();
  await playground.openExample("antidep-latency.rir");
  await expect(graph).toContainText(/later passes rename \d+ value/);
  await page.goto(link);
  await expect(graph).toContainText("Live on line 19: 5 of");
  await expect(graph.getByRole("row")).toHaveCount(6);
});
