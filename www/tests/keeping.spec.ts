/** The user's text is never lost, and what was stored once opens for good. */
import { randomBytes } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { serve } from "../../scripts/lib/server.ts";
import { dist, expect, holdScript, LLVM_KERNEL, PlaygroundPage, test } from "./fixtures.ts";

/** In the format of the first release. */
const STORED_V1 = {
  link: "#v1.eJw1xEEKgzAQBdCrhA9CW7JqNyUH6aYWiWaQYJwJmQQr4t276lu8AyqtTASHhQpTMinyQuHSSavOtMf9du3ZmDnJ6NOgVQoNYZMSTFdjsP-l1Z5hIblGYYU7sPrva85F4Z6nRfZMCveGV6V1TDs-5w9_Dyq6",
  linkWithEveryField:
    "#v1.eJyNkN1KAzEQhV8lHCio5MK2ipJbfQChl80i0026hqaZkJ9WWfbdZbsriHohDMPMmcPHzPTIXFNroXCwKVgv9i7lcrXgWpSo69XNtQ5CdJ535F9z4WRfzZmTEYvijPzKXIsOMyDbloP5RpBiES7V_1GQ4FgchwzVg7znlgonKLTsOUHiSO-bLqYMdXcrcaaTzS82bdzRQD1KmBif-LhzwULtyWcrQaG4ZxvnfpDzwVCYNoaEpxraNyj0ep5qKKFng4YUGl3iGvOob5dSjNGM8s5ze_ilUuoma69RPqKdcHW9mliGCl3G980gxd-eE_l60ZYPQzNAIrkT-Z9v2VMuGCQiBZuhtkh1fGKi0NmMZvgEDl2ckA",
  draftWithEveryField: String.raw`{"savedAt":1798761500000,"document":{"source":"kernel one(%out: u32*)\n  global_store_dword %tid, %tid, %out\nkernel two(%out: u32*)\n  global_store_dword %tid, %tid, %out\n","options":{"maxVgprs":9,"workgroupSize":64},"kernel":"one","launch":"{\"kernel\": \"two\", \"groups\": [1, 1, 1], \"block\": [1, 1, 1], \"args\": [{\"type\": \"u32\", \"data\": [17]}]}","rival":{"allocator":"fast"},"panes":["flow","run"],"view":{"card":"spills","traceSearch":"assigned"}}}`,
  draft: String.raw`{"savedAt":1798761600000,"document":{"source":"kernel drafted(%out: u32*)\n  global_store_dword %tid, %tid, %out\n","options":{"allocator":"fast"}}}`,
};

