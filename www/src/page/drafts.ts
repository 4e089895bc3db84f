/**
 * The user's own texts, in local storage. Each has a key of its own, and a tab writes only to the one it started, so
 * neither a second tab nor a link nor an example ever writes over one.
 */
import { type PlaygroundDocument, readDocument } from "../model/document.ts";

const PREFIX = "regatta.draft.v1.";
/** In session storage: the key of this tab's draft. */
const OWN = "regatta.draft";

export interface Draft {
  key: string;
  savedAt: number;
  document: PlaygroundDocument;
}

/** Blocked storage throws as soon as it is touched. */
export function orElse<T>(fallback: T, use: () => T): T {
  try {
    return use();
  } catch {
    return fallback;
  }
}

function read(key: string): Draft | undefined {
  return orElse(undefined, () => {
    const stored = JSON.parse(localStorage.getItem(key) ?? "");
    return { key, savedAt: Number(stored.savedAt), document: readDocument(stored.document) };
  });
}

export class Drafts {
  #own?: Pick<Draft, "key" | "savedAt">;
  /** What storage refused, by key. It lasts as long as the tab. */
  #unsaved = new Map<string, Draft>();

  /** Whether closing the tab would lose a text. */
  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  /** The newest first. */
  list(): Draft[] {
    const keys = orElse([], () => Object.keys(localStorage)).filter((key) => key.startsWith(PREFIX));
    const stored = keys.flatMap((key) => (this.#unsaved.has(key) ? [] : (read(key) ?? [])));
    return [...stored, ...this.#unsaved.values()].sort((a, b) => b.savedAt - a.savedAt);
  }

  /** After a reload, this tab's draft; in a new tab, a copy of the newest. */
  resume(): PlaygroundDocument | undefined {
    const own = read(orElse("", () => sessionStorage.getItem(OWN) ?? ""));
    this.#own = own;
    return (own ?? this.list()[0])?.document;
  }

  /** Later saves go to this draft, or without one, to a new one. */
  switchTo(draft?: Draft): void {
    this.#own = draft;
    orElse(undefined, () => sessionStorage.setItem(OWN, draft?.key ?? ""));
  }

  /** Says whether storage took it. */
  save(document: PlaygroundDocument): boolean {
    const own = this.#own;
    const isUntouched = own && (this.#unsaved.has(own.key) || read(own.key)?.savedAt === own.savedAt);
    const savedAt = Date.now();
    const key = isUntouched ? own.key : `${PREFIX}${savedAt}.${Math.random().toString(36).slice(2)}`;
    const draft = { key, savedAt, document };
    this.switchTo(draft);
    try {
      localStorage.setItem(key, JSON.stringify({ savedAt, document }));
      this.#unsaved.delete(key);
      return true;
    } catch {
      this.#unsaved.set(key, draft);
      return false;
    }
  }

  remove({ key }: Draft): void {
    this.#unsaved.delete(key);
    orElse(undefined, () => localStorage.removeItem(key));
  }
}
