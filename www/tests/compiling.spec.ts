import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { readExamples } from "../build/examples.ts";
import { expect, LLVM_KERNEL, type PlaygroundPage, test } from "./fixtures.ts";

test("the page opens compiled, and a pasted kernel fills all three panes @main", async ({ playground }) => {
  await playground.open();
  await expect(playground.region("Assembly")).toContainText("s_endpgm");
  await expect.poll(async () => (await playground.picture("Interference graph")).colours).toBeGreaterThan(20);
  const before = await playground.picture("Interference graph");

  await playground.paste(LLVM_KERNEL);
  await expect(playground.region("Assembly")).toContainText(/pasted:.*v_xor_b32/s);
  await expect(playground.region("Trace")).toContainText(/assigned v\d+ to %mixed/);
  await expect.poll(() => playground.picture("Interference graph")).not.toEqual(before);
});

test("a fault shows in place, and the last good result stays, marked as stale @main", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(LLVM_KERNEL);
  await expect(playground.region("Assembly")).toContainText("pasted:");
  await playground.paste(LLVM_KERNEL.replace("xor i32 %id", "xor i32 %nothing"));
  await expect(page.getByRole("log", { name: "Problems" })).toContainText(/7:20.*nothing/);
  await expect(playground.editor.locator(".fault")).toHaveText("%nothing");
  await expect(page.getByText("Stale").first()).toBeVisible();
  await expect(playground.region("Assembly")).toContainText("pasted:");

  await page.keyboard.press("ControlOrMeta+z");
  await expect(page.getByText("Stale")).toHaveCount(0);
});

test("a budget too small for one instruction gets a message", async ({ playground, page }) => {
  await playground.open();
  await playground.setBudget("VGPR cap", 1);
  await expect(page.getByRole("log", { name: "Problems" })).toContainText(/Error at \d+:\d+.*VGPR/);
});

test("every example gives the same bytes in the page as on the command line", async ({ playground, page }) => {
  test.slow();
  await playground.open();
  // Source goes through another clang in the page, and its IR is reached only by its link.
  for (const { name, title, sentence, path, hasSource } of readExamples().filter(({ name }) =>
    /\.(ll|rir)$/.test(name),
  )) {
    const flags = /^; Options:(.*)$/m.exec(await readFile(path, "utf8"))?.[1]?.match(/\S+/g) ?? [];
    const native = execFileSync("cargo", ["run", "--quiet", "--", "compile", path, ...flags], { encoding: "utf8" });
    if (hasSource) await playground.openExample(name);
    else {
      await playground.button("Examples").click();
      await playground.button(`${title} ${sentence.replaceAll("`", "")}`).click();
    }
    await expect(async () => {
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        playground.button("Download the assembly").click(),
      ]);
      expect(await readFile(await download.path(), "utf8"), title).toBe(native);
    }).toPass({ timeout: 20_000 });
  }
});

/** Another allocator is not in the first half of the module, where a trap only asks for the second. */
async function openWithWholeModule(playground: PlaygroundPage): Promise<void> {
  await playground.openExample("color-spill.rir");
  await expect(playground.region("Trace")).toContainText("allocating registers");
}

/** The views may ask the worker something at any time, so only an answer with this field is spoilt. */
async function spoilNextAnswer(page: Page, how: "trap" | "die" | "hang", field = "report"): Promise<void> {
  await page
    .workers()
    .at(-1)
    ?.evaluate(
      ({ how, field }) => {
        const post = self.postMessage.bind(self);
        self.postMessage = (reply: { answer?: Record<string, unknown> }) => {
          if (!reply.answer?.[field]) return post(reply);
          if (how === "trap") throw new WebAssembly.RuntimeError("unreachable");
          while (how === "hang");
          reportError(new Error("dead"));
        };
      },
      { how, field },
    );
}

