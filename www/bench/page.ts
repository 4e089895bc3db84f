/**
 * Measures the built page in Chromium. `npm run bench -- page` runs it all; for a part, or for files of your own:
 *
 *     npx tsx www/bench/page.ts [--only download|typing|widget|views|graph|memory|trace|build|source|library] [FILE...]
 *
 * Files of IR are timed beside the generated kernels; with `--only build` the files are builds, and with
 * `--only library` modules of many kernels.
 */
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { chromium, expect, type Locator } from "@playwright/test";
import { launchOptions } from "../../scripts/lib/browsers.ts";
import { serve } from "../../scripts/lib/server.ts";
import { encodeLink } from "../src/model/link.ts";
import type { App } from "../src/page/app.ts";
import { dist, PlaygroundPage } from "../tests/fixtures.ts";
import { EDITED_LINE, generateBuild, generateKernel, generateSource } from "./kernel.ts";
import {
  installProbe,
  scroll,
  shake,
  type Timing,
  timeOfBuild,
  timeOfLibrary,
  timeOfSourceEdit,
  watchWasmMemory,
} from "./probe.ts";

const WARM_UP_KEYS = 20;
const TIMED_KEYS = 60;
const FRAME_MS = 1000 / 60;
const DESKTOP = { width: 1440, height: 900 };
const EDITS = 1000;

const { values, positionals: files } = parseArgs({ allowPositionals: true, options: { only: { type: "string" } } });

const { url, server } = await serve(dist, 0);
const browser = await chromium.launch(launchOptions);
const context = await browser.newContext({ viewport: DESKTOP, serviceWorkers: "block" });
// tsx wraps named functions in a helper that the page lacks.
await context.addInitScript(`globalThis.__name = (value) => value; (${installProbe})()`);
const page = await context.newPage();
page.setDefaultTimeout(120_000);
const playground = new PlaygroundPage(page);

const print = (measure: string, result: string) => console.log(`${measure.padEnd(44)} ${result}`);
const kilobytes = (bytes: number) => `${Math.round(bytes / 1000)} kB`;
const choose = (name: string, option: string) => page.getByRole("combobox", { name, exact: true }).selectOption(option);

async function settle(): Promise<void> {
  await page.waitForTimeout(500);
  await page.waitForFunction(() => window.probe.waiting === 0);
}

async function load(source: string): Promise<void> {
  await page
    .locator("nav input[type=file]")
    .setInputFiles({ name: "bench.ll", mimeType: "text/plain", buffer: Buffer.from(source) });
  await placeCursor(source);
}

async function placeCursor(source: string): Promise<void> {
  await settle();
  await playground.editor.press("ControlOrMeta+Home");
  // In a file of the user's, the keys go into a comment.
  if (source.includes(EDITED_LINE)) await playground.editor.getByText("%v0").first().click();
  else await page.keyboard.type(";");
  await page.keyboard.press("End");
  await page.mouse.move(0, 0);
  await settle();
}

/** Does something, leaves the page alone for a while, and gives the timing once the result is painted. */
async function time(act: () => Promise<unknown>, pause = 0): Promise<Timing> {
  await act();
  await sleep(pause);
  return (
    await page.waitForFunction(() => window.probe.timings.at(-1)?.painted && window.probe.timings.pop(), null, {
      polling: 20,
    })
  ).jsonValue() as Promise<Timing>;
}

async function type(keys: number, pause = 0): Promise<Timing[]> {
  const timings: Timing[] = [];
  await page.evaluate(() => window.probe.timings.splice(0));
  for (let key = 0; key < keys; key++) {
    // A typist keeps no time with the display, so the keys are spread evenly over its period.
    if (pause) await sleep(FRAME_MS * (1 + ((key * 0.618) % 1)));
    timings.push(await time(() => page.keyboard.press(key % 2 ? "Backspace" : "7"), pause));
  }
  return timings;
}

async function measureDownload(): Promise<void> {
  const sizes: Promise<[string, number]>[] = [];
  page.on("response", (response) =>
    sizes.push(response.body().then((body) => [response.url(), gzipSync(body).length])),
  );
  // The page must do without the second half of the compiler, which it asks for once it has a result.
  await page.route("**/regatta_second*", (route) => route.abort());
  await playground.open(url);
  await settle();
  await expect(playground.status).toContainText("Point at anything");
  await page.unrouteAll();
  page.removeAllListeners("response");
  const fetched = await Promise.all(sizes);
  const second = readFileSync(join(dist, "../generated/regatta_second.bin")).length;
  const first = fetched.find(([name]) => name.endsWith(".wasm"))?.[1] ?? Number.NaN;
  print("the halves of the wasm, gzipped", `${kilobytes(first)}, ${kilobytes(second)}`);
  print("all that the first result needs, gzipped", kilobytes(fetched.reduce((sum, [, size]) => sum + size, 0)));
}

