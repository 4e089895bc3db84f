import { scriptSnippet } from "../../widget/snippets.ts";
import type { PlaygroundPage } from "../fixtures.ts";
import { colourScheme, editConstant, expect, expectXorWith, KERNEL, test } from "./fixtures.ts";

const SOURCE = `; </pre><script>document.title = "run"</script> &amp; "é"\n\n${KERNEL}`;

async function snippet(playground: PlaygroundPage, name: string): Promise<string> {
  await playground.open();
  await playground.paste(SOURCE);
  await playground.setBudget("VGPR cap", 12);
  await expectXorWith(playground.page, 21);
  await playground.button("Embed").click();
  return playground.page.getByRole("textbox", { name: `${name} snippet` }).inputValue();
}

test("the Embed button's script snippet carries the text as text", async ({ playground, context, host }) => {
  const page = await context.newPage();
  await host.show(page, await snippet(playground, "Script"));
  await expectXorWith(page, 21);
  await expect(page.locator("regatta-playground")).toHaveJSProperty("source", SOURCE);
  await expect(page.getByRole("spinbutton", { name: "VGPR cap" })).toHaveValue("12");
  await expect(page).toHaveTitle("Host");
});

test("a script snippet has no blank line, which would end it in Markdown", () => {
  for (const end of ["\n", "\r\n"]) {
    const source = SOURCE.replaceAll("\n", end);
    expect(scriptSnippet({ source, options: {} }, "http://localhost/")).not.toMatch(/\n\s*\n/);
  }
});

test("the Embed button's iframe works where scripts are forbidden", async ({ playground, context, host, site }) => {
  const page = await context.newPage();
  host.policy = `default-src 'none'; frame-src ${site}`;
  await host.show(page, await snippet(playground, "Iframe"));
  const frame = page.frameLocator("iframe");
  await expect(frame.locator("regatta-playground")).toHaveJSProperty("source", SOURCE);
  await editConstant(page, frame);
  await context.grantPermissions(["clipboard-write", "clipboard-read"]);
  await frame.getByRole("button", { name: "Copy the assembly" }).click();
  await expect(frame.getByText("Copied")).toBeVisible();
});

/** In the first link format. Pages hold addresses like it, so it is never updated. */
const PUBLISHED =
  "#v1.eJxFjssKwjAQRX9lGCioZGO6C_gnQkiToMExI5P0AaX_bqyCq7s497Vi4VF8RIOPKDkSPNNy6HisBlKvT8drBuhchQtMlsqdJE526DVoBV1NYcctEsPuWFi-9PzHN-LBkS2VJdows4RPofrFmrYxVMivmjgXNCs6Ivau-dsrz9R0294GuTdo";

test("a published frame tells its height, and takes a theme only from its parent", async ({ page, host, site }) => {
  await host.show(
    page,
    `<iframe width="700" src="${site}widget/v1/embed.html?panes=assembly+trace${PUBLISHED}"></iframe>
    <script>onmessage = ({ data }) => { document.querySelector("iframe").height = data.height }</script>`,
  );
  const frame = page.frameLocator("iframe");
  await expectXorWith(frame, 21);
  await expect(frame.getByRole("tab")).toHaveText(["Assembly", "Trace"]);
  const overflow = () => frame.locator("html").evaluate((html) => html.scrollHeight - innerHeight);
  await expect.poll(overflow).toBeLessThanOrEqual(1);

  const message = { type: "regatta-theme", theme: "dark" };
  await frame.locator("html").evaluate((_, message) => {
    postMessage(message, "*");
    return new Promise((resolve) => addEventListener("message", () => resolve(undefined)));
  }, message);
  await expect(frame.locator("regatta-playground")).not.toHaveAttribute("theme");
  await page.evaluate((message) => frames[0]?.postMessage(message, "*"), message);
  await expect.poll(() => colourScheme(frame)).toBe("dark");
});

test("a frame with a damaged address says so", async ({ page }) => {
  await page.goto(`widget/v1/embed.html${PUBLISHED.slice(0, -9)}`);
  await expect(page.getByText("This link is damaged")).toBeVisible();
});
