import firstUrl from "../../generated/regatta_first.wasm?url";
import secondUrl from "../../generated/regatta_second.bin?url";

/** A download is given up after so long without a byte. A slow one that moves goes on. */
const STALL_MS = 20_000;

/**
 * The compiler's module comes in two halves, which `build/halves.ts` describes. The first runs alone until it traps.
 * A download that has failed is tried again when it is next asked for.
 */
export class Halves {
  #first?: Promise<{ module: WebAssembly.Module; bytes: Blob }>;
  #second?: Promise<Blob>;
  #whole?: Promise<WebAssembly.Module>;

  async first(): Promise<WebAssembly.Module> {
    return (await this.#fetchFirst()).module;
  }

  /** So that it is here when it is needed, also if the network is gone by then. */
  fetchSecond(): Promise<Blob> {
    this.#second ??= download(secondUrl, (response) => response.blob()).catch((error) => {
      this.#second = undefined;
      throw error;
    });
    return this.#second;
  }

  whole(): Promise<WebAssembly.Module> {
    this.#whole ??= this.#join().catch((error) => {
      this.#whole = this.#second = undefined;
      throw error;
    });
    return this.#whole;
  }

  #fetchFirst() {
    const compile = async (response: Response) => {
      // The response itself goes to the browser's compiler, which caches its code by the address.
      const [bytes, module] = await Promise.all([response.clone().blob(), WebAssembly.compileStreaming(response)]);
      return { module, bytes };
    };
    this.#first ??= download(firstUrl, compile).catch((error) => {
      this.#first = undefined;
      throw error;
    });
    return this.#first;
  }

  async #join(): Promise<WebAssembly.Module> {
    const [{ bytes }, packed] = await Promise.all([this.#fetchFirst(), this.fetchSecond()]);
    const unpacked = new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
    const [whole, second] = [new Uint8Array(await bytes.arrayBuffer()), new Uint8Array(await unpacked.arrayBuffer())];
    for (let at = 0; at < whole.length; at++) whole[at] ||= second[at] ?? 0;
    return WebAssembly.compile(whole);
  }
}

export const downloadModule = (url: string): Promise<WebAssembly.Module> =>
  download(url, (response) => WebAssembly.compileStreaming(response));

/** Rejects with a message that says which of the usual things went wrong. */
async function download<T>(url: string, read: (response: Response) => Promise<T>): Promise<T> {
  const stall = new AbortController();
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  const watch = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stall.abort(), STALL_MS);
  };
  watch();
  try {
    const response = await fetch(url, { signal: stall.signal }).catch(async () => {
      throw new Error(await whyRefused(url, stall.signal));
    });
    if (!response.ok) throw new Error(`the server answered ${response.status}.`);
    const progress = new WritableStream({ write: watch, close: () => clearTimeout(watchdog) });
    response
      .clone()
      .body?.pipeTo(progress)
      .catch(() => {});
    return await read(response);
  } catch (error) {
    throw stall.signal.aborted ? new Error(`nothing came for ${STALL_MS / 1000} seconds.`) : error;
  } finally {
    clearTimeout(watchdog);
  }
}

/** A script is told the same for a dead host as for one without CORS. Only the second answers a request that asks to read nothing. */
async function whyRefused(url: string, signal: AbortSignal): Promise<string> {
  const answer = await fetch(url, { method: "HEAD", mode: "no-cors", signal }).catch(() => undefined);
  if (answer?.type === "opaque") return "the server answered without the header Access-Control-Allow-Origin.";
  return "the server is out of reach.";
}
