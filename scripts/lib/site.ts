import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type InlineConfig, type Rolldown } from "vite";
import { prepareClang } from "./clang.ts";
import { setUpTool } from "./setup.ts";
import { root, run, say } from "./shell.ts";
import { buildWasm } from "./wasm.ts";

export const dist = join(root, "www/dist");

/** On a busy machine the bundler would warn that its plugins are slow. */
const checks = { bundlerTimings: false };

/** The whole site. */
export async function buildSite(): Promise<void> {
  await buildApps(dist);
  await buildManual();
}

/** The playground and the widget. In the mode `package` they come without clang, and with no link to the manual. */
export async function buildApps(folder: string, mode = "production"): Promise<void> {
  await buildWasm();
  say(`bundling the playground and the widget into ${folder}`);
  const clang = mode === "package" ? undefined : await prepareClang();
  const define = { CLANG: JSON.stringify(clang?.whereabouts ?? null) };
  const configFile = join(root, "www/vite.config.ts");
  await build({
    configFile,
    mode,
    define,
    logLevel: "warn",
    build: { outDir: folder, emptyOutDir: true, rolldownOptions: { checks } },
  });
  await buildWidget(join(folder, "widget/v1"), define);
  clang?.write(join(folder, "widget/v1/clang"));
}

export async function buildManual(): Promise<void> {
  await setUpTool("mdbook");
  const folder = join(dist, "manual");
  run("mdbook", ["build", "docs", "--dest-dir", folder], { MDBOOK_LOG: "warn" });
  // The service worker keeps these for use offline. The print version repeats them all.
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const kept = files.filter((name) => /\.(html|css|js|svg|png|woff2)$/.test(name) && !/^(print|404)\./.test(name));
  writeFileSync(join(folder, "files.json"), JSON.stringify(kept));
}

/** The folder stands alone. The loader comes second, since it holds the hashed name of the view. */
async function buildWidget(outDir: string, define: InlineConfig["define"]): Promise<void> {
  const source = join(root, "www/widget");
  const common: InlineConfig = { configFile: false, root: source, base: "./", logLevel: "warn" };
  const { output } = (await build({
    ...common,
    define,
    worker: { format: "es" },
    build: {
      outDir,
      emptyOutDir: true,
      target: "es2022",
      assetsInlineLimit: 0,
      // Preloading would add links to the host's document.
      modulePreload: false,
      rolldownOptions: {
        checks,
        input: { view: join(source, "view.ts"), embed: join(source, "embed.html") },
        preserveEntrySignatures: "allow-extension",
      },
    },
  })) as Rolldown.RolldownOutput;
  const view = output.find((file) => file.type === "chunk" && file.isEntry && file.name === "view");
  await build({
    ...common,
    define: { VIEW_PATH: JSON.stringify(`./${view?.fileName}`) },
    build: {
      outDir,
      emptyOutDir: false,
      target: "es2022",
      lib: { entry: "loader.ts", formats: ["iife"], name: "regatta", fileName: () => "regatta.js" },
    },
  });
}
