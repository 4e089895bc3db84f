/** Reading and writing code objects. This is a WebAssembly module of its own, which is loaded when first needed. */
import { chooseKernel, type Part, type Problem } from "../generated/regatta.js";
import init, * as objects from "../generated/regatta_objects.js";
import { guarded, Instance } from "./wasm.ts";

const instance = new Instance({
  init,
  reinstantiate: objects.__wbg_reset_state,
  address: () => new URL("../generated/regatta_objects_bg.wasm", import.meta.url),
  loader: "loadObjects",
});

export const load = instance.load;

/** Gives the module's errors the form of the compiler's. */
async function withModule<T>(use: () => T): Promise<T> {
  await load();
  try {
    return instance.guarded(use);
  } catch (error) {
    const { message, remedy, line = 1 } = error as Error & { remedy?: string; line?: number };
    if (remedy === undefined) throw error;
    const place = { line, column: 1, endLine: line, endColumn: 1 };
    const diagnostics: Problem[] = [{ severity: "error", message, remedy, setting: undefined, ...place }];
    throw Object.assign(new Error(`${message}; ${remedy}`), { diagnostics });
  }
}

/** The assembly of each code object that has a function, or that has the kernel if one is named. */
export function disassemble(bytes: Uint8Array, kernel?: string, target?: string): Promise<Part[]> {
  return withModule(() => {
    const binary = new objects.Binary(bytes, target);
    try {
      const all = binary.objects();
      const symbols = [...new Set(all.flatMap(({ functions }) => functions))];
      const symbol = kernel && symbols[guarded(() => chooseKernel(kernel, symbols))];
      const isWanted = (functions: string[]) => (symbol ? functions.includes(symbol) : functions.length > 0);
      return all.flatMap(({ origin, functions }, index) =>
        all.length === 1 || isWanted(functions) ? [{ text: binary.disassemble(index, symbol), origin }] : [],
      );
    } finally {
      binary.free();
    }
  });
}

export const assemble = (assembly: string, isLoadable: boolean): Promise<Uint8Array> =>
  withModule(() => objects.assemble(assembly, isLoadable));
