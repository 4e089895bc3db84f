/** Share links: `#v1.` and a document as JSON, compressed with zlib, whose checksum tells a damaged link. */
import { type PlaygroundDocument, readDocument } from "./document.ts";

const PREFIX = "#v1.";
/** Of an inflated link, and of a file. */
export const MAX_BYTES = 64 << 20;

/** Chromium opens no address of more than 2 MiB. This leaves room for what comes before the fragment. */
export const MAX_LINK_LENGTH = 2_090_000;

export const isLink = (fragment: string): boolean => /^#v\d+\./.test(fragment);

/** A link that names no scope shows the whole graph, so each new link names one. */
const withScope = (document: PlaygroundDocument, otherwise: "auto" | "all"): PlaygroundDocument => ({
  ...document,
  view: { ...document.view, graphScope: document.view?.graphScope ?? otherwise },
});

export async function encodeLink(document: PlaygroundDocument): Promise<string> {
  const json = JSON.stringify(withScope(document, "auto"));
  const compressed = new Response(json).body?.pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(compressed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Rejects with a message for the user. */
export async function decodeLink(fragment: string): Promise<PlaygroundDocument> {
  if (!fragment.startsWith(PREFIX)) throw new Error("This link was made by a newer Regatta. Reload to update.");
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const binary = atob(fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
    return withScope(readDocument(await new Response(inflated).json()), "all");
  } catch {
    throw new Error(
      size > MAX_BYTES
        ? `This link holds more than ${MAX_BYTES >> 20} MiB, so it was not opened.`
        : "This link is damaged, perhaps cut short on its way here. Ask for it again.",
    );
  }
}
