/** The sites of `examples/hosts`, each built by its own tool, and the manual. */
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pythonTools } from "../../../scripts/lib/setup.ts";
import { root, which } from "../../../scripts/lib/shell.ts";
import type { RegattaPlayground } from "../../widget/element.ts";
import { scriptSnippet } from "../../widget/snippets.ts";
import { colourScheme, editConstant, editor, expect, expectXorWith, type Host, KERNEL, test } from "./fixtures.ts";

/** Copies a site's sources, with this run's addresses in the file that holds them. */
function copySources(name: string, settings: string, host: Host, site: string): string {
  const folder = join(host.folder, "sources");
  cpSync(join(root, "examples/hosts", name), folder, { recursive: true });
  const text = readFileSync(join(folder, settings), "utf8");
  writeFileSync(
    join(folder, settings),
    text.replace("http://localhost:8080/", site).replace("http://localhost:8000/", `${host.url}built/`),
  );
  return folder;
}

function pythonTool(name: string): string {
  const path = join(pythonTools, name);
  test.skip(!existsSync(path) && !process.env.CI, `${name} is not installed`);
  return path;
}

test("plain HTML", async ({ page, host, site }) => {
  copySources("html", "index.html", host, site);
  await page.goto(`${host.url}sources/`);
  await editConstant(page);
});

test("mdBook", async ({ page, host, site }) => {
  const sources = copySources("mdbook", "theme/head.hbs", host, site);
  execFileSync(which("mdbook") ?? "mdbook", ["build", sources, "--dest-dir", join(host.folder, "built")], {
    stdio: "pipe",
  });
  await page.goto(`${host.url}built/`);
  await editConstant(page);
  await expect(page.getByRole("spinbutton", { name: "VGPR cap" })).toHaveValue("8");
  await expect(page.getByRole("tab")).toHaveText(["Assembly", "Trace"]);
  await page.getByRole("button", { name: "Change theme" }).click();
  await page.getByRole("menuitem", { name: "Navy" }).click();
  await expect.poll(() => colourScheme(page)).toBe("dark");
});

test("Sphinx", async ({ page, host, site }) => {
  const sources = copySources("sphinx", "conf.py", host, site);
  execFileSync(pythonTool("sphinx-build"), ["--fail-on-warning", "--quiet", sources, join(host.folder, "built")]);
  await page.goto(`${host.url}built/`);
  await editConstant(page);
  await expect(page.getByRole("spinbutton", { name: "VGPR cap" })).toHaveValue("8");
  await expect(page.getByRole("tab")).toHaveText(["Assembly", "Trace"]);
});

test("MkDocs Material, with instant navigation", async ({ page, host, site }) => {
  const cwd = copySources("mkdocs", "mkdocs.yml", host, site);
  execFileSync(pythonTool("mkdocs"), ["build", "--strict", "--site-dir", join(host.folder, "built")], {
    cwd,
    stdio: "pipe",
  });
  // Material navigates in place once it has the site map.
  await page.goto(`${host.url}built/further/`, { waitUntil: "networkidle" });
  await expect(page.locator("regatta-playground")).toHaveCount(0);
  const opened = await page.evaluate(() => performance.timeOrigin);
  await page.getByRole("link", { name: "Previous: A live kernel" }).click();
  await editConstant(page);
  await expect(page.getByRole("spinbutton", { name: "VGPR cap" })).toHaveValue("8");
  // These keys would go to the next page and to the search box.
  await editor(page).pressSequentially(" ; ns");
  await expect(editor(page)).toContainText("; ns");
  expect(await page.evaluate(() => performance.timeOrigin)).toBe(opened);
  await page.getByTitle("Use the dark theme").click();
  await expect.poll(() => colourScheme(page)).toBe("dark");

  await page.getByRole("link", { name: "Next: Further reading" }).click();
  await expect(page.locator("regatta-playground")).toHaveCount(0);
  await page.goBack();
  await expect(editor(page)).toContainText("; ns");
});

test("the Embed button's snippet works in MkDocs", async ({ page, host, site }) => {
  const cwd = copySources("mkdocs", "mkdocs.yml", host, site);
  writeFileSync(join(cwd, "docs/further.md"), `# Pasted\n\n${scriptSnippet({ source: KERNEL, options: {} }, site)}\n`);
  execFileSync(pythonTool("mkdocs"), ["build", "--site-dir", join(host.folder, "built")], { cwd, stdio: "pipe" });
  await page.goto(`${host.url}built/further/`);
  await expectXorWith(page, 21);
});

test("the manual opens without its slash, at an anchor below a widget, and leads back", async ({
  playground,
  page,
}) => {
  await page.goto("manual");
  await expect(page).toHaveURL(/manual\/$/);
  await page.goto("manual/first-kernel.html#read-the-assembly");
  await expect(editor(page)).toBeVisible();
  const { y = 0 } = (await page.getByRole("heading", { name: "Read the assembly" }).boundingBox()) ?? {};
  expect(y).toBeGreaterThan(0);
  expect(y).toBeLessThan(150);
  await page.goto("manual/playground.html");
  await page.getByRole("link", { name: "the playground", exact: true }).click();
  await expect(playground.card("Registers")).toBeVisible();
});

test("every example of the manual comes alive", async ({ playground, page }) => {
  await playground.open();
  await page.getByRole("link", { name: "Manual" }).click();
  await expect(editor(page)).toBeVisible();

  for (const name of readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"))) {
    const text = readFileSync(join(root, "docs", name), "utf8").replace(/^````.*?^````/gms, "");
    const count = text.match(/^```\w+,regatta/gm)?.length;
    if (!count) continue;
    await page.goto(`manual/${name.replace(/md$/, "html")}`);
    const compiled = await page.locator("regatta-playground").evaluateAll(async (widgets: RegattaPlayground[]) => {
      await Promise.all(widgets.map((widget) => widget.start()));
      return widgets.filter((widget) => widget.report).length;
    });
    expect(compiled, name).toBe(count);
  }
});
