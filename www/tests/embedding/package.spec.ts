/** The tarball of `npm pack`, installed in a project outside the checkout. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../scripts/lib/shell.ts";
import { test as base, editConstant, expect, KERNEL, widgetHtml } from "./fixtures.ts";

/** `project` runs a command in a folder that has the package installed. */
const test = base.extend<{ project: (command: string, ...args: string[]) => string }>({
  project: async ({ host }, use) => {
    const project = (command: string, ...args: string[]) =>
      execFileSync(command, args, {
        cwd: host.folder,
        encoding: "utf8",
        stdio: "pipe",
        env: { ...process.env, FORCE_COLOR: "0" },
      });
    host.write("package.json", '{ "type": "module" }');
    // `npm test` has built the package's files.
    const [{ filename }] = JSON.parse(project("npm", "pack", root, "--ignore-scripts", "--json"));
    project("npm", "install", "--offline", "--no-audit", "--no-fund", `./${filename}`);
    await use(project);
  },
});

const tool = (name: string) => join(root, "node_modules/.bin", name);

const tsconfig = (file: string, compilerOptions: object) =>
  JSON.stringify({ files: [file], compilerOptions: { strict: true, target: "ES2022", types: [], ...compilerOptions } });

/** Leaves 21 ^ 1, the second element, in the page's title. */
const PAGE_SCRIPT = `
  const { assembly } = await compile(${JSON.stringify(KERNEL)}, { allocator: "color", maxVgprs: 32 });
  const args = [{ type: "i32", data: new Int32Array(2) }] AS_CONST;
  const { buffers } = await run(assembly, { groups: [1, 1, 1], block: [2, 1, 1], args });
  document.title = String(buffers[0]?.[1]);`;

test("in Node", async ({ host, project }) => {
  const examples = [...readFileSync(join(root, "docs/api.md"), "utf8").matchAll(/^```js\r?\n(.*?)^```/gms)];
  const printed = examples.map(([, code = ""]) => project("node", "--input-type=module", "--eval", code));
  expect(printed).toEqual(["8\n[ 2, 4, 6, 8 ]\n", "0\n[ 'findings' ]\n", expect.stringMatching(/^2 8 .*v_mvo_b32/)]);

  host.write("check.js", readFileSync(join(import.meta.dirname, "package/in-node.js"), "utf8"));
  expect(project("node", "check.js")).toBe("checked\n");
});

test("in Node, with clang beside it", ({ host, project }) => {
  project("cp", "-rs", join(root, "node_modules/@yowasp"), "node_modules/");
  host.write("check.js", readFileSync(join(import.meta.dirname, "package/source-in-node.js"), "utf8"));
  expect(project("node", "check.js")).toBe("checked\n");
});

test("its types need neither the DOM's nor Node's", ({ host, project }) => {
  host.write("tsconfig.json", tsconfig("main.ts", { module: "NodeNext", lib: ["ES2022"], noEmit: true }));
  host.write(
    "main.ts",
    `import { compile, type Report } from "regatta";
    const { report, trace } = await compile("");
    export const typed: [Report, number | undefined, string] = [report, report.functions[0].occupancy?.waves, trace[0].kind];
    // @ts-expect-error
    report.functions[0].registers;
    // @ts-expect-error
    compile("", { allocator: "greedy" });`,
  );
  expect(project(tool("tsc"))).toBe("");
});

test("in a Vite app under strict TypeScript", async ({ page, host, project }) => {
  host.write("tsconfig.json", tsconfig("main.ts", { module: "ESNext", moduleResolution: "Bundler", noEmit: true }));
  host.write("main.ts", `import { compile, run } from "regatta";${PAGE_SCRIPT.replace("AS_CONST", "as const")}`);
  host.write("index.html", '<!doctype html><script type="module" src="./main.ts"></script>');
  expect(project(tool("tsc"))).toBe("");
  project(tool("vite"), "build", "--base", "./");
  await page.goto(`${host.url}dist/`);
  await expect(page).toHaveTitle("20");
});

test("in a plain page, beside the widget that it holds", async ({ page, host, project }) => {
  project("cp", "-r", "node_modules/regatta/dist/site", "regatta");
  await host.show(
    page,
    `<script type="module">
      import { compile, run } from "./node_modules/regatta/dist/api/index.js";${PAGE_SCRIPT.replace("AS_CONST", "")}
    </script>
    <script src="regatta/widget/v1/regatta.js" defer></script>${widgetHtml()}`,
  );
  await expect(page).toHaveTitle("20");
  await editConstant(page);
  const link = page.getByRole("link", { name: "Open in the playground" });
  await page.goto((await link.getAttribute("href")) ?? "");
  await expect(page.getByRole("button", { name: "Embed" })).toBeVisible();
});
