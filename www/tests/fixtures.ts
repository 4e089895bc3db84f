import { join } from "node:path";
import { test as base, expect, type Locator, type Page, type Route } from "@playwright/test";
import { serve } from "../../scripts/lib/server.ts";
import type { Options } from "../src/compiler/types.ts";
import type { App } from "../src/page/app.ts";

export const dist = join(import.meta.dirname, "../dist");

/** The playground, through what a user sees of it. */
export class PlaygroundPage {
  readonly page: Page;
  readonly editor: Locator;
  readonly status: Locator;
  readonly details: Locator;

  constructor(page: Page) {
    this.page = page;
    this.editor = page.getByRole("textbox", { name: "IR", exact: true });
    this.status = page.getByRole("status", { name: "Selection" });
    this.details = page.getByRole("group", { name: "Details" });
  }

  async open(address = ""): Promise<void> {
    await this.page.goto(address || "./");
    await this.card("Registers").waitFor();
  }

  async openExample(name: string): Promise<void> {
    await this.open(`./#example=${name}`);
  }

  async paste(text: string): Promise<void> {
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.editor.evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      // Firefox empties the data that a script gives to a ClipboardEvent.
      editor.dispatchEvent(Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }));
    }, text);
  }

  async openFile(name: string, text: string | Buffer): Promise<void> {
    await this.page
      .locator("nav input[type=file]")
      .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  }

  async drop(target: Locator, name: string, text: string): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      ({ name, text }) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([text], name));
        return transfer;
      },
      { name, text },
    );
    await target.dispatchEvent("drop", { dataTransfer });
  }

  /** Those that the compiler is given. */
  options(): Promise<Options> {
    return this.page.locator("rg-app").evaluate((app: App) => app.playground.document.options);
  }

  card(title: string): Locator {
    return this.region("Summary").getByRole("button", { name: new RegExp(`^${title}`, "i") });
  }

  region(name: string): Locator {
    return this.page.getByRole("region", { name, exact: true });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async show(pane: string): Promise<Locator> {
    await this.page.getByRole("tab", { name: pane }).click();
    return this.region(pane);
  }

  async setBudget(kind: string, count: number): Promise<void> {
    await this.page.getByRole("combobox", { name: "Budget" }).first().selectOption(kind);
    const field = this.page.getByRole("spinbutton", { name: kind }).first();
    // In Firefox, `fill` appends to a number.
    await field.clear();
    await field.fill(String(count));
  }

  /** How many colours a pane's canvas has, and a checksum of its pixels. */
  picture(pane: string): Promise<{ colours: number; checksum: number }> {
    return this.region(pane)
      .locator("canvas")
      .evaluate((canvas: HTMLCanvasElement) => {
        const image = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height);
        const pixels = new Int32Array(image?.data.buffer ?? new ArrayBuffer(0));
        return { colours: new Set(pixels).size, checksum: pixels.reduce((sum, pixel) => (sum * 31 + pixel) | 0, 0) };
      });
  }
}

/**
 * The built site, under a path prefix and the headers of netlify.toml.
 * A test fails if the page throws, breaks its content security policy or asks another host for anything.
 */
export const test = base.extend<{ playground: PlaygroundPage }, { site: string }>({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const { url, server } = await serve(dist, 0, "/some/prefix/");
      await use(url);
      server.close();
    },
    { scope: "worker" },
  ],
  baseURL: ({ site }, use) => use(site),
  playground: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => !/^(blob:)?http:\/\/localhost:/.test(request.url()) && faults.push(request.url()));
    await use(new PlaygroundPage(page));
    expect(faults).toEqual([]);
  },
});

export { expect };

/** Keeps back a download. The result lets it through, and resolves once the page has run it. */
export async function holdScript(page: Page, pattern: string): Promise<() => Promise<void>> {
  let hold: (route: Route) => void;
  const held = new Promise<Route>((resolve) => {
    hold = resolve;
  });
  await page.route(pattern, (route) => hold(route), { times: 1 });
  return async () => {
    const route = await held;
    await route.continue();
    await page.evaluate((url) => import(url).then(() => new Promise(requestAnimationFrame)), route.request().url());
  };
}

export const LLVM_KERNEL = `define amdgpu_kernel void @pasted(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %inside = icmp ult i32 %id, %n
  br i1 %inside, label %store, label %done
store:
  %mixed = xor i32 %id, 21
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %mixed, ptr addrspace(1) %at
  br label %done
done:
  ret void
}
declare i32 @llvm.amdgcn.workitem.id.x()
`;
