/** Puts clang into the site: its files in compressed pieces, and the worker that runs it. */
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Plugin, type Rolldown } from "vite";
import { cached, clangFolder, digest } from "../../www/build/clang-cache.ts";
import { readHeaders } from "../../www/build/headers.ts";
import type { Manifest, Piece, Whereabouts } from "../../www/src/clang/protocol.ts";
import { root, say } from "./shell.ts";

/** Netlify says that its CDN does not serve files of more than 10 MB well. */
const PIECE_BYTES = 8_000_000;

const MODULES = ["llvm.core.wasm", "llvm.core2.wasm", "llvm.core3.wasm", "llvm.core4.wasm"];
const RESOURCES = "llvm-resources.tar";
/** Of the resources: the C and C++ standard headers, without those for CPUs' intrinsics and for C++03. */
const WANTED =
  /^include\/(?:(?:c\+\+\/(?!v1\/__cxx03\/)|wasm32-wasip1\/).*|(?:std|__std|__float|float|limits|inttypes|iso646|opencl-c-base)[^/]*)$/;

/** A build of clang's part of the site, not yet written. */
export interface ClangFiles {
  whereabouts: Whereabouts;
  write(folder: string): void;
}

export async function prepareClang(): Promise<ClangFiles> {
  const store = await cached("pieces", [PIECE_BYTES, WANTED.source], cutIntoPieces);
  const manifest: Manifest = JSON.parse(readFileSync(join(store, "manifest.json"), "utf8"));
  const pieces = Object.values(manifest.files).flat();
  const script = await bundleWorker(manifest);
  const worker = `worker-${digest(script)}.js`;
  return {
    whereabouts: {
      worker,
      pieces: pieces.map(({ name }) => name),
      bytes: pieces.reduce((sum, { bytes }) => sum + bytes, 0),
    },
    write(folder) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, worker), script);
      for (const { name } of pieces) copyFileSync(join(store, name), join(folder, name));
      copyFileSync(join(root, "www/src/clang/NOTICE.txt"), join(folder, "NOTICE.txt"));
    },
  };
}

/** The site cannot say that a file is compressed, so the worker unpacks these itself. */
function cutIntoPieces(folder: string): void {
  say("compressing clang, once for each version of it");
  const manifest: Manifest = { files: {} };
  for (const file of [...MODULES, RESOURCES]) {
    const whole = readFileSync(join(clangFolder, "gen", file));
    const packed = gzipSync(file === RESOURCES ? wantedEntries(whole) : whole);
    const pieces: Piece[] = [];
    for (let start = 0; start < packed.length; start += PIECE_BYTES) {
      const bytes = packed.subarray(start, start + PIECE_BYTES);
      const name = `${digest(bytes)}.bin`;
      writeFileSync(join(folder, name), bytes);
      pieces.push({ name, bytes: bytes.length });
    }
    manifest.files[file] = pieces;
  }
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
}

/** A tar file is a run of entries, each a block with its name, size and kind, and then its content in whole blocks. */
function wantedEntries(tar: Buffer): Buffer {
  const BLOCK = 512;
  const kept: Buffer[] = [];
  for (let start = 0; tar[start]; ) {
    const field = (from: number, to: number) => tar.toString("latin1", start + from, start + to).split("\0")[0] ?? "";
    const end = start + BLOCK + Math.ceil(Number.parseInt(field(124, 136), 8) / BLOCK) * BLOCK;
    const isFolder = field(156, 157) === "5";
    if (isFolder || WANTED.test(field(0, 100))) kept.push(tar.subarray(start, end));
    start = end;
  }
  return Buffer.concat([...kept, Buffer.alloc(2 * BLOCK)]);
}

/** The package fetches its files from beside its script, where the bundler would copy them whole. */
const filesFromWorker: Plugin = {
  name: "regatta-clang-files",
  enforce: "pre",
  transform(code, id) {
    if (!id.endsWith("clang/gen/bundle.js")) return;
    const request = /\bfetch\d*\(new URL\("\.\/([\w.-]+)", import\.meta\.url\)\)/g;
    if (code.match(request)?.length !== MODULES.length + 1) this.error("@yowasp/clang asks for its files in a new way");
    return code.replace(request, 'self.openClangFile("$1")').replaceAll('await import("node:fs/promises")', "{}");
  },
};

async function bundleWorker(manifest: Manifest): Promise<string> {
  const result = await build({
    configFile: false,
    logLevel: "warn",
    plugins: [filesFromWorker],
    define: { MANIFEST: JSON.stringify(manifest), HEADERS: JSON.stringify(readHeaders()) },
    build: {
      write: false,
      target: "es2022",
      modulePreload: false,
      rolldownOptions: {
        checks: { bundlerTimings: false },
        input: join(root, "www/src/clang/worker.ts"),
      },
    },
  });
  return (result as Rolldown.RolldownOutput).output[0].code;
}
