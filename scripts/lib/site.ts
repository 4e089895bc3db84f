import { join } from "node:path";
import { build } from "vite";
import { root, say } from "./shell.ts";
import { buildWasm } from "./wasm.ts";

export const dist = join(root, "www/dist");

export async function buildSite(): Promise<void> {
  await buildWasm();
  say("bundling the site into www/dist");
  await build({ configFile: join(root, "www/vite.config.ts"), logLevel: "warn" });
}
