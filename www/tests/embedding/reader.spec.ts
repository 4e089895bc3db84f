/** What a reader has done in a widget, and what a script is told of it. */
import type { RegattaPlayground } from "../../widget/element.ts";
import { editConstant, editor, expect, expectXorWith, KERNEL, region, test, widgetHtml } from "./fixtures.ts";

test("Undo takes back Reset, and a script's new text", async ({ page, host, script }) => {
  await host.show(page, script + widgetHtml());
  await editConstant(page);
  await page.getByRole("button", { name: "Reset" }).click();
  await expectXorWith(page, 21);
  await page.keyboard.press("ControlOrMeta+z");
  await expectXorWith(page, 37);

  await page.locator("regatta-playground").evaluate(
    (widget: RegattaPlayground, source) => {
      widget.source = source;
    },
    KERNEL.replace("21", "55"),
  );
  await expectXorWith(page, 55);
  await editor(page).press("ControlOrMeta+z");
  await expectXorWith(page, 37);
});

test("a key after a click on the figures turns no page, and the text outlasts one that is turned", async ({
  page,
  host,
  script,
}) => {
  host.write("next.html", "<!doctype html><title>Next</title>");
  const shortcut = `<script>onkeydown = () => { location = "next.html" }</script>`;
  await host.show(page, `${script}${shortcut}<h1>Chapter</h1>${widgetHtml().repeat(2)}`);
  const [first, second] = [page.locator("regatta-playground").first(), page.locator("regatta-playground").last()];
  await editConstant(page, first);
  await first.getByRole("status", { name: "Figures" }).click();
  await page.keyboard.press("ArrowRight");
  await page.getByRole("heading", { name: "Chapter" }).click();
  await expect(page).toHaveTitle("Host");
  await page.keyboard.press("ArrowRight");
  await expect(page).toHaveTitle("Next");
  await page.goBack();
  await expectXorWith(first, 37);
  await second.scrollIntoViewIfNeeded();
  await expectXorWith(second, 21);

  await first.getByRole("button", { name: "Reset" }).click();
  await page.reload();
  await expectXorWith(first, 21);
});

test("a readonly widget's sweep chooses no cap", async ({ page, host, script }) => {
  await host.show(page, script + widgetHtml('readonly panes="sweep"'));
  const sweep = region(page, "Sweep");
  await sweep.locator("rect").first().click();
  await sweep.getByRole("button", { name: "Show as a table" }).click();
  await expect(sweep.getByRole("row").nth(1)).toBeVisible();
  await expect(sweep.getByRole("button", { name: /^Use a cap/ })).toHaveCount(0);
  await expect(page.locator("regatta-playground")).toHaveJSProperty("options", {});
});

test("every option in force shows, and a script's attribute changes its own alone", async ({ page, host, script }) => {
  await host.show(page, script + widgetHtml('waves-per-simd="4" no-anti-dep'));
  await expect(page.getByRole("spinbutton", { name: "Waves per SIMD" })).toHaveValue("4");
  await expect(page.getByText("Anti-dependences off")).toBeVisible();
  await page.getByRole("combobox", { name: "Allocator" }).selectOption("fast");
  const widget = page.locator("regatta-playground");
  await widget.evaluate((widget) => widget.setAttribute("max-vgprs", "9"));
  await expect(widget).toHaveJSProperty("options", { allocator: "fast", maxVgprs: 9, wavesPerSimd: 4, antiDep: false });
});

test("assembly() is of what was set just before", async ({ page, host, script }) => {
  host.write("other.rir", KERNEL.replace("21", "44"));
  await host.show(page, script + widgetHtml());
  await expectXorWith(page, 21);
  const seen = await page.locator("regatta-playground").evaluate(async (widget: RegattaPlayground, kernel) => {
    const constant = async () => /v_xor_b32\w* v\d+, (\d+)/.exec((await widget.assembly()) ?? "")?.[1];
    for (const number of ["30", "31", "32"]) widget.source = kernel.replace("21", number);
    const afterSource = await constant();
    widget.setAttribute("src", "other.rir");
    return [afterSource, await constant()];
  }, KERNEL);
  expect(seen).toEqual(["32", "44"]);
});

test("the editor grows with its text, and an error takes none of its room", async ({ page, host, script }) => {
  await host.show(page, script + widgetHtml());
  await expectXorWith(page, 21);
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText(`${"\n; more".repeat(10)}\nnonsense`);
  await expect(page.getByRole("log", { name: "Problems" })).toContainText("Error");
  for (const text of ["kernel", "nonsense"]) await expect(editor(page).getByText(text)).toBeInViewport({ ratio: 1 });
});

test("on a phone every tab is in sight, and a block's comment gives Run its launch", async ({ page, host, script }) => {
  await page.setViewportSize({ width: 360, height: 900 });
  const launch = '; Launch: {"groups": [1, 1, 1], "block": [1, 1, 1], "args": [{"type": "i32", "data": [5]}]}';
  await host.show(page, `${script}<pre class="regatta">${launch}\n${KERNEL}</pre>`);
  await expect(page.getByRole("tab", { name: "Run" })).toBeInViewport({ ratio: 1 });
  await page.getByRole("tab", { name: "Run" }).click();
  await expect(page.getByRole("textbox", { name: "out" })).toHaveValue("5");
});
