/**
 * What a tab remembers across a reload, Back and duplication. It is written twice. Session storage takes it at once,
 * also as the page is being left, but may be full or blocked. The history's state needs no room, but the browser
 * hears of it late, and a reload that has begun goes by the old one.
 */
import { orElse, tryToWrite } from "../model/storage.ts";
import type { Draft } from "./drafts.ts";

/** The key of the tab's last draft, for an entry that remembers nothing. */
const LAST = "regatta.draft";
const LAST_ENTRY = "regatta.entry";
const UNSAVED = "regatta.unsaved";
const ENTRY = "regatta.entry.";

/** What one entry of the history shows. */
export interface Shown {
  /** Of the draft. It is empty for an example or a link. */
  key?: string;
  /** That draft as the tab has it, if another tab may change it in storage. */
  copy?: Draft;
}

interface State extends Shown {
  id?: string;
  unsaved?: Draft[];
  /** The address holds a draft, and not someone's link. */
  isDraft?: boolean;
}

const state = (): State => history.state ?? {};

function readSession<T>(key: string): T | undefined {
  return orElse(undefined, () => JSON.parse(sessionStorage.getItem(key) ?? ""));
}

/** What cannot be brought up to date is removed. */
function writeSession(key: string, value: unknown): void {
  if (!tryToWrite(() => sessionStorage.setItem(key, JSON.stringify(value))))
    tryToWrite(() => sessionStorage.removeItem(key));
}

function writeState(change: State, fragment = location.hash): void {
  const address = location.pathname + location.search + fragment;
  tryToWrite(() => history.replaceState({ ...state(), ...change }, "", address));
}

export class TabMemory {
  /** Of the entry that was last written, which after Back or a link is the one that was left. */
  #id?: string;

  constructor() {
    // Chromium drops the state if the address changes just as a reload begins.
    const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    if (arrival?.type === "reload" && !state().id) writeState({ id: readSession(LAST_ENTRY) });
  }

  get shown(): Shown {
    return readSession(ENTRY + state().id) ?? state();
  }

  get unsaved(): Draft[] {
    return readSession(UNSAVED) ?? state().unsaved ?? [];
  }

  get lastKey(): string {
    return orElse("", () => sessionStorage.getItem(LAST) ?? "");
  }

  get isDraftInAddress(): boolean {
    return !!state().isDraft;
  }

  remember(shown: Shown, unsaved: Draft[], fragment?: string): void {
    this.#id = state().id || Math.random().toString(36).slice(2);
    writeState({ id: this.#id, ...shown, unsaved, isDraft: false }, fragment);
    writeSession(UNSAVED, unsaved);
    writeSession(ENTRY + this.#id, shown);
    writeSession(LAST_ENTRY, this.#id);
    tryToWrite(() => sessionStorage.setItem(LAST, shown.key ?? ""));
  }

  /** The history is already at another entry. */
  leave(shown: Shown, unsaved: Draft[]): void {
    writeState({ unsaved });
    writeSession(UNSAVED, unsaved);
    if (this.#id && this.#id !== state().id) writeSession(ENTRY + this.#id, shown);
    this.#id = undefined;
    writeSession(LAST_ENTRY, state().id ?? "");
  }

  putInAddress(fragment: string, isDraft: boolean): void {
    writeState({ isDraft }, fragment);
  }
}
