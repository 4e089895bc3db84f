import { readFileSync } from "node:fs";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { test } from "./embedding/fixtures.ts";
import { expect, LLVM_KERNEL, PlaygroundPage } from "./fixtures.ts";

const HORNER = readFileSync(join(import.meta.dirname, "../../examples/horner.s"), "utf8");
const lineOf = (part: string) => HORNER.split("\n").findIndex((line) => line.includes(part)) + 1;

/** The same kernel, with the value that it spilled left in its register. */
const UNSPILLED = HORNER.replace(/.*scratch_.*\n/g, "")
  .replaceAll(/\bv3\b/g, "v5")
  .replace("vgpr 4", "vgpr 6")
  .replace("offset 4", "offset 8");

async function codeObjectOnShow(playground: PlaygroundPage): Promise<Buffer> {
  const [download] = await Promise.all([
    playground.page.waitForEvent("download"),
    playground.button("Download a code object").click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/\.hsaco$/);
  return readFileSync(await download.path());
}

async function share({ page }: PlaygroundPage): Promise<string> {
  await page.getByRole("button", { name: "Share", exact: true }).click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await page.goto("about:blank");
  return link;
}

/** An offload bundle, as clang-offload-bundler lays one out. */
function bundle(entries: [string, Buffer][]): Buffer {
  const numbers = (...values: number[]) => Buffer.from(new BigUint64Array(values.map(BigInt)).buffer);
  let offset = entries.reduce((size, [id]) => size + 24 + id.length, 32);
  const headers = entries.map(([id, { length }]) => {
    offset += length;
    return Buffer.concat([numbers(offset - length, length, id.length), Buffer.from(id)]);
  });
  const contents = entries.map(([, content]) => content);
  return Buffer.concat([Buffer.from("__CLANG_OFFLOAD_BUNDLE__"), numbers(entries.length), ...headers, ...contents]);
}

test("assembly is explained as it stands, and runs @main", async ({ playground, page }) => {
  await playground.openExample("horner.s");
  await expect(playground.card("Findings")).toContainText("None");
  await expect(page.getByRole("combobox", { name: "Allocator" })).toHaveCount(0);
  await expect(page.getByRole("tab", { name: /Trace|Passes|Sweep/ })).toHaveCount(0);
  await expect(playground.region("Loops").getByRole("row").nth(1)).toContainText("horner.cl:5");

  await playground.card("Spills").click();
  const reload = playground.details.getByRole("row", { name: /reload/ }).first();
  await reload.getByRole("button", { name: `${lineOf("scratch_store")}`, exact: true }).click();
  await expect(playground.status).toContainText("scratch_store_dword");
  await playground.card("Peak pressure").click();
  await expect(playground.details.getByRole("row", { name: /^v2@/ })).toContainText("unused in this loop");
  await playground.card("Waits and nops").click();
  await expect(playground.details).toContainText(`global_load_dword on line ${lineOf("global_load")}`);
  await expect.poll(async () => (await playground.picture("Interference graph")).colours).toBeGreaterThan(5);

  const run = await playground.show("Run");
  await playground.button("Launch from the signature").click();
  await run.getByRole("textbox", { name: "xs", exact: true }).fill("2.5");
  await run.getByRole("textbox", { name: "c", exact: true }).fill("3 2 1");
  await run.getByRole("textbox", { name: "count", exact: true }).fill("3");
  await run.getByRole("textbox", { name: "Block" }).fill("1");
  await playground.button("Run").click();
  await expect(run).toContainText("31");
});

test("a loop alone is explained, its missing wait is found, and IR brings the controls back", async ({
  playground,
  page,
}) => {
  await playground.open();
  await playground.paste("again:\n global_load_dword v1, v0, s[0:1]\n v_add_u32 v2, v2, v1\n s_cbranch_scc1 again");
  await playground.card("Findings").click();
  await playground.details.getByRole("button", { name: "line 3" }).click();
  await expect(playground.region("Assembly").getByRole("row", { name: /v_add_u32/ })).toContainText("finding");
  await expect(playground.region("Loops").getByRole("row")).toHaveCount(2);
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  await playground.paste(LLVM_KERNEL);
  await expect(page.getByRole("combobox", { name: "Allocator" })).toBeVisible();
  await expect(playground.details).toHaveCount(0);
});

test("a code object is downloaded, opened, kept and shared, and only then is its reader fetched", async ({
  playground,
  page,
}) => {
  const fetched: string[] = [];
  page.context().on("request", (request) => /objects|binaries/.test(request.url()) && fetched.push(request.url()));
  await playground.open();
  await expect(playground.region("Assembly")).toContainText("brighten");
  expect(fetched).toEqual([]);
  const object = await codeObjectOnShow(playground);
  expect(fetched).not.toEqual([]);

  await playground.openFile("cut.hsaco", object.subarray(0, 200));
  await expect(page.getByRole("alert").first()).toContainText("cut.hsaco: ");
  await expect(playground.editor).toContainText("define");

  const isBrighten = async () => {
    await expect(playground.card("Findings")).toContainText("None");
    await expect(playground.card("Spills")).toContainText(/1 stored\s+1 reloaded/);
  };
  await playground.openFile("brighten.hsaco", object);
  await isBrighten();
  await page.reload();
  await isBrighten();
  const link = await share(playground);
  fetched.length = 0;
  await playground.open(link);
  await isBrighten();
  expect(fetched).toEqual([]);
});

test("each code object of a bundle can be chosen, in the page and in the widget", async ({ page, host, script }) => {
  // The fixture would object to the host's requests.
  const playground = new PlaygroundPage(page);
  await playground.open();
  const brighten = await codeObjectOnShow(playground);
  await playground.openFile("horner.s", HORNER);
  await playground.card("Findings").waitFor();
  const id = "hipv4-amdgcn-amd-amdhsa--gfx942";
  const both = bundle([
    [`${id}:sramecc+`, brighten],
    [`${id}:sramecc-`, await codeObjectOnShow(playground)],
  ]);
  await playground.openFile("both.hipfb", both);
  const objects = page.getByRole("combobox", { name: "Code object" });
  await expect(page.getByRole("group", { name: "Code objects" })).toContainText("not kept as a draft");
  await objects.selectOption({ index: 0 });
  await expect(playground.region("Assembly")).toContainText("brighten");
  await objects.selectOption({ index: 1 });
  await expect(playground.region("Loops")).toContainText("horner.cl:5");

  host.write("both.hipfb", both);
  host.write("new.s", UNSPILLED);
  const attributes =
    'src="both.hipfb" compare-src="new.s" kernel="horner" dynamic-lds="65536" panes="cards compare trace"';
  await host.show(page, `${script}<regatta-playground ${attributes}></regatta-playground>`);
  await expect(playground.card("Occupancy")).toContainText("1 / 8");
  await expect(page.getByRole("list", { name: "Changes, the worst first" })).toContainText(/reloads 1.→.0/i);
  await expect(page.getByRole("tab", { name: "Trace" })).toHaveCount(0);
});

test("did my change help?", async ({ playground, page }) => {
  await playground.openExample("horner.s");
  const compare = await playground.show("Compare");
  await expect(compare).toContainText("the IR behind this one");
  await playground.paste(UNSPILLED);
  await playground.button("The earlier text").click();
  const changes = page.getByRole("list", { name: "Changes, the worst first" });
  await expect(changes.getByRole("listitem").nth(1)).toContainText(/Loop at horner.cl:5\s*better/);
  // Only the spill and the reload differ, though a register has another number.
  await expect(compare.getByRole("status")).toHaveText("2 changes");
  await playground.button("Swap the sides").click();
  await playground.open(await share(playground));
  await expect(changes.getByRole("listitem").nth(1)).toContainText("worse");
  expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
});

test("what would Regatta make of the IR behind this build?", async ({ playground, page }) => {
  await playground.open();
  await playground.openFile("brighten.hsaco", await codeObjectOnShow(playground));
  await playground.card("Findings").waitFor();
  const compare = await playground.show("Compare");
  const ir = readFileSync(join(import.meta.dirname, "../../examples/brighten.ll"), "utf8");
  await playground.drop(compare.getByRole("group", { name: "Text of B" }), "brighten.ll", ir);
  await expect(page.getByRole("list", { name: "Changes, the worst first" })).toContainText(/spills 1.→.0/i);
  await compare.getByRole("combobox", { name: "Budget" }).selectOption("VGPR cap");
  await compare.getByRole("spinbutton", { name: "VGPR cap" }).fill("6");
  await expect(compare.getByRole("status")).toHaveText("No change");
});
