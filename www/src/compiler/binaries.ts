/** Reading and writing code objects. This is a WebAssembly module of its own, which is fetched when first needed. */
import init, { assemble, Binary } from "../../generated/regatta_objects.js";
import wasmUrl from "../../generated/regatta_objects_bg.wasm?url";
import { downloadModule } from "./download.ts";

export interface CodeObject {
  /** Where it lies in its file. */
  origin: string;
  /** Symbols. */
  functions: string[];
}

export interface Disassembly {
  source: string;
  /** All that the file holds, and which of them this is. */
  objects: CodeObject[];
  index: number;
}

let started: Promise<unknown> | undefined;

async function withModule<T>(use: () => T): Promise<T> {
  started ??= downloadModule(wasmUrl).then((module) => init({ module_or_path: module }));
  await started.catch((error: Error) => {
    started = undefined;
    throw new Error(`the module for code objects could not be loaded: ${error.message}`);
  });
  try {
    return use();
  } catch (error) {
    const { message, remedy, line } = error as Error & { remedy?: string; line?: number };
    throw remedy ? new Error(`${line ? `line ${line}: ` : ""}${message}; ${remedy}`) : error;
  }
}

export async function disassemble(file: Blob, wanted?: number | string, target?: string): Promise<Disassembly> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return withModule(() => {
    const binary = new Binary(bytes, target);
    try {
      const objects: CodeObject[] = binary.objects();
      const isWanted = ({ functions }: CodeObject, at: number) =>
        typeof wanted === "string" ? functions.includes(wanted) : at === wanted;
      const chosen = objects.find(isWanted) ?? objects.find(({ functions }) => functions.length > 0);
      const index = chosen ? objects.indexOf(chosen) : 0;
      return { source: binary.disassemble(index, typeof wanted === "string" ? wanted : undefined), objects, index };
    } finally {
      binary.free();
    }
  });
}

export const codeObjectOf = (assembly: string): Promise<Blob> =>
  withModule(() => new Blob([assemble(assembly, true) as Uint8Array<ArrayBuffer>]));
