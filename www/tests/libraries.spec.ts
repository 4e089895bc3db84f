import { readFileSync } from "node:fs";
import { expect, test } from "./fixtures.ts";

const PADDING = `  ; ${"-".repeat(900)}\n`.repeat(40);
const kernel = (index: number, instruction = `add i32 %x, ${1000 + index}`) =>
  `define amdgpu_kernel void @k${index}(ptr addrspace(1) %out, i32 %x) {
  %y${index} = ${instruction}
  store i32 %y${index}, ptr addrspace(1) %out
  ret void
${PADDING}}
`;
const library = (odd?: string) =>
  Array.from({ length: 10 }, (_, index) => kernel(index, index === 7 ? odd : undefined)).join("");

test("a library shows one kernel at a time, follows the cursor, and is downloaded whole", async ({
  page,
  playground,
}) => {
  await playground.open();
  await playground.openFile("library.ll", library());
  const assembly = playground.region("Assembly");
  await expect(assembly).toContainText("0x3e8");
  await expect(playground.status).toContainText("one of 10 kernels. The list of kernels has the figures of all");

  const chooser = page.getByRole("combobox", { name: "Kernel" });
  await chooser.selectOption("k4");
  await expect(assembly).toContainText("0x3ec");
  await playground.editor.getByText("1004").click();
  await page.keyboard.press("End");
  await page.keyboard.type("0");
  await expect(assembly).toContainText("0x2738");

  await page.keyboard.press("ControlOrMeta+Home");
  await expect(chooser).toHaveValue("k0");
  await expect(assembly).toContainText("0x3e8");

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    playground.button("Download the assembly").click(),
  ]);
  const text = readFileSync(await download.path(), "utf8");
  expect(text.match(/\.amdhsa_kernel /g)).toHaveLength(10);
  expect(text).toContain("0x2738");

  await chooser.selectOption("k9");
  await playground.show("Run");
  await playground.region("Run").getByRole("button", { name: "Run", exact: true }).click();
  // The launch that is made up gives `x` the number of work-items.
  await expect(playground.region("Run")).toContainText(String(64 + 1009));
});

test("a fault in another kernel of a library is told, and stops only the download", async ({ page, playground }) => {
  await playground.open();
  await playground.openFile("library.ll", library("add i32 %x, %nothing"));
  await expect(playground.status).toContainText("k7 does not compile");
  await playground.button("Download the assembly").click();
  await expect(playground.region("Assembly")).toContainText("No assembly: 317:21: `%nothing` is not defined");

  await playground.button("List the kernels").click();
  const list = page.getByRole("dialog", { name: "Kernels" });
  await expect(list.getByRole("row", { name: /^k7/ })).toContainText("Line 317: `%nothing` is not defined");
  await expect(list.getByRole("row", { name: /^k9/ })).toContainText(/k9\s*\d+\s*\d+/);
  await list.getByRole("button", { name: "k7" }).click();
  await expect(page.getByRole("log", { name: "Problems" })).toContainText("Error at 317:21");
});

test("a library too large for storage is not blamed on the drafts", async ({ page, playground }) => {
  await playground.open();
  await playground.openFile("library.ll", Array.from({ length: 160 }, (_, index) => kernel(index)).join(""));
  await expect(page.getByRole("alert")).toContainText("storage is too small for 1 text of yours");
});
