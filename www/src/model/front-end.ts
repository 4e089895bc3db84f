import type { Lowered } from "../../api/clang/driver.ts";
import { type Language, languageOf } from "../../api/clang/language.ts";
import { splitOptions } from "../../api/clang/options.ts";
import { DEFAULT_GPU } from "../../api/options.ts";
import type { ClangClient } from "../clang/client.ts";
import { Latest } from "./latest.ts";

/** Enough for both sides of a comparison, and a few steps of Undo. */
const MOST_KEPT = 8;
/** Shorter waits pass unremarked. */
const SLOW_MS = 1000;

export interface Text {
  source: string;
  clangOptions?: string;
  options: { target?: string };
}

export interface Lowering extends Lowered {
  /** Why clang stopped, if it did not find a fault in the source. */
  failure?: string;
  /** Nothing can be done until clang is loaded. */
  waitsForClang?: boolean;
}

/** Finds the IR of a source that was compiled when the site was built. */
export type Prebuilt = (source: string, gpu: string) => Promise<string | undefined>;

/** The editor's text, or the one that it is compared with. */
type Side = "own" | "rival";

const settingsOf = ({ clangOptions = "", options }: Text) => ({
  options: splitOptions(clangOptions),
  gpu: options.target ?? DEFAULT_GPU,
});
const keyOf = (text: Text) => JSON.stringify(settingsOf(text)) + text.source;

/**
 * What stands between a playground's texts and the compiler: for source, clang, and the IR that it last made.
 * No compile waits for it. Fires `lowered` when there is news of the editor's text, and `change` for what views show.
 */
export class FrontEnd extends EventTarget {
  readonly clang: ClangClient;
  isSlow = false;

  #prebuilt?: Prebuilt;
  /** In the order of their last use. */
  #kept = new Map<string, Lowering>();
  #jobs = { own: new Latest(), rival: new Latest() };
  #wanted = { own: "", rival: "" };
  #isWaiting = { own: false, rival: false };
  #known?: { source: string; language?: Language };

  constructor(clang: ClangClient, prebuilt?: Prebuilt) {
    super();
    this.clang = clang;
    this.#prebuilt = prebuilt;
    // The client outlives any widget, and must not keep one.
    const self = new WeakRef(this);
    for (const name of ["change", "ready"]) clang.addEventListener(name, relay(self));
  }

  /** Resolves when clang has nothing more to do for the editor's text. */
  get idle(): Promise<void> {
    return this.#jobs.own.idle;
  }

  get ownWaits(): boolean {
    return this.#isWaiting.own;
  }

  get rivalWaits(): boolean {
    return this.#isWaiting.rival;
  }

  languageOf(source: string): Language | undefined {
    if (source !== this.#known?.source) this.#known = { source, language: languageOf(source) };
    return this.#known.language;
  }

  /** A text that is not source is its own IR. For one that is, clang is set to work if there is nothing yet. */
  lookUp(side: Side, text: Text): Lowering | undefined {
    const language = side === "own" ? this.languageOf(text.source) : languageOf(text.source);
    const key = language ? keyOf(text) : "";
    const [kept, isNew] = [this.#kept.get(key), key !== this.#wanted[side]];
    this.#wanted[side] = key;
    if (!language || kept) this.#isWaiting[side] = false;
    if (!language) return { ir: text.source, problems: [] };
    if (kept) this.#keep(key, kept);
    else if (isNew) this.#jobs[side].run(() => this.#lower(side, text, language));
    return kept ?? (this.#isWaiting[side] ? { problems: [], waitsForClang: true } : undefined);
  }

  /** So that the next look tries again. */
  forget(text: Text): void {
    this.#kept.delete(keyOf(text));
    this.#wanted.own = "";
  }

  cancel(): void {
    this.clang.cancel(this);
  }

  clangChanged(isNowReady: boolean): void {
    for (const side of ["own", "rival"] as const) {
      if (!isNowReady || !this.#isWaiting[side]) continue;
      this.#isWaiting[side] = false;
      this.#wanted[side] = "";
      this.#tell(side);
    }
    this.dispatchEvent(new Event("change"));
  }

  #tell(side: Side): void {
    this.dispatchEvent(new Event(side === "own" ? "lowered" : "change"));
  }

  async #lower(side: Side, text: Text, language: Language): Promise<void> {
    const [key, { options, gpu }] = [keyOf(text), settingsOf(text)];
    const isWanted = () => key === this.#wanted[side];
    const ir = options.length === 0 ? await this.#prebuilt?.(text.source, gpu).catch(() => undefined) : undefined;
    if (!isWanted() || this.#kept.has(key)) return;
    if (ir) this.#keep(key, { ir, problems: [] });
    else if (this.clang.state === "ready") {
      const timer = setTimeout(() => this.#setSlow(true), SLOW_MS);
      const job = { source: text.source, language, options, gpu };
      const lowering = await this.clang.lower(this, job).catch(({ message }) => ({ problems: [], failure: message }));
      clearTimeout(timer);
      this.#setSlow(false);
      if (isWanted() || !("failure" in lowering)) this.#keep(key, lowering);
    } else {
      this.#isWaiting[side] = true;
      this.clang.loadIfKept();
    }
    if (isWanted()) this.#tell(side);
  }

  #keep(key: string, lowering: Lowering): void {
    this.#kept.delete(key);
    this.#kept.set(key, lowering);
    for (const oldest of [...this.#kept.keys()].slice(0, -MOST_KEPT)) this.#kept.delete(oldest);
  }

  #setSlow(isSlow: boolean): void {
    if (isSlow === this.isSlow) return;
    this.isSlow = isSlow;
    this.dispatchEvent(new Event("change"));
  }
}

const relay = (front: WeakRef<FrontEnd>) => (event: Event) => front.deref()?.clangChanged(event.type === "ready");
