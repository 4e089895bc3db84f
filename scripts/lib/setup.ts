/** Installs the pinned tools that a script needs, and skips those that are there. */
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { download, fail, output, root, run, say, toolCache } from "./shell.ts";

interface Tool {
  crate: string;
  version: string;
  /** The maker's archive of binaries for a Rust target triple. */
  archive?: (version: string, triple: string) => string;
  /** The archive has no folder around its files. */
  isArchiveFlat?: boolean;
  cargoFlags?: string[];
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
  mdbook: {
    crate: "mdbook",
    version: "0.5.2",
    cargoFlags: ["--no-default-features", "--features", "search"],
    archive: (version, triple) =>
      `https://github.com/rust-lang/mdBook/releases/download/v${version}/mdbook-v${version}-${triple}.tar.gz`,
    isArchiveFlat: true,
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
  const { crate, version, archive, isArchiveFlat, cargoFlags = [] }: Tool = TOOLS[name];
  const isInstalled = () => output(name, ["--version"])?.split(/\s+v?/).includes(version);
  if (isInstalled()) return;
  const triple = TRIPLES[`${process.platform} ${process.arch}`];
  if (archive && triple && !process.env.REGATTA_TOOLS_FROM_SOURCE) {
    say(`downloading ${name} ${version} into ${toolCache}`);
    await unpack(archive(version, triple), isArchiveFlat ? 0 : 1).catch((error: Error) =>
      say(`no prebuilt ${name}: ${error.message}`),
    );
    if (isInstalled()) return;
  }
  say(`building ${name} ${version} into ${toolCache}; this takes a few minutes, once`);
  run("cargo", [
    "install",
    "--debug",
    "--locked",
    "--force",
    "--root",
    toolCache,
    `${crate}@${version}`,
    ...cargoFlags,
  ]);
}

async function unpack(url: string, depth: number): Promise<void> {
  const bytes = await download(url);
  const bin = join(toolCache, "bin");
  const archive = join(toolCache, "download.tar.gz");
  mkdirSync(bin, { recursive: true });
  writeFileSync(archive, bytes);
  output("tar", ["-xzf", archive, "-C", bin, `--strip-components=${depth}`]);
  rmSync(archive);
}

/** Sphinx and MkDocs, for the example hosts. They have a Python environment of their own. */
export const pythonTools = join(toolCache, "python/bin");

export function setUpPythonTools(): void {
  setUpPython("python", join(root, "examples/hosts/requirements.txt"));
}

/** Makes a Python environment in the tool cache, unless it is up to date, and gives the folder of its programs. */
export function setUpPython(name: string, requirements: string): string {
  const home = join(toolCache, name);
  const installed = join(home, "requirements.txt");
  if (!existsSync(installed) || !readFileSync(installed).equals(readFileSync(requirements))) {
    say(`installing ${requirements} into ${home}`);
    run("python3", ["-m", "venv", "--clear", home]);
    run(join(home, "bin/pip"), ["install", "--quiet", "--disable-pip-version-check", "--requirement", requirements]);
    copyFileSync(requirements, installed);
  }
  return join(home, "bin");
}
