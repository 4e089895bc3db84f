/**
 * Measures the built page in Chromium: `npm run bench:page -- [--only typing|graph|memory|trace] [FILE...]`.
 * Files of IR are timed beside the generated kernels.
 */
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { launchOptions } from "../../scripts/lib/browsers.ts";
import { serve } from "../../scripts/lib/server.ts";
import { dist, PlaygroundPage } from "../tests/fixtures.ts";
import { EDITED_LINE, generateKernel } from "./kernel.ts";
import { installProbe, type Keystroke, shake, watchWasmMemory } from "./probe.ts";

const WARM_UP_KEYS = 20;
const TIMED_KEYS = 60;
const KEY_INTERVAL_MS = 100;
const EDITS = 1000;

const { values, positionals: files } = parseArgs({ allowPositionals: true, options: { only: { type: "string" } } });

const { url, server } = await serve(dist, 0);
const browser = await chromium.launch(launchOptions);
const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, serviceWorkers: "block" });
// tsx wraps named functions in a helper that the page lacks.
await context.addInitScript(`globalThis.__name = (value) => value; (${installProbe})()`);
const page = await context.newPage();
page.setDefaultTimeout(120_000);
const playground = new PlaygroundPage(page);

const print = (measure: string, result: string) => console.log(`${measure.padEnd(44)} ${result}`);
const kilobytes = (bytes: number) => `${Math.round(bytes / 1000)} kB`;

async function settle(): Promise<void> {
  await page.waitForTimeout(500);
  await page.waitForFunction(() => window.probe.waiting === 0);
}

async function load(source: string): Promise<void> {
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "bench.ll", mimeType: "text/plain", buffer: Buffer.from(source) });
  await settle();
  await playground.editor.press("ControlOrMeta+Home");
  // In a file of the user's, the keys go into a comment.
  if (source.includes(EDITED_LINE)) await playground.editor.getByText("%v0").first().click();
  else await page.keyboard.type(";");
  await page.keyboard.press("End");
  await page.mouse.move(0, 0);
  await settle();
}

async function type(keys: number, interval: number): Promise<Keystroke[]> {
  const times: Keystroke[] = [];
  for (let key = 0; key < keys; key++) {
    await page.keyboard.press(key % 2 ? "Backspace" : "7");
    times.push((await page.evaluate(() => window.probe.keystroke)) as Keystroke);
    await page.waitForTimeout(interval);
  }
  return times;
}

async function measureDownload(): Promise<void> {
  const sizes: Promise<[string, number]>[] = [];
  page.on("response", (response) =>
    sizes.push(response.body().then((body) => [response.url(), gzipSync(body).length])),
  );
  await playground.open(url);
  await settle();
  page.removeAllListeners("response");
  const fetched = await Promise.all(sizes);
  print("wasm, gzipped", kilobytes(fetched.find(([name]) => name.endsWith(".wasm"))?.[1] ?? Number.NaN));
  print("all that the first result needs, gzipped", kilobytes(fetched.reduce((sum, [, size]) => sum + size, 0)));
}

async function measureTyping(name: string, source: string): Promise<void> {
  await load(source);
  await type(WARM_UP_KEYS, 0);
  await page.evaluate(() => window.probe.longTasks.splice(0));
  const times = await type(TIMED_KEYS, KEY_INTERVAL_MS);
  const spread = (moment: keyof Keystroke) => {
    const sorted = times.map((time) => time[moment]).sort((a, b) => a - b);
    return [0.5, 0.9].map((share) => sorted[Math.floor(share * sorted.length)]?.toFixed(1)).join(" / ");
  };
  const blocked = await page.evaluate(() => window.probe.longTasks.length);
  print(
    `keystroke, ${name}`,
    `ready ${spread("ready")} ms, painted ${spread("painted")} ms (median / 90%), ${blocked} long tasks`,
  );
}

async function measureGraph(): Promise<void> {
  await load(generateKernel(2700));
  const graph = playground.region("Interference graph");
  const { frames, pictures } = await graph.locator("canvas").evaluate(shake);
  await playground.button("Show as a table").click();
  await settle();
  const nodes = Number(await graph.getByRole("grid").getAttribute("aria-rowcount")) - 1;
  await playground.button("Show as a table").click();
  print(`pan and zoom, ${nodes} nodes`, `${frames.toFixed(0)} frames/s, ${pictures.toFixed(0)} of them drawn afresh`);
}

async function measureMemory(): Promise<void> {
  await page.reload();
  await playground.card("Registers").waitFor();
  await load(generateKernel(200));
  const [worker] = page.workers();
  await worker?.evaluate(watchWasmMemory);
  const tools = await context.newCDPSession(page);
  const readings: string[] = [];
  for (const edits of [100, EDITS / 2, EDITS / 2]) {
    await type(edits, 0);
    await tools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await tools.send("Runtime.getHeapUsage");
    readings.push(
      `${kilobytes(usedSize)} + ${kilobytes(await (worker?.evaluate(() => Reflect.get(self, "wasmBytes")) ?? 0))}`,
    );
  }
  print(`heap + wasm, after 0, ${EDITS / 2} and ${EDITS} edits`, readings.join(", "));
}

async function measureTrace(): Promise<void> {
  await load(generateKernel(46_000));
  await page.getByRole("combobox", { name: "Allocator" }).selectOption("color");
  await page.getByRole("combobox", { name: "Detail level" }).selectOption("Everything");
  await settle();
  const list = playground.region("Trace").getByRole("grid");
  print(
    `scrolling ${await list.getAttribute("aria-rowcount")} events`,
    `${(await list.evaluate(shake)).frames.toFixed(0)} frames/s`,
  );
}

async function measureAllTyping(): Promise<void> {
  for (const lines of [200, 5000]) await measureTyping(`${lines} lines`, generateKernel(lines));
  for (const file of files) await measureTyping(basename(file), readFileSync(file, "utf8"));
}

try {
  await measureDownload();
  const measures = { typing: measureAllTyping, graph: measureGraph, memory: measureMemory, trace: measureTrace };
  for (const [name, measure] of Object.entries(measures)) if ((values.only ?? name) === name) await measure();
} finally {
  await browser.close();
  server.close();
}
