/** Answers requests in order. It runs in the worker, or on the main thread where workers are forbidden. */
import init from "../../generated/regatta.js";
import { Desk } from "./desk.ts";
import type { Reply, Request } from "./protocol.ts";

export function createEngine(reply: (reply: Reply) => void): (request: Request) => void {
  const desks = new Map<number, Desk>();
  let started: Promise<unknown> = Promise.resolve();
  let queue = Promise.resolve();

  async function handle(request: Request): Promise<void> {
    if ("start" in request) {
      started = init({ module_or_path: request.start });
    } else if ("release" in request) {
      desks.get(request.release)?.free();
      desks.delete(request.release);
    } else {
      const { id, owner, method, args } = request;
      try {
        await started;
        const desk = desks.get(owner) ?? new Desk();
        desks.set(owner, desk);
        reply({ id, answer: await Reflect.apply(desk[method], desk, args) });
      } catch (error) {
        // A RangeError is how a stack overflow, or a want of memory, leaves WebAssembly.
        const trapped = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
        reply({ id, error: error instanceof Error ? error.message : String(error), trapped });
      }
    }
  }

  return (request) => {
    queue = queue.then(() => handle(request)).catch(reportError);
  };
}
