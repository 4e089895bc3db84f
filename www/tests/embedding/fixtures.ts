import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import sirv from "sirv";
import { test as base, expect } from "../fixtures.ts";

export { expect };

/** Someone else's site: a folder, served from another origin than Regatta's and under a prefix. */
export class Host {
  readonly folder = mkdtempSync(join(tmpdir(), "regatta-host-"));
  url = "";
  policy?: string;

  readonly #files = sirv(this.folder, { dev: true });
  readonly #server = createServer((request, response) => {
    if (this.policy) response.setHeader("Content-Security-Policy", this.policy);
    request.url = request.url?.replace(/^\/their\/docs\//, "/");
    this.#files(request, response);
  });

  async start(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/their/docs/`;
  }

  stop(): void {
    this.#server.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  write(name: string, content: string | Buffer): void {
    writeFileSync(join(this.folder, name), content);
  }

  async show(page: Page, body: string): Promise<void> {
    this.write("index.html", `<!doctype html><html lang="en"><meta charset="utf-8"><title>Host</title><body>${body}`);
    await page.goto(this.url);
  }
}

/** `script` is the tag that a host adds. A test fails if its page throws. */
export const test = base.extend<{ host: Host; script: string }>({
  host: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    const host = new Host();
    await host.start();
    await use(host);
    host.stop();
    expect(faults).toEqual([]);
  },
  script: ({ site }, use) => use(`<script src="${site}widget/v1/regatta.js" defer></script>`),
});

export const KERNEL = `kernel mix(%out: i32*)
  %at = v_lshlrev_b32 2, %tid
  %mixed = v_xor_b32 21, %tid
  global_store_dword %at, %mixed, %out`;

export const widgetHtml = (attributes = "", source = KERNEL) =>
  `<regatta-playground ${attributes}><pre>${source}</pre></regatta-playground>`;

type Scope = Pick<Locator, "getByRole">;

export const editor = (scope: Scope) => scope.getByRole("textbox", { name: "IR", exact: true });
export const region = (scope: Scope, name: string) => scope.getByRole("region", { name, exact: true });

export const expectXorWith = (scope: Scope, constant: number) =>
  expect(region(scope, "Assembly")).toContainText(new RegExp(`v_xor_b32\\w* v\\d+, ${constant},`));

/** Changes the kernel's 21 to 37 with the keys a reader would use, arrows included, and waits for the assembly. */
export async function editConstant(page: Page, scope: Scope = page): Promise<void> {
  await expectXorWith(scope, 21);
  await editor(scope).getByText("21", { exact: true }).dblclick();
  for (const key of ["ArrowRight", "Backspace", "Backspace", "7", "ArrowLeft", "3"]) await page.keyboard.press(key);
  await expectXorWith(scope, 37);
}

export const colourScheme = (scope: Pick<Locator, "locator">) =>
  scope.locator("rg-widget").evaluate((view) => getComputedStyle(view).colorScheme);
