/** clang's own worker. It is built apart from the page, and lies beside clang's pieces. */
import { runLLVM } from "@yowasp/clang";
import { Clang } from "../../api/clang/driver.ts";
import { forgetPieces, loadPieces } from "./pieces.ts";
import type { Manifest, Reply, Request } from "./protocol.ts";

/** Set by the build. */
declare const MANIFEST: Manifest;
declare const HEADERS: Record<string, string>;

const reply = (message: Reply) => self.postMessage(message);

async function start(): Promise<Clang> {
  const files = await loadPieces(MANIFEST, (arrived) => reply({ arrived }));
  // The build has the package ask here for its files.
  const openClangFile = async (name: string) => {
    const stream = files.get(name)?.stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream, { headers: { "Content-Type": "application/wasm" } });
  };
  Object.assign(self, { openClangFile });
  try {
    await runLLVM(undefined, {}, { fetchProgress() {} });
  } catch (error) {
    await forgetPieces();
    throw error;
  }
  return new Clang(runLLVM, HEADERS);
}

start().then(
  (clang) => {
    self.addEventListener("message", async ({ data }: MessageEvent<Request>) => {
      reply(
        await clang
          .lower(data, (step) => reply({ step }))
          .then(
            (lowered) => ({ lowered }),
            (error) => ({ failure: String(error) }),
          ),
      );
    });
    reply({ ready: true });
  },
  (error: Error) => reply({ failure: error.message }),
);
