/** Tabs and local storage, for the tests of drafts. */
import type { BrowserContext, Page } from "@playwright/test";
import type { App } from "../src/page/app.ts";
import { expect, PlaygroundPage } from "./fixtures.ts";

export const textIn = ({ page }: PlaygroundPage): Promise<string> =>
  page.locator("rg-app").evaluate((app: App) => app.playground.document.source);

export const warning = ({ page }: PlaygroundPage) => page.getByRole("alert").getByText("full or blocked");

/** The texts of the drafts in storage. */
export const stored = (page: Page): Promise<string[]> =>
  page.evaluate(() =>
    Object.entries(localStorage).flatMap(([key, json]) =>
      key.startsWith("regatta.draft.") ? JSON.parse(json).document.source : [],
    ),
  );

/** Takes all the room that the browser has left. */
export const fillStorage = (page: Page): Promise<void> =>
  page.evaluate(() => {
    let filler = localStorage.getItem("filler") ?? "";
    for (let size = 1 << 23; size >= 1; size >>= 1) {
      try {
        localStorage.setItem("filler", filler + "x".repeat(size));
        filler += "x".repeat(size);
      } catch {}
    }
  });

/** A tab that goes on when the browser asks whether to leave. */
export async function blankTab(context: BrowserContext): Promise<PlaygroundPage> {
  const page = await context.newPage();
  page.on("dialog", (dialog) => dialog.accept());
  return new PlaygroundPage(page);
}

export const loaded = (tab: PlaygroundPage) => expect.poll(() => textIn(tab)).not.toBe("");

export async function newTab(context: BrowserContext): Promise<PlaygroundPage> {
  const tab = await blankTab(context);
  await tab.page.goto("./");
  await loaded(tab);
  return tab;
}

/** As the browser's menu does it: with the address, the history's state and the session storage. */
export async function duplicate({ page }: PlaygroundPage): Promise<PlaygroundPage> {
  const from = await page.evaluate(() => ({
    url: location.href,
    state: history.state,
    session: { ...sessionStorage },
  }));
  const tab = await blankTab(page.context());
  await tab.page.goto("./icon.svg");
  await tab.page.evaluate(({ url, state, session }) => {
    Object.assign(sessionStorage, session);
    history.replaceState(state, "", url);
  }, from);
  await reload(tab);
  return tab;
}

export async function reload(tab: PlaygroundPage): Promise<void> {
  await tab.page.reload();
  await loaded(tab);
}

export async function append({ editor, page }: PlaygroundPage, text: string): Promise<void> {
  await editor.press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}
