import { readFile } from "node:fs/promises";
import AxeBuilder from "@axe-core/playwright";
import { PANES } from "../src/panes/registry.ts";
import { expect, LLVM_KERNEL, type PlaygroundPage, test } from "./fixtures.ts";

const CARDS = ["Registers", "Occupancy", "Peak pressure", "Spills", "Inserted and fused"];
const SECOND_KERNEL = LLVM_KERNEL.replace("pasted", "second")
  .replaceAll("mixed", "other")
  .replace(/declare.*/, "");

async function openKernel(playground: PlaygroundPage, source = LLVM_KERNEL): Promise<void> {
  await playground.open();
  await playground.paste(source);
  await expect(playground.region("Assembly")).toContainText("v_xor_b32");
}

/** Brings each part of the page into sight in turn. */
async function tour(playground: PlaygroundPage, visit: (part: string) => Promise<void>): Promise<void> {
  // Only the widget has the cards as a pane, and only source has its IR as one.
  const panes = Object.values(PANES).filter((pane) => pane !== PANES.cards && pane !== PANES.ir);
  for (const [at, { title }] of panes.entries()) {
    const card = CARDS[at];
    if (card) await playground.card(card).click();
    if (title === "Interference graph") await playground.show("Assembly");
    const pane = await playground.show(title);
    await pane.locator(".toolbar, .empty").first().waitFor();
    if (title === "Run") await playground.button("Run").click();
    if (title === "Sweep") await pane.getByRole("img").first().waitFor();
    await visit(title);
    if (await pane.locator("canvas").count()) {
      await pane.getByRole("button", { name: "Show as a table" }).click();
      await pane.getByRole("row").nth(1).waitFor();
      await visit(`${title} as a table`);
    }
  }
  await playground.button("Examples").click();
  await visit("Examples");
}

test("one selection lights the same thing in every view @main", async ({ playground, page }) => {
  await openKernel(playground);
  const graph = playground.region("Interference graph");
  await graph.getByRole("button", { name: "Show as a table" }).click();
  await playground.editor.getByText("%mixed").first().click();
  await page.mouse.move(0, 0);
  const lit = (pane: string) => playground.region(pane).getByRole("row", { selected: true });
  await expect(lit("Assembly")).toContainText([/v_xor_b32/, /global_store/]);
  await expect(lit("Interference graph")).toContainText([/^%mixed/]);
  await expect(lit("Trace").first()).toContainText("%mixed");
  await expect(lit("Trace").first()).toBeInViewport();

  await playground
    .region("Assembly")
    .getByRole("row", { name: /v_cmp/ })
    .click({ position: { x: 10, y: 10 } });
  await page.mouse.move(0, 0);
  await expect(playground.editor.locator(".lit")).toContainText([/icmp ult/]);
  await page.keyboard.press("ArrowDown");
  await expect(lit("Assembly").filter({ hasText: /^\d+v_cmp/ })).toHaveCount(0);
});

test("a row keeps its element while the list scrolls", async ({ playground }) => {
  await playground.openExample("spill-at-128.ll");
  const list = playground.region("Assembly").getByRole("grid");
  await list.locator("[aria-rowindex='150']").waitFor();
  const row = await list.locator("[aria-rowindex='100']").elementHandle();
  for (const index of [170, 190, 210, 230, 250, 270, 290, 310]) {
    await list.evaluate((list) => list.scrollBy(0, 400));
    await list.locator(`[aria-rowindex='${index}']`).waitFor();
  }
  expect(await row?.getAttribute("aria-rowindex")).toBe("100");
});

test("the replay keeps time with the trace, under every allocator", async ({ playground, page }) => {
  await openKernel(playground);
  for (const allocator of ["color", "fast", "ssa"]) {
    await page.getByRole("combobox", { name: "Allocator" }).selectOption(allocator);
    await expect(page.getByRole("combobox", { name: "Pass", exact: true })).toContainText(allocator);
    const result = await playground.picture("Interference graph");
    await expect(async () => {
      await playground.button("Step forward").click();
      await expect(playground.status).toContainText(`${allocator}.`, { timeout: 2000 });
    }).toPass();
    const row = playground.region("Trace").getByRole("row", { selected: true });
    await expect(row).toBeInViewport();
    await expect(playground.status).toContainText(await row.innerText());
    await expect.poll(() => playground.picture("Interference graph")).not.toEqual(result);
  }
});

test("the graph zooms, fits again and exports", async ({ playground, page }) => {
  await openKernel(playground);
  const graph = playground.region("Interference graph");
  await graph.locator("canvas").press("0");
  await expect(graph).toContainText(/[1-9] steps/);
  const fitted = await playground.picture("Interference graph");
  await page.keyboard.press("+");
  await expect.poll(() => playground.picture("Interference graph")).not.toEqual(fitted);
  await playground.button("Fit to the pane").click();
  await expect.poll(() => playground.picture("Interference graph")).toEqual(fitted);
  const [download] = await Promise.all([page.waitForEvent("download"), playground.button("Export as PNG").click()]);
  expect((await readFile(await download.path())).toString("latin1", 1, 4)).toBe("PNG");
});

