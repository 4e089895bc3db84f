import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setUpRust, setUpTool, WASM_TARGET } from "./setup.ts";
import { root, run, say } from "./shell.ts";

/** Where the wasm, its JavaScript glue and its type declarations go. */
export const generated = join(root, "www/generated");

/** `REGATTA_DEV=1` asks for a build that is quick to make and slow to run, and whose stack traces have names. */
const isDev = Boolean(process.env.REGATTA_DEV);

const BINDGEN_FLAGS = [
  "--target=web",
  "--omit-default-module-path",
  // With this the npm package gets a new instance after a trap.
  "--experimental-reset-state-function",
  ...(isDev ? [] : ["--remove-name-section", "--remove-producers-section"]),
];

/** No wasm-opt follows: it makes this module no faster, and larger once gzipped. */
export async function buildWasm(): Promise<void> {
  setUpRust();
  await setUpTool("wasm-bindgen");
  say(`compiling the crate to WebAssembly${isDev ? ", unoptimised" : ""}`);
  // The crate type stands here and not in Cargo.toml, where it would make each native build optimise the library twice.
  const artefact = [
    "--package=regatta",
    "--lib",
    "--crate-type=cdylib",
    "--features=wasm-heap",
    "--target",
    WASM_TARGET,
  ];
  run("cargo", ["rustc", "--locked", ...artefact, `--profile=${isDev ? "dev" : "wasm"}`]);

  const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  const compiled = join(targetFolder, WASM_TARGET, isDev ? "debug" : "wasm", "regatta.wasm");
  const stamp = join(generated, "input.sha256");
  const digest = createHash("sha256").update(readFileSync(compiled)).update(BINDGEN_FLAGS.join()).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;

  rmSync(generated, { recursive: true, force: true });
  run("wasm-bindgen", [...BINDGEN_FLAGS, "--out-dir", generated, compiled]);
  writeFileSync(stamp, digest);
}
