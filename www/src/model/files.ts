/** From a file to the text that stands for it. A binary becomes the assembly of one of its code objects. */
import { HEAD_BYTES } from "../../api/options.ts";
import type { Disassembly } from "../compiler/binaries.ts";
import { MAX_BYTES } from "./link.ts";
import type { Playground } from "./playground.ts";

/** A library is mostly code that is never disassembled, so it may be larger than a text. */
const MAX_BINARY_BYTES = 512 << 20;

export type FileContent = Pick<Disassembly, "source"> & Partial<Disassembly>;

/**
 * Rejects with a message for the user.
 * @param wanted The index of a code object, or the name of a function that it is to hold. Otherwise the first with any is taken.
 */
export async function readFile(playground: Playground, file: File, wanted?: number | string): Promise<FileContent> {
  const head = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  // A text need not wait for the compiler.
  const isBinary = head.includes(0) && (await playground.ask("isBinary", head));
  const most = isBinary ? MAX_BINARY_BYTES : MAX_BYTES;
  if (file.size > most) throw new Error(`${file.name} is larger than ${most >> 20} MiB.`);
  if (!isBinary) return { source: await file.text() };
  const { target } = playground.document.options;
  const content = await playground.ask("disassemble", file, wanted, target).catch((error: Error) => {
    throw new Error(`${file.name}: ${error.message}`);
  });
  if (content.source.length > MAX_BYTES) {
    throw new Error(
      `The assembly of ${file.name} is larger than ${MAX_BYTES >> 20} MiB. The command \`regatta inspect\` can read it.`,
    );
  }
  return content;
}

/** Makes a file the other side of the comparison. Of a library that is the code object with the function on show. */
export async function openAsRival(playground: Playground, file: File): Promise<void> {
  await playground.settled();
  const { source, objects = [], index = 0 } = await readFile(playground, file, playground.function?.name);
  const name = objects.length > 1 ? `${file.name}, ${objects[index]?.origin}` : file.name;
  playground.edit({ rival: undefined, rivalText: { source, name, isBaseline: false } });
}

export const hasFiles = (event: DragEvent): boolean => !!event.dataTransfer?.types.includes("Files");
