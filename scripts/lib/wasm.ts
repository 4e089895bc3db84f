import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeHalves } from "../../www/build/halves.ts";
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

/** The compiler, and the readers and the writer of code objects, which load only when they are needed. */
const MODULES = [
  // The crate type stands here and not in Cargo.toml, where it would make each native build optimise the library twice.
  { name: "regatta", cargoFlags: ["--package=regatta", "--crate-type=cdylib", "--features=wasm-heap"] },
  { name: "regatta_objects", cargoFlags: ["--package=regatta-objects"] },
];

/** No wasm-opt follows: it makes these modules no faster, and larger once gzipped. */
export async function buildWasm(): Promise<void> {
  setUpRust();
  await setUpTool("wasm-bindgen");
  say(`compiling the crate to WebAssembly${isDev ? ", unoptimised" : ""}`);
  const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
  for (const { name, cargoFlags } of MODULES) {
    const profile = `--profile=${isDev ? "dev" : "wasm"}`;
    run("cargo", ["rustc", "--locked", "--lib", ...cargoFlags, "--target", WASM_TARGET, profile]);

    const compiled = join(targetFolder, WASM_TARGET, isDev ? "debug" : "wasm", `${name}.wasm`);
    const stamp = join(generated, `${name}.sha256`);
    const digest = createHash("sha256").update(readFileSync(compiled)).update(BINDGEN_FLAGS.join()).digest("hex");
    if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) continue;

    rmSync(stamp, { force: true });
    run("wasm-bindgen", [...BINDGEN_FLAGS, "--out-dir", generated, compiled]);
    if (name === "regatta") await writeHalves(generated, isDev);
    writeFileSync(stamp, digest);
  }
}
