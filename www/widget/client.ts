import { CompilerClient } from "../src/compiler/client.ts";
import workerPath from "../src/compiler/worker.ts?worker&url";

/** A worker's script must be of the page's origin, but may import from any other. */
function workerAddress(): string {
  const address = new URL(workerPath, import.meta.url);
  if (address.origin === self.origin) return address.href;
  return URL.createObjectURL(new Blob([`import ${JSON.stringify(address)};`], { type: "text/javascript" }));
}

const address = workerAddress();

/** Shared by every widget on the page. */
export const client = new CompilerClient(() => new Worker(address, { type: "module" }));
