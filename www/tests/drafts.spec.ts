/** The rule of src/page/drafts.ts, on the cases that broke it and on random ones. */
import { deflateSync } from "node:zlib";
import type { BrowserContext, Page } from "@playwright/test";
import { expect, LLVM_KERNEL, type PlaygroundPage, test } from "./fixtures.ts";
import { Random } from "./fuzz/mutate.ts";
import { append, duplicate, fillStorage, newTab, reload, stored, textIn, warning } from "./storage.ts";

const linkTo = (source: string) => `#v1.${deflateSync(JSON.stringify({ source })).toString("base64url")}`;
const named = (name: string) => LLVM_KERNEL.replace("pasted", name);

/** Drafts need no compiler, and a tab opens much sooner without it. */
test.beforeEach(({ context }) => context.route("**/*.wasm", (route) => route.abort()));

async function openDraft(tab: PlaygroundPage, title: RegExp): Promise<void> {
  await tab.button("Examples").click();
  await tab.page.getByRole("button", { name: title }).first().click();
}

const SECOND_TABS = {
  "a duplicate": duplicate,
  "a new tab": ({ page }: PlaygroundPage) => newTab(page.context()),
  "a tab that opened it from Examples": async ({ page }: PlaygroundPage) => {
    const tab = await newTab(page.context());
    await openDraft(tab, /^brighten \d+ lines/);
    return tab;
  },
};

for (const [kind, secondTab] of Object.entries(SECOND_TABS)) {
  test(`a draft that is also edited in ${kind} becomes two`, async ({ context }) => {
    const first = await newTab(context);
    await append(first, "; one");
    const second = await secondTab(first);
    await append(second, " two");
    for (const tab of [second, first]) await reload(tab);
    expect(await textIn(first)).toMatch(/; one$/);
    expect(await textIn(second)).toMatch(/; one two$/);
    expect(await stored(first.page)).toHaveLength(2);
  });
}

test("visits make no copies, whether they look or carry on", async ({ context }) => {
  const first = await newTab(context);
  await first.paste(LLVM_KERNEL);
  await context.unrouteAll();
  for (const card of ["Spills", "Occupancy"]) {
    const tab = await newTab(context);
    await tab.card(card).click();
    await tab.setBudget("VGPR cap", 20);
    await reload(tab);
    await expect(tab.details).toBeVisible();
    await expect(tab.card("Registers")).toContainText("/ 20 VGPRs");
    await tab.page.close();
  }
  await first.page.close();
  for (const word of ["; a", " b"]) {
    const tab = await newTab(context);
    await tab.card("Registers").waitFor();
    await append(tab, word);
    await expect.poll(() => stored(tab.page)).toEqual([await textIn(tab)]);
    await tab.page.close();
  }
});

test("with storage full, the warning stays until there is room, and then the text is saved", async ({ context }) => {
  const tab = await newTab(context);
  await tab.paste(`${named("old")}; ${"o".repeat(3_000_000)}`);
  const large = `${named("large")}; ${"l".repeat(2_500_000)}`;
  await tab.paste(large);
  await expect(warning(tab)).toBeVisible();
  await openDraft(tab, /^SAXPY/i);
  await expect(tab.editor).toContainText("saxpy");
  await expect(warning(tab)).toBeVisible();
  await reload(tab);
  await expect(warning(tab)).toBeVisible();

  await tab.button("Examples").click();
  await tab.page
    .getByRole("listitem")
    .filter({ hasText: /^\s*old/ })
    .getByRole("button", { name: /^Delete/ })
    .click();
  await expect(warning(tab)).toHaveCount(0);
  await reload(tab);
  expect((await stored(tab.page)).map((text) => text === large)).toEqual([true]);
});

test("with storage full, a reload right after a key loses nothing", async ({ context }) => {
  const tab = await newTab(context);
  await tab.paste("; short");
  await fillStorage(tab.page);
  for (const word of [" a", " b", " c", " d"]) {
    await append(tab, word);
    await reload(tab);
  }
  expect(await textIn(tab)).toBe("; short a b c d");
  await expect(warning(tab)).toBeVisible();
});

test("a text that is pasted over, cut or opened over can be had again", async ({ context }) => {
  const tab = await newTab(context);
  await tab.paste(named("first"));
  await append(tab, "; typed just before");
  await tab.paste(named("second"));
  await tab.page.keyboard.press("ControlOrMeta+a");
  await tab.page.keyboard.press("Delete");
  await append(tab, named("third"));
  for (const name of ["fourth", "third", "fourth"]) {
    await tab.openFile("kernel.ll", named(name));
    await expect(tab.editor).toContainText(name);
  }
  await reload(tab);
  const texts = [`${named("first")}; typed just before`, ...["fourth", "second", "third"].map(named)];
  expect((await stored(tab.page)).sort()).toEqual(texts);
});

