/** Writes `dist/`, the content of the npm package. npm runs this when it packs, and when it installs from git. */
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readHeaders } from "../www/build/headers.ts";
import { root, run } from "./lib/shell.ts";
import { buildApps } from "./lib/site.ts";
import { generated } from "./lib/wasm.ts";

const dist = join(root, "dist");

rmSync(dist, { recursive: true, force: true });
await buildApps(join(dist, "site"), "package");
writeFileSync(join(dist, "headers.json"), JSON.stringify(readHeaders()));
run("tsc", ["--project", "www/api"]);
for (const name of ["regatta.js", "regatta_bg.wasm", "regatta_objects.js", "regatta_objects_bg.wasm"])
  cpSync(join(generated, name), join(dist, "generated", name));
writeFileSync(join(dist, "generated/regatta.d.ts"), dataTypes(readFileSync(join(generated, "regatta.d.ts"), "utf8")));

/** The declarations up to the first class. Those after it need the DOM's types, which a Node project lacks. */
function dataTypes(declarations: string): string {
  const end = declarations.search(/^(\/\*\*\n( \*.*\n)+)?export class /m);
  if (end < 0) throw new Error("wasm-bindgen's declarations no longer end with the classes and functions");
  return declarations.slice(0, end);
}
