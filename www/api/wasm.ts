import init, { __wbg_reset_state as reinstantiate } from "../generated/regatta.js";
import { isTrap } from "./trap.ts";

/** `{ href }` is a URL, spelt so that these types need neither the DOM's nor Node's. */
export type WasmSource = string | { href: string } | Uint8Array | ArrayBuffer;

interface Glue {
  init(options: { module_or_path: string | Uint8Array | ArrayBuffer | Promise<Uint8Array> }): Promise<unknown>;
  reinstantiate(): void;
  address(): WasmSource;
  /** The package's function that takes another address. */
  loader: string;
}

/** One of the package's WebAssembly modules. */
export class Instance {
  #glue: Glue;
  #loaded?: Promise<unknown>;

  constructor(glue: Glue) {
    this.#glue = glue;
  }

  load = async (wasm?: WasmSource): Promise<void> => {
    const { init, address, loader } = this.#glue;
    this.#loaded ??= init({ module_or_path: read(wasm ?? address()) });
    try {
      await this.#loaded;
    } catch (cause) {
      this.#loaded = undefined;
      throw new Error(`Regatta's WebAssembly did not load (${cause}); give its address or its bytes to ${loader}()`, {
        cause,
      });
    }
  };

  /** After a trap, the next call gets a new instance. */
  guarded = <T>(call: () => T): T => {
    try {
      return call();
    } catch (error) {
      if (isTrap(error)) this.#glue.reinstantiate();
      throw error;
    }
  };
}

/** Node cannot fetch a file. Asking for its module at run time keeps it out of bundles for the browser. */
function read(wasm: WasmSource) {
  if (typeof wasm === "string" || !("href" in wasm)) return wasm;
  const { href } = wasm;
  return href.startsWith("file:") ? process.getBuiltinModule("node:fs/promises").readFile(new URL(href)) : href;
}

const compiler = new Instance({
  init,
  reinstantiate,
  address: () => new URL("../generated/regatta_bg.wasm", import.meta.url),
  loader: "load",
});

/**
 * Loads the compiler, which the package's functions otherwise do on first use.
 * @param wasm The address or the bytes of `regatta/regatta.wasm`, for a bundler that leaves that file behind.
 */
export const load = (wasm?: WasmSource): Promise<void> => compiler.load(wasm);

export const { guarded } = compiler;
