import { Halves } from "./download.ts";
import type { Answer, Arguments, Call, Method, Reply, Request } from "./protocol.ts";
import type { Outcome } from "./types.ts";

/** No request of a sane size takes this long. */
const RUNAWAY_MS = 30_000;
/** A worker that has not greeted by then is given up, and the page's own thread compiles. */
const WORKER_START_MS = 15_000;

/** The compiler itself failed or was stopped, as opposed to finding a fault in the input. */
export class Interruption extends Error {}

interface Pending {
  call: Call;
  resolve(answer: unknown): void;
  reject(error: Error): void;
  onProgress?(progress: string): void;
}

interface Connection {
  send(request: Request): void;
  close(): void;
}

/**
 * The way to the compiler: one download and one worker for any number of owners.
 * A worker that traps or runs away is replaced, and each owner's last good compilation is restored when next needed.
 */
export class CompilerClient {
  #createWorker: () => Worker;
  #halves = new Halves();
  /** The first half of the module has not been enough. */
  #needsWhole = false;
  #connection?: Promise<Connection>;
  /** The connection once it is open. Through this a request leaves at once, while the caller's own work goes on. */
  #opened?: Connection;
  /** In the order sent, so the first is the one being worked on. */
  #pending = new Map<number, Pending>();
  #lastGood = new Map<number, Call>();
  #toRestore = new Set<number>();
  #holders = new FinalizationRegistry<number>((owner) => {
    this.release(owner);
    this.#toRestore.delete(owner);
    this.#lastGood.delete(owner);
  });
  #watchdog?: ReturnType<typeof setTimeout>;
  #nextId = 0;

  constructor(createWorker: () => Worker) {
    this.#createWorker = createWorker;
  }

  /** Starts the download and the worker ahead of the first request. */
  warmUp(): void {
    this.#connect();
  }

  /** All that is kept for the owner is dropped when its holder is collected. */
  newOwner(holder: object): number {
    const owner = this.#nextId++;
    this.#holders.register(holder, owner);
    return owner;
  }

  ask<M extends Method>(
    owner: number,
    method: M,
    args: Arguments<M>,
    onProgress?: (progress: string) => void,
  ): Promise<Answer<M>> {
    return new Promise((resolve, reject) =>
      this.#send({ call: { id: this.#nextId++, owner, method, args }, resolve, reject, onProgress }),
    );
  }

  /** Frees an owner's compilation. It is made again if the owner comes back. */
  release(owner: number): void {
    this.#toRestore.add(owner);
    this.#opened?.send({ release: owner });
  }

  /** Stops all that an owner is waiting for. */
  cancel(owner: number): void {
    this.#restart("Cancelled.", ({ call }) => call.owner === owner);
  }

  #send(pending: Pending): void {
    const { owner, id } = pending.call;
    const lastGood = this.#toRestore.delete(owner) && this.#lastGood.get(owner);
    if (lastGood) this.#send({ call: { ...lastGood, id: this.#nextId++ }, resolve: ignore, reject: ignore });
    this.#pending.set(id, pending);
    this.#connect();
    this.#opened?.send(pending.call);
    if (this.#opened && this.#pending.size === 1) this.#watch();
  }

  #receive(reply: Reply): void {
    const pending = this.#pending.get(reply.id);
    if (!pending) return;
    if ("progress" in reply) {
      // A request that says how far it is has not run away, and can be cancelled.
      this.#watch();
      pending.onProgress?.(reply.progress);
      return;
    }
    if ("error" in reply && reply.trapped) {
      this.#crashed(`The compiler crashed (${reply.error}) and was restarted. Please report this input.`);
      return;
    }
    this.#pending.delete(reply.id);
    this.#watch();
    if ("error" in reply) {
      pending.reject(new Error(reply.error));
      return;
    }
    const { call } = pending;
    if (call.method === "compile" && (reply.answer as Outcome).report) this.#lastGood.set(call.owner, call);
    pending.resolve(reply.answer);
    if (call.method === "compile" && !this.#needsWhole) this.#halves.fetchSecond().catch(ignore);
  }

  /** In the first half, a trap most likely means that the second is needed. A real crash comes again in the whole. */
  #crashed(message: string): void {
    if (this.#needsWhole) {
      this.#restartWithoutFirst(message);
      return;
    }
    this.#needsWhole = true;
    this.#restart(message, () => false);
  }

  #watch(): void {
    clearTimeout(this.#watchdog);
    if (this.#pending.size === 0) return;
    const message = `The compiler ran for ${RUNAWAY_MS / 1000} seconds and was restarted.`;
    this.#watchdog = setTimeout(() => this.#restartWithoutFirst(message), RUNAWAY_MS);
  }

  #restartWithoutFirst(message: string): void {
    const [first] = this.#pending.values();
    this.#restart(message, (pending) => pending === first);
  }

  /** Replaces the worker, rejects the requests that `isLost` picks and sends the others again. */
  #restart(message: string, isLost: (pending: Pending) => boolean): void {
    clearTimeout(this.#watchdog);
    this.#connection?.then((connection) => connection.close(), ignore);
    this.#connection = this.#opened = undefined;
    this.#toRestore = new Set(this.#lastGood.keys());
    const waiting = [...this.#pending.values()];
    this.#pending.clear();
    for (const pending of waiting) {
      const isRestoration = pending.resolve === ignore;
      if (isRestoration) {
        // A restoration that is itself stopped must not be tried for ever.
        if (isLost(pending)) this.#lastGood.delete(pending.call.owner);
      } else if (isLost(pending)) pending.reject(new Interruption(message));
      else this.#send(pending);
    }
  }

  #connect(): void {
    if (this.#connection) return;
    const connection = this.#open();
    this.#connection = connection;
    const sendWaiting = (opened: Connection) => {
      if (connection !== this.#connection) return;
      this.#opened = opened;
      for (const { call } of this.#pending.values()) opened.send(call);
      this.#watch();
    };
    connection.then(sendWaiting, (error: Error) => {
      if (connection !== this.#connection) return;
      this.#restart(`The compiler could not be loaded: ${error.message}`, () => true);
    });
  }

  async #open(): Promise<Connection> {
    const module = () => (this.#needsWhole ? this.#halves.whole() : this.#halves.first());
    const opening = this.#openWorker().catch(() => this.#openOnMainThread());
    // The download starts at once. What is wanted is known only when the thread is.
    const [connection, start] = await Promise.all([opening, opening.then(module), module()]).catch((error: Error) => {
      opening.then((unused) => unused.close(), ignore);
      throw error;
    });
    connection.send({ start });
    return connection;
  }

  /** A worker that a content security policy forbids gives an error event in place of its greeting. */
  #openWorker(): Promise<Connection> {
    return new Promise((resolve, reject) => {
      const worker = this.#createWorker();
      const close = () => {
        worker.onmessage = worker.onerror = null;
        worker.terminate();
      };
      const giveUp = () => {
        clearTimeout(patience);
        close();
        reject(new Error("the worker did not start"));
      };
      const patience = setTimeout(giveUp, WORKER_START_MS);
      worker.onerror = giveUp;
      worker.onmessage = () => {
        clearTimeout(patience);
        worker.onmessage = (event: MessageEvent<Reply>) => this.#receive(event.data);
        worker.onerror = () => this.#crashed("The compiler's worker died and was restarted.");
        resolve({ send: (request) => worker.postMessage(request), close });
      };
    });
  }

  async #openOnMainThread(): Promise<Connection> {
    // This thread keeps the module that it starts with.
    this.#needsWhole = true;
    const { createEngine } = await import("./engine.ts");
    return { send: createEngine((reply) => this.#receive(reply)), close: ignore };
  }
}

function ignore(): void {}
