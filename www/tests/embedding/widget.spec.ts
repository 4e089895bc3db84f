import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { AxeBuilder } from "@axe-core/playwright";
import type { Route } from "@playwright/test";
import type { RegattaPlayground } from "../../widget/element.ts";
import { dist } from "../fixtures.ts";
import {
  colourScheme,
  editConstant,
  editor,
  expect,
  expectXorWith,
  KERNEL,
  region,
  test,
  widgetHtml,
} from "./fixtures.ts";

test("the loader is at most 5 kB gzipped", () => {
  expect(gzipSync(readFileSync(join(dist, "widget/v1/regatta.js"))).length).toBeLessThanOrEqual(5000);
});

test("a widget shows its panes, follows edits, resets and opens in the playground @main", async ({
  page,
  host,
  script,
}) => {
  await host.show(page, script + widgetHtml('allocator="color" max-vgprs="8" panes="assembly trace graph"'));
  await editConstant(page);
  await expect(page.locator("regatta-playground > pre")).toBeHidden();
  await expect(region(page, "Trace")).toContainText("%mixed");
  await expect(region(page, "Interference graph").locator("canvas")).toBeVisible();
  expect((await new AxeBuilder({ page }).include("regatta-playground").analyze()).violations).toEqual([]);

  const [playground] = await Promise.all([
    page.context().waitForEvent("page"),
    page.getByRole("link", { name: "Open in the playground" }).click(),
  ]);
  await expectXorWith(playground, 37);
  await expect(playground.getByRole("spinbutton", { name: "VGPR cap" })).toHaveValue("8");
  await playground.close();

  await page.getByRole("combobox", { name: "Allocator" }).selectOption("fast");
  await page.getByRole("button", { name: "Reset" }).click();
  await expectXorWith(page, 21);
  await expect(page.getByRole("combobox", { name: "Allocator" })).toHaveValue("color");
});

test("a widget gives the tour that its text holds", async ({ page, host, script }) => {
  await host.show(page, script + widgetHtml("", `${KERNEL}\n; Tour (%mixed): The constant goes in here.`));
  await page.getByRole("button", { name: "Start the tour" }).click();
  await expect(page.getByRole("navigation", { name: "Tour" })).toContainText("The constant goes in here.");
  await expect(page.getByRole("status", { name: "Selection" })).toContainText("%mixed");
});

test("nothing loads early, and 20 widgets share one download and one worker", async ({ page, host, script, site }) => {
  const requests: string[] = [];
  page.on("request", (request) => request.url().startsWith(site) && requests.push(request.url()));
  const widgets = Array.from({ length: 20 }, (_, index) => widgetHtml("", KERNEL.replace("21", `${index + 30}`)));
  await host.show(page, `${script}${script}<div style="height: 5000px"></div>${widgets.join("")}`);
  await page.waitForLoadState("networkidle");
  expect(new Set(requests)).toEqual(new Set([`${site}widget/v1/regatta.js`]));

  for (const [index, widget] of (await page.locator("regatta-playground").all()).entries()) {
    await widget.scrollIntoViewIfNeeded();
    await expectXorWith(widget, index + 30);
  }
  expect(requests.filter((url) => url.endsWith(".wasm"))).toHaveLength(1);
  expect(page.workers()).toHaveLength(1);
});

test("a widget takes about the height that was kept for it", async ({ page, host, script }) => {
  await host.show(page, `${script}<div style="height: 5000px"></div>${widgetHtml('panes="assembly trace"')}`);
  const widget = page.locator("regatta-playground");
  const height = () => widget.evaluate((element) => element.clientHeight);
  await expect.poll(height).toBeGreaterThan(400);
  const kept = await height();
  await widget.scrollIntoViewIfNeeded();
  await expectXorWith(page, 21);
  expect(Math.abs((await height()) - kept)).toBeLessThan(4);
});

test("scripts set the source and the options, hear of results and may move the element", async ({
  page,
  host,
  script,
}) => {
  const early = `<script>document.querySelector("regatta-playground").source = ${JSON.stringify(KERNEL)}</script>`;
  await host.show(page, `${script}<regatta-playground></regatta-playground>${early}<aside></aside>`);
  await expectXorWith(page, 21);
  const seen = await page.locator("regatta-playground").evaluate(async (widget: RegattaPlayground) => {
    const result = () =>
      new Promise<CustomEvent>((resolve) =>
        addEventListener("regatta-result", resolve as EventListener, { once: true }),
      );
    const good = widget.source;
    widget.options = { allocator: "fast" };
    while (widget.report?.allocator !== "fast") await result();
    widget.source = good.replace("v_xor_b32", "v_nonsense");
    let detail = (await result()).detail;
    while (detail.report) detail = (await result()).detail;
    document.querySelector("aside")?.append(widget);
    const assembly = await widget.assembly();
    widget.source = good;
    return { attribute: widget.getAttribute("allocator"), line: detail.diagnostics[0].line, assembly };
  });
  expect(seen).toEqual({ attribute: "fast", line: 3, assembly: expect.stringContaining(".amdhsa_kernel mix") });
  await expect(editor(page)).not.toContainText("v_nonsense");
  await editConstant(page);
});

