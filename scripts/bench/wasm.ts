/** Warm compiles through the npm package in Node, and through a widget in Chromium, which also makes the report. */
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "@playwright/test";
import { encodeLink } from "../../www/src/model/link.ts";
import type { RegattaPlayground } from "../../www/widget/element.ts";
import { launchOptions } from "../lib/browsers.ts";
import { serve } from "../lib/server.ts";
import { root } from "../lib/shell.ts";
import { EMPTY_KERNEL, withoutStartUp } from "./cost.ts";
import { tabulate } from "./table.ts";
import type { Kernel, Tools } from "./tools.ts";

const RUNS = 7;

/** Milliseconds, by name. */
type Times = Map<string, number>;

export async function wasm(tools: Tools): Promise<void> {
  const [kernels, { compile }] = [tools.kernels(), await importPackage()];
  const start = performance.now();
  await compile(EMPTY_KERNEL);
  console.log(`Loading and a first compile in Node: ${(performance.now() - start).toFixed(1)} ms`);
  const node = await leastInRounds(kernels, ({ source }) => compile(source));
  const widget = await inWidget(kernels);
  const llc = withoutStartUp((source) => tools.llc(source, "-O2"));
  tabulate("Milliseconds: a widget, or llc less its start-up / Node", kernels, ({ name, source }) => {
    const ours = node.get(name) ?? Number.NaN;
    return { widget: [widget.get(name) ?? Number.NaN, ours], "llc -O2": [llc(source), ours] };
  });
  summarise("Node", node);
  summarise("A widget", widget);
}

export function importPackage(): Promise<typeof import("../../www/api/index.ts")> {
  return import(pathToFileURL(join(root, "dist/api/index.js")).href);
}

/** In rounds, so that the engine has optimised the WebAssembly by every subject's later runs. */
export async function leastInRounds<Subject extends { name: string }>(
  subjects: Subject[],
  act: (subject: Subject) => Promise<unknown>,
): Promise<Times> {
  const times: Times = new Map();
  for (let run = 0; run < RUNS; run++) {
    for (const subject of subjects) {
      const start = performance.now();
      await act(subject);
      times.set(subject.name, Math.min(performance.now() - start, times.get(subject.name) ?? Infinity));
    }
  }
  return times;
}

function summarise(where: string, times: Times): void {
  const sorted = [...times.values()].sort((a, b) => a - b).map((time) => time.toFixed(1));
  console.log(`${where}: median ${sorted[sorted.length >> 1]} ms, most ${sorted.at(-1)} ms`);
}

/** From setting a widget's source to its `regatta-result` event. */
async function inWidget(kernels: Kernel[]): Promise<Times> {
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
