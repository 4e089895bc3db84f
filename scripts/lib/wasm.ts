import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setUpRust, setUpTool, WASM_TARGET } from "./setup.ts";
import { root, run, say } from "./shell.ts";

/** Where the wasm, its JavaScript glue and its type declarations go. */
export const generated = join(root, "www/generated");

/** `REGATTA_DEV=1` asks for a build that is quick to make and slow to run, and that shows where it panics. */
const isDev = Boolean(process.env.REGATTA_DEV);

/**
 * The standard library is built with the crate, for size and with a bare trap for each panic. That takes a sixth off
 * both the download and the compile time. These options are unstable, which the pinned toolchain makes safe.
 */
const SMALL_BUILD = [
  "--profile=wasm",
  "-Zbuild-std=std,panic_abort",
  "-Zbuild-std-features=optimize_for_size",
  "-Zpanic-immediate-abort",
  '--config=profile.wasm.panic="immediate-abort"',
];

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
  if (isDev) run("cargo", ["rustc", "--locked", ...artefact]);
  else run("cargo", ["rustc", "--locked", ...artefact, ...SMALL_BUILD], { RUSTC_BOOTSTRAP: "1" });

  const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  const compiled = join(targetFolder, WASM_TARGET, isDev ? "debug" : "wasm", "regatta.wasm");
  const stamp = join(generated, "input.sha256");
  const digest = createHash("sha256").update(readFileSync(compiled)).update(BINDGEN_FLAGS.join()).digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;

  rmSync(generated, { recursive: true, force: true });
  run("wasm-bindgen", [...BINDGEN_FLAGS, "--out-dir", generated, compiled]);
  writeFileSync(stamp, digest);
}
