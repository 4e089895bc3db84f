import { CompilerClient } from "../compiler/client.ts";

export const client = new CompilerClient(
  () => new Worker(new URL("../compiler/worker.ts", import.meta.url), { type: "module" }),
);
