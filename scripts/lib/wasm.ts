import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setUpRust, setUpTool, WASM_TARGET } from "./setup.ts";
import { root, run, say } from "./shell.ts";

/** Where the wasm, its JavaScript glue and its type declarations go. */
export const generated = join(root, "www/generated");

/** `REGATTA_DEV=1` asks for a build that is quick to make and slow to run. */
const isDev = Boolean(process.env.REGATTA_DEV);

export async function buildWasm(): Promise<void> {
  setUpRust();
  await setUpTool("wasm-bindgen");
  say(`compiling the crate to WebAssembly${isDev ? ", unoptimised" : ""}`);
  run("cargo", ["build", "--locked", "--lib", "--target", WASM_TARGET, "--profile", isDev ? "dev" : "wasm"]);

  const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  const compiled = join(targetFolder, WASM_TARGET, isDev ? "debug" : "wasm", "regatta.wasm");
  const stamp = join(generated, "input.sha256");
  const digest = createHash("sha256").update(readFileSync(compiled)).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;

  rmSync(generated, { recursive: true, force: true });
  run("wasm-bindgen", [
    "--target",
    "web",
    "--omit-default-module-path",
    "--experimental-reset-state-function",
    "--out-dir",
    generated,
    compiled,
  ]);
  if (!isDev) {
    say("optimising the WebAssembly");
    const wasm = join(generated, "regatta_bg.wasm");
    run("wasm-opt", ["-O1", "--strip-debug", "--strip-producers", wasm, "-o", wasm]);
  }
  writeFileSync(stamp, digest);
}
