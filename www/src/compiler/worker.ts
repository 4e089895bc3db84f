import { createEngine } from "./engine.ts";
import type { Request } from "./protocol.ts";

const handle = createEngine((reply) => {
  const { answer } = reply as { answer?: { answers?: unknown[] } };
  const transfer = (answer?.answers ?? [answer]).filter((each) => each instanceof ImageBitmap);
  self.postMessage(reply, { transfer });
});

self.addEventListener("message", (event: MessageEvent<Request>) => handle(event.data));
self.postMessage("ready");
