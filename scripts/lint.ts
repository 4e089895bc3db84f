import { join } from "node:path";
import { setUpPython, WASM_TARGET } from "./lib/setup.ts";
import { root, run } from "./lib/shell.ts";
import { buildWasm } from "./lib/wasm.ts";

run("cargo", ["fmt", "--all", "--check"]);
run("cargo", ["clippy", "--locked", "--all-targets", "--", "-D", "warnings"]);
run("cargo", ["clippy", "--locked", "--target", WASM_TARGET, "--lib", "--test", "web", "--", "-D", "warnings"]);
run("cargo", ["clippy", "--locked", "--target", WASM_TARGET, "--package=regatta-objects", "--", "-D", "warnings"]);
run("biome", ["ci", "--error-on-warnings"]);

const recipes = join(root, "suites/triton");
const linters = setUpPython("python-lint", join(recipes, "lint-requirements.txt"));
for (const folder of [recipes, join(root, "examples/in-triton")]) {
  run(join(linters, "ruff"), ["format", "--check", "--no-cache", folder]);
  run(join(linters, "ruff"), ["check", "--no-cache", folder]);
  run(join(linters, "mypy"), ["--config-file", join(folder, "pyproject.toml"), "--cache-dir", "target/mypy", folder]);
}

// The page's types are generated from the crate.
await buildWasm();
run("tsc", ["--project", "."]);
run("tsc", ["--project", "www/src/offline"]);
