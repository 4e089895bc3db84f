/**
 * Times warm compiles through the npm package in Node, and through a widget in Chromium, which also makes the report.
 *
 *     npm run bench -- [FOLDER] [--llc llc-22] [--no-widget]
 *
 * The kernels are the folder's `.ll` files, by default the examples. Each figure is the least of several runs.
 */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { encodeLink } from "../www/src/model/link.ts";
import type { RegattaPlayground } from "../www/widget/element.ts";
import { launchOptions } from "./lib/browsers.ts";
import { serve } from "./lib/server.ts";
import { fail, root } from "./lib/shell.ts";

const RUNS = 7;
const LLC_RUNS = 3;
const EMPTY_KERNEL = "define amdgpu_kernel void @empty() {\n  ret void\n}\n";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { llc: { type: "string" }, "no-widget": { type: "boolean" } },
});
// npm runs scripts at the root, and says where it was started.
const folder = resolve(process.env.INIT_CWD ?? ".", positionals[0] ?? join(root, "examples"));
const kernels = readdirSync(folder)
  .filter((name) => name.endsWith(".ll"))
  .map((name) => ({ name, source: readFileSync(join(folder, name), "utf8") }));
if (kernels.length === 0) fail(`${folder} has no .ll files`);

/** Milliseconds for each kernel; NaN where there is no figure. */
const columns = new Map([["Node", await inNode()]]);
if (!values["no-widget"]) columns.set("widget", await inWidget());
if (values.llc) columns.set("llc -O2", await inLlc(values.llc));
print();

async function least(runs: number, action: () => unknown): Promise<number> {
  let best = Infinity;
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await action();
    best = Math.min(best, performance.now() - start);
  }
  return best;
}

async function inNode(): Promise<number[]> {
  const api: typeof import("../www/api/index.ts") = await import(pathToFileURL(join(root, "dist/api/index.js")).href);
  console.log(
    `Loading and a first compile in Node: ${(await least(1, () => api.compile(EMPTY_KERNEL))).toFixed(1)} ms`,
  );
  // The first round lets the engine optimise the WebAssembly.
  for (const { source } of kernels) await api.compile(source);
  const times = [];
  for (const { source } of kernels) times.push(await least(RUNS, () => api.compile(source)));
  return times;
}

/** From setting a widget's source to its `regatta-result` event. */
async function inWidget(): Promise<number[]> {
  const { url, server } = await serve(join(root, "dist/site"), 0);
  const browser = await chromium.launch(launchOptions);
  const page = await browser.newPage();
  await page.goto(`${url}widget/v1/embed.html${await encodeLink({ source: EMPTY_KERNEL, options: {} })}`);
  await page.getByRole("region", { name: "Assembly" }).waitFor();
  const times = [];
  for (const { source } of kernels) {
    const time = page.locator("regatta-playground").evaluate(
      async (widget: RegattaPlayground, { source, runs }) => {
        let best = Infinity;
        for (let run = 0; run < runs; run++) {
          const start = performance.now();
          widget.source = `${source}\n; ${run}`;
          await new Promise((resolve) => widget.addEventListener("regatta-result", resolve, { once: true }));
          best = Math.min(best, performance.now() - start);
          await new Promise(requestAnimationFrame);
        }
        return best;
      },
      { source, runs: RUNS },
    );
    times.push(await time);
  }
  await browser.close();
  server.close();
  return times;
}

/** Less llc's start-up, which is its time for an empty kernel. IR that this llc cannot read gets no figure. */
async function inLlc(llc: string): Promise<number[]> {
  const flags = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-O2"];
  const compiles = (input: string) =>
    spawnSync(llc, flags, { input, stdio: ["pipe", "ignore", "ignore"] }).status === 0;
  if (!compiles(EMPTY_KERNEL)) fail(`cannot run ${llc} for gfx942`);
  const startUp = await least(3 * RUNS, () => compiles(EMPTY_KERNEL));
  console.log(`Start-up of ${llc}, which is left out below: ${startUp.toFixed(1)} ms`);
  const times = [];
  for (const { source } of kernels) {
    times.push(compiles(source) ? (await least(LLC_RUNS, () => compiles(source))) - startUp : Number.NaN);
  }
  return times;
}

function print(): void {
  const row = (name: string, cells: string[]) => console.log(name.padEnd(52), ...cells.map((cell) => cell.padStart(9)));
  const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
  const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
  const figures = (pick: (times: number[]) => number | undefined) =>
    [...columns.values()].map((times) => pick(times)?.toFixed(2) ?? "");

  row("Milliseconds", [...columns.keys()]);
  for (const [index, { name }] of kernels.entries())
    row(
      name,
      figures((times) => times[index]),
    );
  row(
    "Median",
    figures((times) => median(times.filter(Number.isFinite))),
  );

  const pairs = (columns.get("llc -O2") ?? [])
    .map((llc, index) => ({ llc, node: columns.get("Node")?.[index] ?? Number.NaN }))
    .filter(({ llc }) => llc > 0);
  if (pairs.length === 0) return;
  const geometricMean = Math.exp(sum(pairs.map(({ llc, node }) => Math.log(llc / node))) / pairs.length);
  const overall = sum(pairs.map(({ llc }) => llc)) / sum(pairs.map(({ node }) => node));
  console.log(
    `On ${pairs.length} kernels, native llc -O2 takes ${geometricMean.toFixed(1)} times as long as Node ` +
      `by geometric mean, and ${overall.toFixed(1)} times in total.`,
  );
}