test("the trace is searched, and shows more at a higher level", async ({ playground, page }) => {
  await openKernel(playground);
  await page.getByRole("combobox", { name: "Allocator" }).selectOption("color");
  const trace = playground.region("Trace");
  await trace.getByRole("searchbox").fill("edge: %mixed");
  await expect(trace).toContainText("No event matches");
  await trace.getByRole("combobox", { name: "Detail level" }).selectOption("Everything");
  await expect(trace.getByRole("row").nth(1)).toContainText(/edge:.*%mixed/);
});

test("a pass shows as a diff, and control flow as two graphs", async ({ playground }) => {
  await openKernel(playground);
  const passes = await playground.show("Passes");
  await passes.getByRole("combobox").selectOption("3. exec");
  await expect(passes.getByRole("row", { name: /^\+.*exec/ }).first()).toBeVisible();
  const flow = await playground.show("Control flow");
  await expect(flow.getByRole("group", { name: "As written" }).getByRole("button").first()).toHaveAccessibleName(
    "entry, divergent, goes to store or done",
  );
});

test("a kernel runs from its signature, with edited inputs @main", async ({ playground }) => {
  await openKernel(playground);
  const run = await playground.show("Run");
  await run.getByRole("textbox", { name: "out", exact: true }).fill("7, 7, 7, 7");
  await playground.button("Run").click();
  await expect(run).toContainText(/Assembly line \d+: .*lane 4/);
  await run.getByRole("textbox", { name: "n", exact: true }).fill("3");
  await playground.button("Run").click();
  await expect(run.getByRole("list", { name: "Buffer out" }).getByRole("listitem")).toHaveText(["21", "20", "23", "7"]);
});

test("a run's outcome is marked as stale once the kernel or the launch is another", async ({ playground, page }) => {
  await openKernel(playground, LLVM_KERNEL + SECOND_KERNEL);
  const run = await playground.show("Run");
  await playground.button("Run").click();
  await expect(run).toContainText("issued");
  await expect(run).not.toContainText("Stale");
  await page.getByRole("combobox", { name: "Kernel" }).selectOption("second");
  await expect(run).toContainText("Stale");

  await run.getByRole("textbox", { name: "out", exact: true }).fill("7");
  await playground.button("Run").click();
  await expect(run).toContainText("lane 1");
  await expect(run).not.toContainText("Stale");
  await run.getByRole("textbox", { name: "n", exact: true }).fill("1");
  await expect(run).toContainText("Stale");
});

test("a sweep and a comparison show what a cap costs", async ({ playground }) => {
  await playground.openExample("dpp-refused.rir");
  const sweep = await playground.show("Sweep");
  await sweep.getByRole("button", { name: "Show as a table" }).click();
  await sweep.getByRole("button", { name: "Use a cap of 3" }).click();
  await expect(playground.card("Spills")).toContainText("stored");

  const compare = await playground.show("Compare");
  await compare.getByRole("combobox", { name: "Budget" }).selectOption("From the IR");
  await expect(
    compare
      .getByRole("row", { name: /^Change/ })
      .getByRole("cell")
      .nth(4),
  ).toHaveText(/^-\d+$/);
  await expect(compare.getByRole("row", { name: /scratch_store/ }).first()).toBeVisible();
});

test("each of several kernels can be chosen", async ({ playground, page }) => {
  await openKernel(playground, LLVM_KERNEL + SECOND_KERNEL);
  await page.getByRole("combobox", { name: "Kernel" }).selectOption("second");
  await expect(playground.region("Trace")).toContainText("%other");
  await expect(playground.region("Assembly").getByText("second:", { exact: true })).toBeInViewport();
});

test("a name that looks like markup stays text in every view", async ({ playground, page }) => {
  const name = '"<img src=x onerror=alert(1)>"';
  await openKernel(
    playground,
    LLVM_KERNEL.replace(/(?<=[%@])(mixed|pasted|out|store)\b|store(?=:)/g, (word) => name.replace("x", word)),
  );
  await playground.editor
    .getByText(/src=mixed/)
    .first()
    .click();
  await expect(playground.status).toContainText("<img src=mixed onerror=alert(1)>");
  await tour(playground, (part) => expect(page.locator("img[onerror]"), part).toHaveCount(0));
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing in the ${colorScheme} theme`, async ({ playground, page }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    await openKernel(playground);
    await playground.editor.getByText("%mixed").first().click();
    await tour(playground, async (part) => {
      const { violations } = await new AxeBuilder({ page }).analyze();
      const found = violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
      );
      expect.soft(found, part).toEqual([]);
    });
  });
}

test("nothing overflows the width of a desktop or a phone", async ({ playground, page }) => {
  await openKernel(playground);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0);
  await page.setViewportSize({ width: 375, height: 700 });
  await tour(playground, async (part) => {
    expect(await page.evaluate(() => document.documentElement.scrollWidth), part).toBeLessThanOrEqual(375);
  });
});