test("the reader's text and its undoing outlast a move and new attributes", async ({ page, host, script }) => {
  await host.show(page, `${script}${widgetHtml('panes="assembly run"')}<aside></aside>`);
  await editConstant(page);
  await page.locator("regatta-playground").evaluate((widget) => {
    document.querySelector("aside")?.append(widget);
    widget.setAttribute("kernel", "mix");
    widget.setAttribute("launch", '{"groups": [1, 1, 1], "block": [1, 1, 1], "args": [{"type": "i32", "data": [5]}]}');
  });
  await expect(page.getByRole("textbox", { name: "out" })).toHaveValue("5");
  await expect(editor(page)).toContainText("v_xor_b32 37");
  await editor(page).press("ControlOrMeta+z");
  await expect(editor(page)).not.toContainText("v_xor_b32 37");
});

test("widgets that are taken out of the page are freed", async ({ page, host, script }) => {
  await page.setViewportSize({ width: 900, height: 2400 });
  await host.show(page, script + widgetHtml('panes="assembly graph"').repeat(4));
  await expect(region(page, "Assembly")).toContainText(Array(4).fill("v_xor_b32"));
  const removed = await page.evaluateHandle(() =>
    Array.from(document.querySelectorAll("regatta-playground"), (widget) => {
      widget.remove();
      return new WeakRef(widget);
    }),
  );
  const kept = () => page.requestGC().then(() => removed.evaluate((all) => all.filter((one) => one.deref()).length));
  // CodeMirror's one range for measuring holds on to the editor that used it last, and Chromium's autofill to one field.
  await expect.poll(kept).toBeLessThanOrEqual(2);
});

test("src is read as people save files, and readonly keeps the text", async ({ page, host, script }) => {
  host.write("mix.rir", `\uFEFF; <b>é</b>\n${KERNEL}`.replaceAll("\n", "\r\n"));
  await host.show(page, `${script}<regatta-playground src="mix.rir" readonly></regatta-playground>`);
  await expectXorWith(page, 21);
  await editor(page).press("x");
  await expect(editor(page)).toHaveText(/^; <b>é<\/b>kernel mix.*%out$/);
  await expect(page.getByRole("button", { name: "Reset" })).toHaveCount(0);
});

test("marked blocks become widgets whenever they arrive, and others stay", async ({ page, host, script }) => {
  await host.show(page, `${script}<pre><code class="language-llvm">plain</code></pre><main></main>`);
  await page.locator("main").evaluate((main, kernel) => {
    main.innerHTML = `<pre><code class="language-regatta max-vgprs=9">${kernel.replaceAll("\n", "<br>")}</code></pre>`;
  }, KERNEL);
  await expectXorWith(page, 21);
  await expect(page.getByRole("spinbutton", { name: "VGPR cap" })).toHaveValue("9");
  await expect(page.getByText("plain")).toBeVisible();
});

test("the theme is the attribute's, or the host's, or the system's", async ({ page, host, script }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await host.show(page, script + widgetHtml());
  await expect.poll(() => colourScheme(page)).toBe("dark");
  await page.locator("html").evaluate((html) => html.setAttribute("data-theme", "light"));
  await expect.poll(() => colourScheme(page)).toBe("light");
  await page.locator("regatta-playground").evaluate((widget) => widget.setAttribute("theme", "dark"));
  await expect.poll(() => colourScheme(page)).toBe("dark");
});

test("no style and no key crosses the widget's edge", async ({ page, host, script }) => {
  const loud = "<style>* { letter-spacing: 9px !important; text-transform: uppercase; font: 40px serif; }</style>";
  const shortcuts = `<script>for (const name of ["keydown", "keypress", "keyup"]) addEventListener(name, () => document.title = name)</script>`;
  await host.show(page, script + loud + shortcuts + widgetHtml());
  await editConstant(page);
  await expect(page).toHaveTitle("Host");
  const reset = page.getByRole("button", { name: "Reset" });
  await expect(reset).toHaveCSS("font-size", "12px");
  await expect(page.getByRole("status", { name: "Figures" })).toHaveCSS("letter-spacing", "normal");
  await expect(page.getByRole("status", { name: "Figures" })).toHaveCSS("text-transform", "none");
  expect(await page.evaluate(() => document.styleSheets.length + document.adoptedStyleSheets.length)).toBe(1);
});