async function measureKeys(name: string): Promise<void> {
  const slowest = Math.max(...(await type(WARM_UP_KEYS)).slice(-4).map(({ painted }) => painted));
  const longTasks = await page.evaluate(() => window.probe.longTasks);
  const timings = await type(TIMED_KEYS, slowest + 60);
  const spread = (moment: keyof Timing) => {
    const sorted = timings.map((timing) => timing[moment]).sort((a, b) => a - b);
    return `${moment} ${[0.5, 0.9].map((share) => sorted[Math.floor(share * sorted.length)]?.toFixed(1)).join(" / ")}`;
  };
  const blocked = (await page.evaluate(() => window.probe.longTasks)) - longTasks;
  const moments = (["echoed", "answered", "painted"] as const).map(spread);
  print(`keystroke, ${name}`, `${moments.join(", ")} ms (median / 90%), ${blocked} long tasks`);
}

async function measureTyping(): Promise<void> {
  const generated = [200, 5000].map((lines) => [`${lines} lines`, generateKernel(lines)] as const);
  const given = files.map((file) => [basename(file), readFileSync(file, "utf8")] as const);
  for (const [name, source] of [...generated, ...given]) {
    await load(source);
    await measureKeys(name);
  }
}

async function embed(source: string): Promise<void> {
  await page.setViewportSize({ width: 760, height: 900 });
  await page.goto("about:blank");
  await page.goto(`${url}widget/v1/embed.html${await encodeLink({ source, options: {} })}`);
}

async function measureWidget(): Promise<void> {
  print("the widget's loader, gzipped", kilobytes(gzipSync(readFileSync(`${dist}/widget/v1/regatta.js`)).length));
  for (const [kind, generate, size] of [
    ["lines", generateKernel, 200],
    ["instructions of a build", generateBuild, 2000],
  ] as const) {
    for (const count of [size, 10 * size]) {
      const source = generate(count);
      await embed(source);
      await placeCursor(source);
      await measureKeys(`${count} ${kind} in the widget`);
    }
  }
}

/** Another allocator lays the graph out afresh. */
async function measureViews(): Promise<void> {
  for (const lines of [200, 5000]) {
    await load(generateKernel(lines));
    const times: string[] = [];
    for (const allocator of ["color", "fast", "ssa"]) {
      await page.evaluate(() => window.probe.timings.splice(0));
      times.push(`${allocator} ${(await time(() => choose("Allocator", allocator), 200)).painted.toFixed(0)}`);
      await settle();
    }
    print(`another allocator, ${lines} lines`, `painted: ${times.join(", ")} ms`);
    const start = performance.now();
    await (await playground.show("Sweep")).getByText("Choose a point").waitFor();
    print(`sweep, ${lines} lines`, `${(performance.now() - start).toFixed(0)} ms, with the click`);
    await playground.show("Assembly");
  }
}

async function measureGraph(): Promise<void> {
  await load(generateKernel(2700));
  const graph = playground.region("Interference graph");
  await playground.button("Show all").click();
  await settle();
  const { frames, fresh } = await graph.locator("canvas").evaluate(shake);
  await playground.button("Show as a table").click();
  await settle();
  const nodes = Number(await graph.getByRole("grid").getAttribute("aria-rowcount")) - 1;
  await playground.button("Show as a table").click();
  print(`pan and zoom, ${nodes} nodes`, `${frames.toFixed(0)} frames/s, ${fresh.toFixed(0)} of them drawn afresh`);
}

async function measureMemory(): Promise<void> {
  await load(generateKernel(200));
  const [worker] = page.workers();
  await worker?.evaluate(watchWasmMemory);
  const tools = await context.newCDPSession(page);
  const readings: string[] = [];
  for (const edits of [100, EDITS / 2, EDITS / 2]) {
    await type(edits);
    await tools.send("HeapProfiler.collectGarbage");
    const { usedSize } = await tools.send("Runtime.getHeapUsage");
    readings.push(
      `${kilobytes(usedSize)} + ${kilobytes(await (worker?.evaluate(() => Reflect.get(self, "wasmBytes")) ?? 0))}`,
    );
  }
  print(`heap + wasm, after 0, ${EDITS / 2} and ${EDITS} edits`, readings.join(", "));
}

async function measureTrace(): Promise<void> {
  await load(generateKernel(12_000, 300));
  const trace = playground.region("Trace");
  const list = trace.getByRole("grid");
  const search = (words: string) => () => trace.getByRole("searchbox").fill(words);
  const step = async (name: string, act: () => Promise<unknown>) => {
    await settle();
    await page.evaluate(() => window.probe.timings.splice(0));
    const { first, painted } = await time(act, 200);
    const rows = await list.getAttribute("aria-rowcount");
    print(`trace, ${name}`, `first rows ${first.toFixed(0)} ms, all ${rows} rows ${painted.toFixed(0)} ms`);
  };
  await choose("Allocator", "color");
  await step("recording everything", () => choose("Detail level", "Everything"));
  for (const [name, pixels] of [
    ["scrolling", 24],
    ["dragging the scroll bar", undefined],
  ] as const) {
    const { frames, fresh } = await list.evaluate(scroll, pixels);
    print(`trace, ${name}`, `${frames.toFixed(0)} frames/s, ${fresh.toFixed(0)} of them with other rows`);
  }
  await step("less detail", () => choose("Detail level", "Steps"));
  await step("more detail", () => choose("Detail level", "Everything"));
  await step("one pass", () => choose("Pass", "color"));
  await step("first search", search("edge %v1"));
  await step("next search", search("taken %v23"));
}