test("a trap restarts the compiler, and the last good result is restored", async ({ playground, page }) => {
  await openWithWholeModule(playground);
  await playground.paste(LLVM_KERNEL);
  await expect(playground.region("Assembly")).toContainText("pasted:");
  await spoilNextAnswer(page, "trap");
  await playground.paste(LLVM_KERNEL.replace("pasted", "second"));
  await expect(playground.status).toContainText("crashed");
  await expect(await playground.show("Passes")).toContainText("kernel pasted");
  await playground.button("Try again").click();
  await expect(playground.region("Passes")).toContainText("kernel second");
});

test("a worker that dies is replaced", async ({ playground, page }) => {
  await openWithWholeModule(playground);
  await spoilNextAnswer(page, "die");
  page.removeAllListeners("pageerror");
  await playground.paste(LLVM_KERNEL);
  await expect(playground.status).toContainText("died");
  await expect(playground.editor).toContainText("@pasted");
  await playground.button("Try again").click();
  await expect(playground.region("Assembly")).toContainText("pasted:");
});

test("a runaway can be cancelled, and is stopped in the end", async ({ playground, page }) => {
  await page.clock.install();
  await playground.open();
  await spoilNextAnswer(page, "hang");
  await playground.paste(LLVM_KERNEL);
  await playground.button("Cancel").click();
  await playground.button("Try again").click();
  await expect(playground.region("Assembly")).toContainText("pasted:");

  await spoilNextAnswer(page, "hang");
  await playground.paste(LLVM_KERNEL.replace("pasted", "second"));
  await playground.button("Cancel").waitFor();
  await page.clock.fastForward(31_000);
  await playground.paste(LLVM_KERNEL.replace("pasted", "third"));
  await expect(playground.region("Assembly")).toContainText("third:");
});

test("a failed download of the compiler says so, and can be tried again", async ({ playground, page }) => {
  await page.route("**/*.wasm", (route) => route.abort());
  await page.goto("./");
  await expect(playground.status).toContainText("could not be loaded");
  await playground.paste(LLVM_KERNEL);
  // There is nothing to export yet, and trying must not throw.
  for (const name of ["Download the assembly", "Export as PNG"]) await playground.button(name).click({ force: true });
  const passes = await playground.show("Passes");
  await passes.locator(".toolbar").waitFor();
  await page.waitForLoadState("networkidle");
  await page.unrouteAll();
  await playground.button("Try again").click();
  await expect(passes).toContainText("kernel pasted");
  await expect(passes.getByRole("combobox")).toContainText("3. exec");
});

test("the first result needs only half of the compiler, and a run waits for the rest", async ({ playground, page }) => {
  await page.route("**/regatta_second*", (route) => route.abort());
  await playground.open();
  await expect(playground.region("Assembly")).toContainText("s_endpgm");
  await expect(playground.region("Trace")).toContainText("differs between lanes");
  await expect.poll(async () => (await playground.picture("Interference graph")).colours).toBeGreaterThan(4);
  await expect(playground.status).not.toContainText("could not be loaded");

  const run = await playground.show("Run");
  await expect(playground.status).toContainText("could not be loaded: the server is out of reach");
  await page.unrouteAll();
  await playground.button("Try again").click();
  await run.getByRole("button", { name: "Run", exact: true }).click();
  await expect(run).toContainText("Largest losses");
});

test("a sweep that was cut short starts again with the compiler", async ({ playground, page }) => {
  await openWithWholeModule(playground);
  await spoilNextAnswer(page, "trap", "cap");
  const sweep = await playground.show("Sweep");
  await playground.button("Try again").click();
  await expect(sweep.getByRole("img")).toHaveCount(3);
});

test("a part of the page that does not download says so, and a reload keeps the text", async ({ playground, page }) => {
  await playground.open();
  await playground.paste(LLVM_KERNEL);
  await page.route(/\/(embed|summary-details|run)-.*\.js$/, (route) => route.abort());
  await playground.button("Embed").click();
  await playground.card("Spills").click();
  await playground.show("Run");
  await expect(page.getByText("could not be downloaded")).toHaveCount(3);
  await page.unrouteAll();
  await page.reload();
  await expect(playground.details).toBeVisible();
  await expect(playground.editor).toContainText("@pasted");
});