test("the code block stays without JavaScript", async ({ browser, host, script }) => {
  const page = await browser.newPage({ javaScriptEnabled: false });
  await host.show(page, script + widgetHtml());
  await expect(page.getByText("v_xor_b32 21")).toBeVisible();
  await page.close();
});

for (const [what, pattern] of Object.entries({ view: "**/view-*.js", compiler: "**/*.wasm", src: "**/mix.rir" })) {
  test(`the code block stays when the ${what} does not download, until a second try`, async ({
    page,
    host,
    script,
  }) => {
    host.write("mix.rir", KERNEL);
    await page.route(pattern, (route) => route.abort());
    await host.show(page, script + widgetHtml('src="mix.rir"'));
    await expect(page.getByText("This example is not live")).toBeVisible();
    await expect(page.locator("regatta-playground > pre")).toBeVisible();
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).click();
    await expectXorWith(page, 21);
  });
}

test("a compiler that does not come is told apart by its cause", async ({ page, host, script }) => {
  const headers = { "Access-Control-Allow-Origin": "*" };
  const causes: [string, (route: Route) => unknown][] = [
    ["answered 404", (route) => route.fulfill({ status: 404, headers })],
    ["answered 503", (route) => route.fulfill({ status: 503, headers })],
    ["out of reach", (route) => route.abort()],
    ["Access-Control-Allow-Origin", (route) => route.fulfill({ headers: { "Access-Control-Allow-Origin": "null" } })],
  ];
  for (const [cause, answer] of causes) {
    await page.route("**/*.wasm", answer);
    await host.show(page, script + widgetHtml());
    await expect(page.getByText("This example is not live")).toContainText(cause);
  }
});

for (const [what, pattern] of Object.entries({ compiler: "**/*.wasm", worker: "**/worker-*.js" })) {
  test(`a ${what} that stalls is not waited for in silence, or for ever`, async ({ page, host, script }) => {
    await page.clock.install();
    await page.context().route(pattern, () => {});
    await host.show(page, script + widgetHtml());
    await expect(page.getByRole("status").getByText("Loading the compiler")).toBeVisible();
    await page.locator("rg-editor").waitFor({ state: "attached" });
    await page.clock.fastForward(what === "worker" ? 15_000 : 20_000);
    if (what === "worker") await expectXorWith(page, 21);
    else await expect(page.getByText("This example is not live")).toContainText("nothing came for 20 seconds");
  });
}

const POLICIES: [name: string, policy: string, missing?: string][] = [
  ["the manual's", "script-src SITE 'wasm-unsafe-eval'; connect-src SITE; worker-src blob: SITE"],
  ["no workers", "script-src SITE 'wasm-unsafe-eval'; connect-src SITE; worker-src 'none'"],
  ["no WebAssembly", "script-src SITE; connect-src SITE; worker-src blob: SITE", "script-src 'wasm-unsafe-eval'"],
  ["no connections", "script-src SITE 'wasm-unsafe-eval'; worker-src blob: SITE", "connect-src SITE"],
  ["only the loader", "script-src LOADER 'wasm-unsafe-eval'; connect-src SITE", "script-src SITE"],
];

for (const [name, policy, missing] of POLICIES) {
  test(`a policy of ${name} ${missing ? "is told what it lacks" : "is enough"}`, async ({
    page,
    host,
    script,
    site,
  }) => {
    const filled = (text: string) =>
      text.replaceAll("SITE", new URL(site).origin).replace("LOADER", `${site}widget/v1/regatta.js`);
    host.policy = `default-src 'none'; ${filled(policy)}`;
    await host.show(page, script + widgetHtml());
    if (missing) {
      await expect(page.getByText(`content security policy needs ${filled(missing)}.`)).toBeVisible();
      await expect(page.locator("regatta-playground > pre")).toBeVisible();
    } else {
      await editConstant(page);
      expect(page.workers()).toHaveLength(policy.includes("blob:") ? 1 : 0);
    }
  });
}

test("a copy of the folder works as a module, under a policy of 'self'", async ({ page, host }) => {
  cpSync(join(dist, "widget/v1"), join(host.folder, "copy"), { recursive: true });
  host.policy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
  const script = '<script type="module" src="copy/regatta.js" data-playground="/play/"></script>';
  await host.show(page, script + widgetHtml());
  await editConstant(page);
  expect(page.workers()).toHaveLength(1);
  await expect(page.getByRole("link", { name: "Open in the playground" })).toHaveAttribute("href", /^\/play\/#v1\./);
});