test("a share link holds the whole state @main", async ({ playground, page, browser }) => {
  await playground.open();
  await playground.paste(`; déjà vu 🚤\n${LLVM_KERNEL}`);
  await playground.setBudget("VGPR cap", 9);
  const run = await playground.show("Run");
  await run.getByRole("textbox", { name: "n", exact: true }).fill("17");
  await playground.card("Occupancy").click();
  await playground.region("Trace").getByRole("searchbox").fill("assigned");
  await playground.editor.getByText("%mixed").first().click();
  await expect(playground.status).toContainText("%mixed");
  await playground.button("Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();

  const other = new PlaygroundPage(await browser.newPage());
  await other.open(link);
  await expect(other.editor).toContainText("déjà vu 🚤");
  await expect(other.card("Registers")).toContainText("/ 9 VGPRs");
  await expect(other.region("Run").getByRole("textbox", { name: "n", exact: true })).toHaveValue("17");
  await expect(other.details).toContainText("Allows waves");
  await expect(other.region("Trace").getByRole("searchbox")).toHaveValue("assigned");
  await expect(other.status).toContainText("%mixed");
  await other.page.close();
});

test("a link has the sender's event, panes and tables, whatever the receiver had", async ({ playground, page }) => {
  await playground.openExample("color-spill.rir");
  const trace = playground.region("Trace");
  const level = trace.getByRole("combobox", { name: "Detail level" });
  await level.selectOption("Everything");
  await trace.getByRole("searchbox").fill("edge");
  await expect(trace.getByRole("row").nth(1)).toContainText("edge:");
  await level.selectOption("Steps");
  await trace.getByRole("searchbox").fill("spill");
  await expect(trace.getByRole("row").nth(1)).toContainText("spill");
  await trace
    .getByRole("row")
    .nth(2)
    .click({ position: { x: 4, y: 10 } });
  await expect(playground.status).toContainText(await trace.getByRole("row").nth(2).innerText());
  const event = await playground.status.innerText();
  await playground.button("Show as a table").click();
  await playground.button("Widen the Interference graph pane").click();
  await playground.button("Share").click();
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await playground.button("Close").click();

  await playground.openExample("saxpy.ll");
  await playground.button("Widen the Interference graph pane").click();
  await playground.show("Live ranges");
  await page.mouse.move(0, 0);
  await page.goto(link);
  await expect(playground.status).toHaveText(event, { useInnerText: true });
  await expect(playground.region("Interference graph").getByRole("grid")).toBeVisible();
  await expect(playground.region("Assembly")).toHaveCount(0);
});

test("a text too long for a link gets none", async ({ playground, page }) => {
  await playground.open();
  await playground.openFile(
    "noise.ll",
    randomBytes(1_800_000)
      .toString("base64")
      .replace(/.{100}/g, "; $&\n"),
  );
  await expect(playground.editor).not.toContainText("brighten");
  await playground.button("Share").click();
  await expect(page.getByRole("dialog")).toContainText("too long for a link");
});

test("links and drafts of version 1 still open", async ({ playground, page }) => {
  await page.addInitScript((draft) => localStorage.setItem("regatta.draft.v1.sample", draft), STORED_V1.draft);
  await playground.open();
  await expect(playground.region("Assembly")).toContainText("drafted:");
  await playground.open(`./${STORED_V1.link}`);
  await expect(playground.region("Assembly")).toContainText("linked:");
  await expect(playground.card("Registers")).toContainText("/ 8 VGPRs");

  await playground.open(`./${STORED_V1.linkWithEveryField}`);
  await expect(page.getByRole("combobox", { name: "Kernel" })).toHaveValue("second");
  await expect(page.getByRole("combobox", { name: "Allocator" })).toHaveValue("color");
  await expect(playground.card("Registers")).toContainText(/64 VGPRs.*40 SGPRs/);
  await expect(page.getByRole("checkbox", { checked: false })).toHaveCount(2);
  await expect(playground.region("Live ranges")).toBeVisible();
  await expect(playground.region("Run").getByRole("textbox", { name: "n", exact: true })).toHaveValue("17");
  await expect((await playground.show("Compare")).getByRole("combobox", { name: "Allocator" })).toHaveValue("fast");
});

test("a tab of version 1 that reloads into this one has its own draft, whole", async ({ playground, page }) => {
  await page.goto("./icon.svg");
  await page.evaluate(({ draft, draftWithEveryField }) => {
    localStorage.setItem("regatta.draft.v1.newer", draft);
    localStorage.setItem("regatta.draft.v1.own", draftWithEveryField);
    sessionStorage.setItem("regatta.draft", "regatta.draft.v1.own");
    history.replaceState({ isDraft: false }, "", "./");
  }, STORED_V1);
  await page.reload();
  await expect(playground.card("Registers")).toContainText("/ 9 VGPRs");
  await expect(page.getByRole("spinbutton", { name: "Workgroup size" })).toHaveValue("64");
  await expect(playground.details).toBeVisible();
  await expect(playground.region("Control flow")).toBeVisible();
  await expect(playground.region("Trace").getByRole("searchbox")).toHaveValue("assigned");
  await page.getByRole("combobox", { name: "Kernel" }).selectOption("two");
  await expect(playground.region("Run").getByRole("textbox", { name: "out" })).toHaveValue("17");
  await expect((await playground.show("Compare")).getByRole("combobox", { name: "Allocator" })).toHaveValue("fast");
});

test("a bad link says what is wrong with it", async ({ playground, page }) => {
  const linkTo = (content: string | Buffer) => `#v1.${deflateSync(content).toString("base64url")}`;
  const links = [
    [STORED_V1.link.slice(0, -9), "damaged"],
    [STORED_V1.link.replace("#v1", "#v2"), "newer"],
    [linkTo('{"source": 7}'), "damaged"],
    [linkTo(Buffer.alloc(65 << 20, " ")), "more than 64 MiB"],
  ] as const;
  for (const [link, complaint] of links) {
    await page.goto("about:blank");
    await playground.open(`./${link}`);
    await expect(page.getByRole("alert")).toContainText(complaint);
  }
});

test("a draft survives a reload, a second tab, a link and an example @main", async ({ playground, page, context }) => {
  await playground.open();
  await playground.paste(LLVM_KERNEL);
  await page.reload();
  await expect(playground.editor).toContainText("@pasted");

  const second = new PlaygroundPage(await context.newPage());
  await second.open();
  await expect(second.editor).toContainText("@pasted");
  await second.paste(LLVM_KERNEL.replace("pasted", "second"));
  await second.page.reload();
  await page.reload();
  await expect(playground.editor).toContainText("@pasted");
  await expect(second.editor).toContainText("@second");
  await second.page.close();

  await playground.open(`./${STORED_V1.link}`);
  await expect(playground.editor).toContainText("linked");
  await playground.openExample("hazard-nops.rir");
  await expect(playground.editor).toContainText("v_sqrt_f32");
  await playground.paste("; edited");
  await playground.button("Examples").click();
  await page.getByRole("button", { name: /^pasted/ }).click();
  await expect(playground.region("Assembly")).toContainText("pasted:");
});

test("a slow example takes the place of nothing that was typed or opened meanwhile", async ({ playground, page }) => {
  const deliverFirst = await holdScript(page, "**/brighten-*.js");
  await page.goto("./");
  await playground.paste(LLVM_KERNEL);
  await deliverFirst();
  await expect(playground.editor).toContainText("@pasted");
  await page.reload();
  await expect(playground.editor).toContainText("@pasted");

  const deliverChosen = await holdScript(page, "**/nbody-*.js");
  await page.goto("./#example=nbody.ll");
  await playground.openExample("hazard-nops.rir");
  await expect(playground.editor).toContainText("v_sqrt_f32");
  await deliverChosen();
  await expect(playground.editor).toContainText("v_sqrt_f32");
});

const BROKEN_STORAGE = {
  full: () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  },
  blocked: () => {
    const get = () => {
      throw new DOMException("blocked", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
  },
};

for (const [state, breakStorage] of Object.entries(BROKEN_STORAGE)) {
  test(`${state} storage gets a message, and the text outlasts an example and a reload`, async ({
    playground,
    page,
  }) => {
    await page.addInitScript(breakStorage);
    await playground.open();
    await playground.paste(LLVM_KERNEL);
    await expect(page.getByRole("alert")).toContainText("full or blocked");
    // The second time, the text has come out of the address.
    for (let round = 0; round < 2; round++) {
      await playground.openExample("hazard-nops.rir");
      await expect(playground.editor).toContainText("v_sqrt_f32");
      await playground.button("Examples").click();
      await page.getByRole("button", { name: /^pasted/ }).click();
      await expect(page).toHaveURL(/#v1\./);
      await page.reload();
      await expect(playground.region("Assembly")).toContainText("pasted:");
    }
  });
}

test("a file opens or drops, however it was saved", async ({ playground, page }) => {
  await playground.open();
  const buffer = Buffer.from(`\ufeff${LLVM_KERNEL.replaceAll("\n", "\r\n")}`);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), playground.button("Open").click()]);
  await chooser.setFiles({ name: "noyau é.ll", mimeType: "text/plain", buffer });
  await expect(playground.region("Assembly")).toContainText("pasted:");

  await playground.drop(playground.editor, "dropped.ll", LLVM_KERNEL.replace("pasted", "dropped"));
  await expect(playground.region("Assembly")).toContainText("dropped:");

  await playground.button("Examples").click();
  await playground.drop(page.getByRole("dialog"), "over.ll", LLVM_KERNEL.replace("pasted", "over"));
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(playground.region("Assembly")).toContainText("over:");
});

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("the page works offline after one visit, and still picks up a new deploy", async ({ playground, page }) => {
    const folder = mkdtempSync(join(tmpdir(), "regatta-"));
    cpSync(dist, folder, { recursive: true });
    const { url, server } = await serve(folder, 0);
    try {
      await playground.open(url);
      await expect.poll(() => page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
      const index = join(folder, "index.html");
      writeFileSync(index, readFileSync(index, "utf8").replace("<title>", "<title>New "));
      await page.reload();
      await expect(page).toHaveTitle("New Regatta");
    } finally {
      server.close().closeAllConnections();
      rmSync(folder, { recursive: true });
    }
    await page.reload();
    await playground.open(`${url}#example=hazard-nops.rir`);
    await expect(await playground.show("Passes")).toContainText("v_sqrt_f32");
    await page.getByRole("link", { name: "Manual" }).click();
    await page.goto(`${url}manual/first-kernel.html`);
    await expect(page.getByRole("heading", { name: "Read the assembly" })).toBeVisible();
  });

  test("the module for code objects is kept only once it has been used", async ({ playground, page }) => {
    const { url, server } = await serve(dist, 0);
    const asked: string[] = [];
    server.on("request", (request) => asked.push(request.url ?? ""));
    const download = () =>
      Promise.all([page.waitForEvent("download"), playground.button("Download a code object").click()]);
    try {
      await playground.open(url);
      await expect.poll(() => page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
      await playground.open(`${url}?again`);
      expect(asked.filter((path) => /assets\/.*(objects|binaries)/.test(path))).toEqual([]);
      await download();
    } finally {
      server.close().closeAllConnections();
    }
    await playground.open(`${url}?offline`);
    await download();
  });

  test("the kept page opens when the host answers 503, or nothing", async ({ playground, page }) => {
    const { url, server } = await serve(dist, 0);
    try {
      await playground.open(url);
      await expect.poll(() => page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
      for (const answers of [true, false]) {
        server.removeAllListeners("request").on("request", (_, response) => answers && response.writeHead(503).end());
        await page.reload();
        await expect(playground.card("Registers")).toBeVisible();
      }
    } finally {
      server.close().closeAllConnections();
    }
  });
});
