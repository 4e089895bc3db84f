import init, { __wbg_reset_state as reinstantiate } from "../generated/regatta.js";
import { isTrap } from "./trap.ts";

/** `{ href }` is a URL, spelt so that these types need neither the DOM's nor Node's. */
type Source = string | { href: string } | Uint8Array | ArrayBuffer;

let loaded: Promise<unknown> | undefined;

/**
 * Loads the compiler, which `compile` and `run` otherwise do on first use.
 * @param wasm The address or the bytes of `regatta/regatta.wasm`, for a bundler that leaves that file behind.
 */
export async function load(wasm?: Source): Promise<void> {
  loaded ??= init({ module_or_path: read(wasm ?? new URL("../generated/regatta_bg.wasm", import.meta.url)) });
  try {
    await loaded;
  } catch (cause) {
    loaded = undefined;
    throw new Error(`Regatta's WebAssembly did not load (${cause}); give its address or its bytes to load()`, {
      cause,
    });
  }
}

/** Node cannot fetch a file. Asking for its module at run time keeps it out of bundles for the browser. */
function read(wasm: Source) {
  if (typeof wasm === "string" || !("href" in wasm)) return wasm;
  const { href } = wasm;
  return href.startsWith("file:") ? process.getBuiltinModule("node:fs/promises").readFile(new URL(href)) : href;
}

/** After a trap, the next call gets a new instance. */
export function guarded<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    if (isTrap(error)) reinstantiate();
    throw error;
  }
}
