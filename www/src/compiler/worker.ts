import { createEngine } from "./engine.ts";
import type { Request } from "./protocol.ts";

const handle = createEngine((reply) => {
  const transfer = "answer" in reply && reply.answer instanceof ImageBitmap ? [reply.answer] : [];
  self.postMessage(reply, { transfer });
});

self.addEventListener("message", (event: MessageEvent<Request>) => handle(event.data));
self.postMessage("ready");