/** From the choice of a file to the frame that has its cards and panes. A binary's time includes fetching its reader. */
async function measureBuilds(): Promise<void> {
  const open = async (name: string, buffer: Buffer) => {
    await page.goto("about:blank");
    await playground.open(`${url}#example=saxpy.ll`);
    await settle();
    const painted = page.locator("rg-app").evaluate(timeOfBuild);
    await settle();
    await playground.openFile(name, buffer);
    const { milliseconds, instructions } = await painted;
    print(`opening ${name}`, `${instructions} instructions painted in ${milliseconds.toFixed(0)} ms`);
  };
  for (const instructions of [20_000, 200_000]) {
    await open("generated.s", Buffer.from(generateBuild(instructions)));
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      playground.button("Download a code object").click(),
    ]);
    await open("generated.hsaco", readFileSync(await download.path()));
  }
  for (const file of values.only ? files : []) await open(basename(file), readFileSync(file));
}

/** From the choice of the file to the first kernel's panes; then keys in a comment of that kernel; then all figures. */
async function measureLibraries(): Promise<void> {
  for (const file of values.only ? files : []) {
    await settle();
    const opened = page.locator("rg-app").evaluate(timeOfLibrary);
    await settle();
    await page.locator("nav input[type=file]").setInputFiles(file);
    const { first, all, kernels } = await opened;
    print(
      `opening ${basename(file)}`,
      `painted in ${first.toFixed(0)} ms, all ${kernels} kernels in ${all.toFixed(0)} ms`,
    );
    await page.getByRole("combobox", { name: "Kernel" }).selectOption({ index: Math.floor(kernels / 2) });
    await settle();
    await playground.editor.getByText("define").first().click();
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("End");
    await page.keyboard.type(" ;");
    await settle();
    await measureKeys(`one kernel of ${basename(file)}`);
  }
}

async function measureSource(): Promise<void> {
  for (const lines of [100, 1000]) {
    await page.goto("about:blank");
    await page.setViewportSize(DESKTOP);
    await playground.open(`${url}#example=saxpy.ll`);
    await playground.openFile("bench.hip", generateSource(lines));
    // A reader who has loaded clang once is not asked again.
    if (lines === 100) await page.getByRole("button", { name: /^Load clang/ }).click();
    await measureSourceKeys(page.locator("rg-app"), `${lines} lines of HIP`);
    await embed(generateSource(lines));
    await measureSourceKeys(page.locator("rg-widget"), `${lines} lines of HIP in the widget`);
  }
}

/** Each key makes a text that clang has not seen. */
async function measureSourceKeys(view: Locator, name: string): Promise<void> {
  const isCompiled = () => view.evaluate(({ playground }: App) => playground.function?.name === "chain");
  await expect.poll(isCompiled, { timeout: 120_000 }).toBe(true);
  for (const key of ["ControlOrMeta+End", "ArrowUp", "End"]) await playground.editor.press(key);
  const timings = [];
  for (const digit of "123456789") {
    await settle();
    const timing = view.evaluate(timeOfSourceEdit);
    await sleep(100);
    await page.keyboard.press(digit);
    timings.push(await timing);
  }
  const spread = (times: number[]) =>
    [4, 8].map((rank) => times.toSorted((a, b) => a - b)[rank]?.toFixed(0)).join(" / ");
  const [echoed, painted] = [timings.map((timing) => timing.echoed), timings.map((timing) => timing.painted)].map(
    spread,
  );
  print(`keystroke, ${name}`, `echoed ${echoed}, painted ${painted} ms (median / most)`);
}

try {
  const measures = {
    download: measureDownload,
    typing: measureTyping,
    widget: measureWidget,
    views: measureViews,
    graph: measureGraph,
    memory: measureMemory,
    trace: measureTrace,
    build: measureBuilds,
    source: measureSource,
    library: measureLibraries,
  };
  for (const [name, measure] of Object.entries(measures)) {
    if ((values.only ?? name) !== name) continue;
    await page.setViewportSize(DESKTOP);
    await page.goto("about:blank");
    // The download is that of a first visit.
    if (name !== "download") await playground.open(`${url}#example=saxpy.ll`);
    await measure();
  }
} finally {
  await browser.close();
  server.close();
}
