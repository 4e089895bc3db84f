import { WASM_TARGET } from "./lib/setup.ts";
import { run } from "./lib/shell.ts";
import { buildWasm } from "./lib/wasm.ts";

run("cargo", ["fmt", "--all", "--check"]);
run("cargo", ["clippy", "--locked", "--all-targets", "--", "-D", "warnings"]);
run("cargo", ["clippy", "--locked", "--target", WASM_TARGET, "--lib", "--test", "web", "--", "-D", "warnings"]);
run("biome", ["ci", "--error-on-warnings"]);

// The page's types are generated from the crate.
await buildWasm();
run("tsc", ["--project", "."]);
run("tsc", ["--project", "www/src/offline"]);