test("Back and Forward lead between a draft and a link", async ({ context }) => {
  const tab = await newTab(context);
  await tab.paste(named("mine"));
  await append(tab, "; last");
  await tab.page.goto(`./${linkTo(named("theirs"))}`);
  await expect(tab.editor).toContainText("theirs");
  await tab.page.goBack();
  await expect(tab.editor).toContainText(/mine.*; last/);
  await tab.page.goForward();
  await expect(tab.editor).toContainText("theirs");
});

/** What a user does in some tabs, and what must then be true. Typing only appends, so a text lives on as a prefix. */
class Session {
  readonly steps: string[] = [];

  #context: BrowserContext;
  #random: Random;
  /** A page of the site that is no playground. */
  #observer: Page;
  #tabs: PlaygroundPage[] = [];
  #written: { text: string; tab: PlaygroundPage }[] = [];
  #isFull = false;

  constructor(context: BrowserContext, observer: Page, seed: number) {
    this.#context = context;
    this.#observer = observer;
    this.#random = new Random(seed);
  }

  async step(): Promise<void> {
    if (this.#tabs.length === 0) this.#tabs.push(await newTab(this.#context));
    const tab = this.#random.pick(this.#tabs);
    const mark = `; ${this.steps.length}.`;
    const [name, act] = this.#random.pick(Object.entries(this.#actions(tab, mark)));
    this.steps.push(`${name} in tab ${this.#tabs.indexOf(tab)}`);
    await act();
  }

  #actions(tab: PlaygroundPage, mark: string): Record<string, () => Promise<unknown>> {
    const writing = (write: () => Promise<void>) => async () => {
      await write();
      this.#written.push({ text: await textIn(tab), tab });
    };
    const another = (open: () => Promise<PlaygroundPage>) => async () =>
      this.#tabs.length < 3 && this.#tabs.push(await open());
    const follow = async () => {
      await tab.page.goto(`./${linkTo(named("linked") + mark)}`);
      await expect.poll(() => textIn(tab)).toBe(named("linked") + mark);
    };
    return {
      type: writing(() => append(tab, mark)),
      "type more": writing(() => append(tab, mark.repeat(2))),
      paste: writing(() => tab.paste(LLVM_KERNEL + mark)),
      look: () => tab.show(this.#random.pick(["Passes", "Assembly"])),
      "open a tab": another(() => newTab(this.#context)),
      duplicate: another(() => duplicate(tab)),
      "follow a link": follow,
      "follow a link and go back": async () => {
        const before = await textIn(tab);
        await follow();
        await tab.page.goBack();
        await expect.poll(() => textIn(tab)).toBe(before);
      },
      "open an example": async () => {
        await openDraft(tab, /^SAXPY (?!\d+ lines)/i);
        await expect.poll(() => textIn(tab)).toMatch(/^\/\/ SAXPY/i);
      },
      "open a draft": async () => {
        await tab.button("Examples").click();
        const drafts = await tab.page.getByRole("button", { name: /\d+ lines, / }).all();
        await (drafts.length ? this.#random.pick(drafts) : tab.button("Close")).click();
      },
      reload: async () => {
        const before = await textIn(tab);
        await reload(tab);
        expect(await textIn(tab)).toBe(before);
      },
      close: () => this.#closeIfSafe(tab),
      "fill or empty the storage": () => (this.#isFull ? this.#makeRoom() : this.#fill()),
    };
  }

  async #fill(): Promise<void> {
    await fillStorage(this.#observer);
    this.#isFull = true;
  }

  async #makeRoom(): Promise<void> {
    await this.#observer.evaluate(() => localStorage.removeItem("filler"));
    this.#isFull = false;
    for (const tab of this.#tabs) await expect(warning(tab)).toHaveCount(0);
  }

  async #missing(): Promise<{ text: string; tab: PlaygroundPage }[]> {
    const texts = await stored(this.#observer);
    return this.#written.filter(({ text }) => !texts.some((kept) => kept.startsWith(text)));
  }

  /** A tab has a warning, or else all that was written in it is in storage. */
  async #closeIfSafe(tab: PlaygroundPage): Promise<void> {
    const isSaved = async () => !(await this.#missing()).some((each) => each.tab === tab);
    await expect.poll(async () => (await isSaved()) || (await warning(tab).isVisible())).toBe(true);
    if (!(await isSaved())) return;
    await tab.page.close();
    this.#tabs = this.#tabs.filter((other) => other !== tab);
  }

  async end(): Promise<void> {
    await this.#makeRoom();
    await expect.poll(async () => (await this.#missing()).map(({ text }) => text.slice(-40))).toEqual([]);
    expect((await stored(this.#observer)).length).toBeLessThanOrEqual(this.#written.length);
  }
}

const [FIRST = 0, END = 0] = (process.env.DRAFT_SEEDS ?? "0..4").split("..").map(Number);
const STEPS = 40;

for (let seed = FIRST; seed < END; seed++) {
  test(`nothing that was written is lost in random sequence ${seed}`, async ({ context, page }) => {
    test.slow();
    await page.goto("./icon.svg");
    const session = new Session(context, page, seed);
    try {
      while (session.steps.length < STEPS) await session.step();
      await session.end();
    } catch (error) {
      console.log(session.steps.join("\n"));
      throw error;
    }
  });
}
