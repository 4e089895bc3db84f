import { editor, expect, region, test, widgetHtml } from "./fixtures.ts";

const SOURCE = "kernel void mix(global int* out) { out[get_local_id(0)] ^= KEY; }";

/** Each level of it doubles the tokens that the preprocessor makes. */
const ENDLESS = `#define TWICE(x) x x\n${SOURCE.replace("out[", `${"TWICE(".repeat(40)};${")".repeat(40)} out[`)}`;

test("a widget on another origin compiles source, and outlives a compile without end", async ({
  page,
  host,
  script,
}) => {
  test.setTimeout(600_000);
  await host.show(page, script + widgetHtml('clang-options="-DKEY=21"', SOURCE));
  await expect(editor(page)).toContainText("get_local_id");
  await page.getByRole("button", { name: /^Load clang/ }).click();
  await expect(region(page, "Assembly")).toContainText(/v_xor_b32\w* v\d+, 21,/, { timeout: 150_000 });

  const options = page.getByRole("textbox", { name: "clang options" });
  await options.fill("-DKEY=21 -fno-such-thing");
  await options.press("Enter");
  await expect(page.getByRole("log", { name: "Problems" })).toContainText("unknown argument: '-fno-such-thing'");
  await options.fill("-DKEY=21");
  await options.press("Enter");

  await editor(page).fill(ENDLESS);
  await page.getByRole("button", { name: "Cancel clang" }).click();
  await expect(page.getByRole("status", { name: "Selection" })).toContainText("Your text is safe");
  await expect(editor(page)).toContainText("TWICE");
  await editor(page).fill(SOURCE.replace("KEY", "KEY + 16"));
  await expect(region(page, "Assembly")).toContainText(/v_xor_b32\w* v\d+, 37,/, { timeout: 150_000 });
});
