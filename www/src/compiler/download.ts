/** A download is given up after so long without a byte. A slow one that moves goes on. */
const STALL_MS = 20_000;

/** Rejects with a message that says which of the usual things went wrong. */
export async function downloadModule(wasmUrl: string): Promise<WebAssembly.Module> {
  const stall = new AbortController();
  let watchdog: ReturnType<typeof setTimeout> | undefined;
  const watch = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => stall.abort(), STALL_MS);
  };
  watch();
  try {
    const response = await fetch(wasmUrl, { signal: stall.signal }).catch(async () => {
      throw new Error(await whyRefused(wasmUrl, stall.signal));
    });
    if (!response.ok) throw new Error(`the server answered ${response.status}.`);
    // The response itself goes to the browser's compiler, which caches its code by the address.
    const progress = new WritableStream({ write: watch, close: () => clearTimeout(watchdog) });
    response
      .clone()
      .body?.pipeTo(progress)
      .catch(() => {});
    return await WebAssembly.compileStreaming(response);
  } catch (error) {
    throw stall.signal.aborted ? new Error(`nothing came for ${STALL_MS / 1000} seconds.`) : error;
  } finally {
    clearTimeout(watchdog);
  }
}

/** A script is told the same for a dead host as for one without CORS. Only the second answers a request that asks to read nothing. */
async function whyRefused(wasmUrl: string, signal: AbortSignal): Promise<string> {
  const answer = await fetch(wasmUrl, { method: "HEAD", mode: "no-cors", signal }).catch(() => undefined);
  if (answer?.type === "opaque") return "the server answered without the header Access-Control-Allow-Origin.";
  return "the server is out of reach.";
}
