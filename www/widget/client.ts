import { ClangClient, workerAddress } from "../src/clang/client.ts";
import { CompilerClient } from "../src/compiler/client.ts";
import workerPath from "../src/compiler/worker.ts?worker&url";

const address = workerAddress(new URL(workerPath, import.meta.url));

/** Shared by every widget on the page. */
export const client = new CompilerClient(() => new Worker(address, { type: "module" }));

/** In a variable, since it is no asset for the bundler. This script ends up in `assets/`. */
const CLANG_FOLDER = "../clang/";
export const clang = new ClangClient(new URL(CLANG_FOLDER, import.meta.url));
