/** Installs the pinned tools that a script needs, and skips those that are there. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fail, output, run, say, toolCache } from "./shell.ts";

interface Tool {
  crate: string;
  version: string;
  /** The maker's archive of binaries for a Rust target triple. */
  archive?: (version: string, triple: string) => string;
}

const TOOLS = {
  // Must be the version of the wasm-bindgen crate in Cargo.lock.
  "wasm-bindgen": {
    crate: "wasm-bindgen-cli",
    version: "0.2.131",
    archive: (version, triple) =>
      `https://github.com/wasm-bindgen/wasm-bindgen/releases/download/${version}/wasm-bindgen-${version}-${triple}.tar.gz`,
  },
  "wasm-pack": {
    crate: "wasm-pack",
    version: "0.15.0",
    archive: (version, triple) =>
      `https://github.com/wasm-bindgen/wasm-pack/releases/download/v${version}/wasm-pack-v${version}-${triple}.tar.gz`,
  },
  geckodriver: { crate: "geckodriver", version: "0.37.1" },
} satisfies Record<string, Tool>;

const TRIPLES: Record<string, string> = {
  "linux x64": "x86_64-unknown-linux-musl",
  "linux arm64": "aarch64-unknown-linux-musl",
  "darwin x64": "x86_64-apple-darwin",
  "darwin arm64": "aarch64-apple-darwin",
};

export const WASM_TARGET = "wasm32-unknown-unknown";

export function setUpRust(): void {
  if (!output("rustup", ["--version"])) {
    if (!output("cargo", ["--version"])) fail("Rust is not installed; get it from https://rustup.rs");
    return;
  }
  if (!output("rustup", ["show", "active-toolchain"])) {
    say("installing the toolchain of rust-toolchain.toml");
    run("rustup", ["toolchain", "install"]);
  }
  if (!output("rustup", ["target", "list", "--installed"])?.includes(WASM_TARGET)) {
    say(`installing Rust's ${WASM_TARGET} target`);
    run("rustup", ["target", "add", WASM_TARGET]);
  }
}

export async function setUpTool(name: keyof typeof TOOLS): Promise<void> {
  const { crate, version, archive }: Tool = TOOLS[name];
  const isInstalled = () => output(name, ["--version"])?.split(/\s+/).includes(version);
  if (isInstalled()) return;
  const triple = TRIPLES[`${process.platform} ${process.arch}`];
  if (archive && triple && !process.env.REGATTA_TOOLS_FROM_SOURCE) {
    say(`downloading ${name} ${version} into ${toolCache}`);
    await unpack(archive(version, triple)).catch((error: Error) => say(`no prebuilt ${name}: ${error.message}`));
    if (isInstalled()) return;
  }
  say(`building ${name} ${version} into ${toolCache}; this takes a few minutes, once`);
  run("cargo", ["install", "--debug", "--locked", "--force", "--root", toolCache, crate, "--version", version]);
}

async function unpack(url: string): Promise<void> {
  const response = await fetch(url, { signal: AbortSignal.timeout(60_000) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const bin = join(toolCache, "bin");
  const archive = join(toolCache, "download.tar.gz");
  mkdirSync(bin, { recursive: true });
  writeFileSync(archive, Buffer.from(await response.arrayBuffer()));
  output("tar", ["-xzf", archive, "-C", bin, "--strip-components=1"]);
  rmSync(archive);
}
