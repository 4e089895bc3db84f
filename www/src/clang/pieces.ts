/** In clang's worker: gets its files from the cache, or else from the server. */
import { CACHE, type Manifest, type Piece } from "./protocol.ts";

const folder = import.meta.url.replace(/[^/]*$/, "");

/** A private window or a frame may have no cache. Then clang is downloaded on each visit. */
const openCache = async () => (await caches.open(CACHE)) as Cache | undefined;

/** Resolves to the compressed files. `arrived` is told how many of their bytes are here. */
export async function loadPieces({ files }: Manifest, arrived: (bytes: number) => void): Promise<Map<string, Blob>> {
  const cache = await openCache().catch(() => undefined);
  const addressOf = ({ name }: Piece) => folder + name;
  let total = 0;
  const count = (bytes: number) => {
    total += bytes;
    arrived(total);
  };
  const load = async (piece: Piece) => {
    const kept = await (await cache?.match(addressOf(piece)))?.blob();
    if (kept?.size === piece.bytes) {
      count(kept.size);
      return kept;
    }
    const blob = await download(addressOf(piece), count);
    if (blob.size !== piece.bytes) throw new Error("the server sent something else in its place");
    await cache?.put(addressOf(piece), new Response(blob)).catch(() => {});
    return blob;
  };
  const entries = Object.entries(files).map(
    async ([name, pieces]) => [name, new Blob(await Promise.all(pieces.map(load)))] as const,
  );
  const blobs = new Map(await Promise.all(entries));
  if (cache) keepOnly(cache, [import.meta.url, ...Object.values(files).flat().map(addressOf)]).catch(() => {});
  return blobs;
}

/** For pieces that turn out to be damaged. */
export const forgetPieces = (): Promise<unknown> =>
  Promise.resolve()
    .then(() => caches.delete(CACHE))
    .catch(() => {});

async function download(address: string, count: (bytes: number) => void): Promise<Blob> {
  const response = await fetch(address).catch(() => {
    throw new Error("the server is out of reach");
  });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      count(chunk.length);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counter)).blob().catch(() => {
    throw new Error("the connection broke off");
  });
}

/** Adds this worker's own script, and drops what an earlier deploy left in the same folder. */
async function keepOnly(cache: Cache, wanted: string[]): Promise<void> {
  if (!(await cache.match(import.meta.url))) await cache.add(import.meta.url);
  for (const request of await cache.keys()) {
    if (request.url.startsWith(folder) && !wanted.includes(request.url)) await cache.delete(request);
  }
}
