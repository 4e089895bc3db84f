import type { Job, Lowered, Step } from "../../api/clang/driver.ts";
import { CACHE, type Reply, type Whereabouts } from "./protocol.ts";

/** Set by the build. The copy of the page in the npm package has no clang. */
declare const CLANG: Whereabouts | null;

/** A download is given up after so long without a byte. */
const STALL_MS = 20_000;
/** Once all has arrived, a slow machine may need this long to unpack it. */
const UNPACKING_MS = 60_000;
/** Headers take seconds, and have an end. A source takes much less, but may have none. */
const RUNAWAY_MS: Record<Step, number> = { headers: 180_000, source: 30_000 };

interface Pending {
  job: Job;
  owner: object;
  resolve(lowered: Lowered): void;
  reject(error: Error): void;
}

/**
 * The way to clang: one download and one worker for the page, or for all its widgets. Nothing is downloaded before `load`.
 * A worker that is stopped in a job is replaced, from the cache. Fires `change`, and `ready` when it has loaded.
 */
export class ClangClient extends EventTarget {
  /** The size of the download, or 0 if this copy of Regatta has no clang. */
  readonly bytes = CLANG?.bytes ?? 0;
  /** `unknown` lasts until the cache has been looked at. */
  state: "unknown" | "absent" | "loading" | "ready" = "unknown";
  arrived = 0;
  step: Step = "source";
  /** Why it did not load. */
  failure?: string;

  #folder: URL;
  #worker?: Worker;
  /** The first is being worked on, if clang is ready. */
  #queue: Pending[] = [];
  #watchdog?: ReturnType<typeof setTimeout>;

  constructor(folder: URL) {
    super();
    this.#folder = folder;
  }

  /** Loads clang if that needs no download. */
  async loadIfKept(): Promise<void> {
    if (this.state !== "unknown") return;
    const find = async (name: string) => caches.match(new URL(name, this.#folder), { cacheName: CACHE });
    const kept = await Promise.all(CLANG?.pieces.map(find) ?? [undefined]).catch(() => [undefined]);
    if (this.state !== "unknown") return;
    if (kept.every(Boolean)) this.load();
    else this.#become("absent");
  }

  load(): void {
    if (!CLANG || this.#worker) return;
    this.failure = undefined;
    this.arrived = 0;
    this.#become("loading");
    this.#watchDownload();
    const worker = new Worker(workerAddress(new URL(CLANG.worker, this.#folder)), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#received(data);
    worker.onerror = (event) => {
      event.preventDefault();
      if (this.state === "ready") this.#restart(`clang crashed (${event.message}).`);
      else this.#giveUp(event.message ?? "its script could not be downloaded, or may not run here");
    };
    this.#worker = worker;
  }

  cancelLoad(): void {
    if (this.state === "loading") this.#giveUp();
  }

  /** Rejects if clang fails or is stopped. It must have been loaded. */
  lower(owner: object, job: Job): Promise<Lowered> {
    return new Promise((resolve, reject) => {
      if (this.#queue.push({ job, owner, resolve, reject }) === 1) this.#startNext();
    });
  }

  /** Stops the job in hand, if it is this owner's. */
  cancel(owner: object): void {
    if (this.state === "ready" && this.#queue[0]?.owner === owner) this.#restart("Cancelled.");
  }

  #received(reply: Reply): void {
    if ("arrived" in reply) {
      this.arrived = reply.arrived;
      this.#watchDownload();
      this.#become("loading");
    } else if ("ready" in reply) {
      this.#become("ready");
      this.#startNext();
      this.dispatchEvent(new Event("ready"));
    } else if ("step" in reply) this.#watchStep(reply.step);
    else if ("lowered" in reply) {
      this.#queue.shift()?.resolve(reply.lowered);
      this.#startNext();
    } else if (this.state === "loading") this.#giveUp(reply.failure);
    else {
      // Each run has an instance of its own, so the worker and its headers are still good.
      this.#queue.shift()?.reject(new Error(`clang crashed (${reply.failure}). A template without end does that.`));
      this.#startNext();
    }
  }

  #startNext(): void {
    if (this.state !== "ready") return;
    clearTimeout(this.#watchdog);
    const [next] = this.#queue;
    if (!next) return;
    this.#worker?.postMessage(next.job);
    this.#watchStep("source");
  }

  #watchStep(step: Step): void {
    const reason = `clang was stopped after ${RUNAWAY_MS[step] / 1000} seconds. A template, a macro or a constant may have no end.`;
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#restart(reason), RUNAWAY_MS[step]);
    if (step === this.step) return;
    this.step = step;
    this.dispatchEvent(new Event("change"));
  }

  #watchDownload(): void {
    const patience = this.arrived < this.bytes ? STALL_MS : UNPACKING_MS;
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#giveUp(`nothing came for ${patience / 1000} seconds`), patience);
  }

  #stopWorker(): void {
    clearTimeout(this.#watchdog);
    if (this.#worker) Object.assign(this.#worker, { onmessage: null, onerror: null }).terminate();
    this.#worker = undefined;
  }

  #restart(reason: string): void {
    this.#stopWorker();
    this.#queue.shift()?.reject(new Error(reason));
    this.load();
  }

  #giveUp(failure?: string): void {
    this.#stopWorker();
    this.failure = failure;
    this.#become("absent");
    for (const { reject } of this.#queue.splice(0)) reject(new Error("clang is not loaded."));
  }

  #become(state: typeof this.state): void {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }
}

/** A worker's script must be of the page's origin, but may import from any other. */
export function workerAddress(address: URL): string {
  if (address.origin === self.origin) return address.href;
  return URL.createObjectURL(new Blob([`import ${JSON.stringify(address)};`], { type: "text/javascript" }));
}
