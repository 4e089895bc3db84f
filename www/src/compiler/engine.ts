/** Answers requests in order. It runs in the worker, or on the main thread where workers are forbidden. */

import { isTrap } from "../../api/trap.ts";
import init from "../../generated/regatta.js";
import { answer, Desk } from "./desk.ts";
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
      const { id, owner } = request;
      try {
        await started;
        const desk = desks.get(owner) ?? new Desk();
        desks.set(owner, desk);
        desk.tell = (progress) => reply({ id, progress });
        reply({ id, answer: await answer(desk, request) });
      } catch (error) {
        reply({ id, error: error instanceof Error ? error.message : String(error), trapped: isTrap(error) });
      }
    }
  }

  return (request) => {
    queue = queue.then(() => handle(request)).catch(reportError);
  };
}
