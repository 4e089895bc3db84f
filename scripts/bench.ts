/**
 * Times warm compiles through the npm package in Node, and through a widget in Chromium, which also makes the report.
 *
 *     npm run bench -- [--folder DIR] [--only REGEX] [--llc llc-22] [--no-widget]
 *
 * The kernels are the folder's `.ll` files, by default the examples. With `--llc`, native llc -O2 is timed too.
 * Each figure is the least of several runs.
 */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { encodeLink } from "../www/src/model/link.ts";
import type { RegattaPlayground } from "../www/widget/element.ts";
import { EMPTY_KERNEL, withoutStartUp } from "./compare/cost.ts";
import { tabulate } from "./compare/table.ts";
import { Tools } from "./compare/tools.ts";
import { launchOptions } from "./lib/browsers.ts";
import { serve } from "./lib/server.ts";
import { fromCaller, root, temporaryFolder } from "./lib/shell.ts";

const RUNS = 7;

/** Milliseconds, by kernel. */
type Times = Map<string, number>;

const { values } = parseArgs({
  options: {
    folder: { type: "string", default: join(root, "examples") },
    only: { type: "string", default: "" },
    llc: { type: "string", default: "" },
    "no-widget": { type: "boolean" },
  },
});
const tools = new Tools({
  llc: values.llc,
  folder: fromCaller(values.folder),
  only: new RegExp(values.only),
  work: temporaryFolder(),
  // The native command is not run here.
  regatta: "",
  allocator: "",
});
const kernels = tools.kernels();

const node = await inNode();
const widget = values["no-widget"] ? undefined : await inWidget();
const llc = values.llc ? withoutStartUp((source) => tools.llc(source, "-O2")) : undefined;
tabulate("Milliseconds: a widget, or llc less its start-up / Node", kernels, ({ name, source }) => {
  const ours = node.get(name) ?? Number.NaN;
  return {
    ...(widget && { widget: [widget.get(name) ?? Number.NaN, ours] }),
    ...(llc && { "llc -O2": [llc(source), ours] }),
  };
});
summarise("Node", node);
if (widget) summarise("A widget", widget);

function summarise(where: string, times: Times): void {
  const sorted = [...times.values()].sort((a, b) => a - b).map((time) => time.toFixed(1));
  console.log(`${where}: median ${sorted[sorted.length >> 1]} ms, most ${sorted.at(-1)} ms`);
}

async function inNode(): Promise<Times> {
  const api: typeof import("../www/api/index.ts") = await import(pathToFileURL(join(root, "dist/api/index.js")).href);
  const time = async (source: string) => {
    const start = performance.now();
    await api.compile(source);
    return performance.now() - start;
  };
  console.log(`Loading and a first compile in Node: ${(await time(EMPTY_KERNEL)).toFixed(1)} ms`);
  // In rounds, so that the engine has optimised the WebAssembly by every kernel's later runs.
  const times: Times = new Map();
  for (let run = 0; run < RUNS; run++) {
    for (const { name, source } of kernels) times.set(name, Math.min(await time(source), times.get(name) ?? Infinity));
  }
  return times;
}

/** From setting a widget's source to its `regatta-result` event. */
async function inWidget(): Promise<Times> {
  const { url, server } = await serve(join(root, "dist/site"), 0);
  const browser = await chromium.launch(launchOptions);
  const page = await browser.newPage();
  await page.goto(`${url}widget/v1/embed.html${await encodeLink({ source: EMPTY_KERNEL, options: {} })}`);
  await page.getByRole("region", { name: "Assembly" }).waitFor();
  const times: Times = new Map();
  for (const { name, source } of kernels) {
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
    times.set(name, await time);
  }
  await browser.close();
  server.close();
  return times;
}
