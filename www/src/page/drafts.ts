/**
 * The user's own texts, in local storage, each under a key of its own.
 *
 * The rule: a stored text changes only by typing in it, in the one tab that holds it. All else adds a draft.
 * - A tab holds the drafts that it made, and those whose lock it got. It keeps them until it closes.
 * - It writes over a draft only if it holds it, and storage still has the version that the tab started from.
 * - A stroke that does away with a text, as a paste over it does, leaves that draft behind and starts another.
 * - What storage refuses stays in `unsaved`, with a warning, until storage takes it or the user deletes it.
 */
import { type PlaygroundDocument, readDocument, sameWriting } from "../model/document.ts";
import { orElse, tryToWrite } from "../model/storage.ts";

const PREFIX = "regatta.draft.v1.";
const HANDOVER_MS = 1000;

export interface Draft {
  key: string;
  /** Also tells one version from the next. */
  savedAt: number;
  document: PlaygroundDocument;
}

function read(key: string): Draft | undefined {
  return orElse(undefined, () => {
    const stored = JSON.parse(localStorage.getItem(key) ?? "");
    return { key, savedAt: Number(stored.savedAt), document: readDocument(stored.document) };
  });
}

const newKey = () => `${PREFIX}${Date.now()}.${Math.random().toString(36).slice(2)}`;

export class Drafts {
  #held = new Set<string>();
  #unsaved = new Map<string, Draft>();

  /** What storage has refused so far. None of these keys is in storage. */
  get unsaved(): Draft[] {
    return [...this.#unsaved.values()];
  }

  /** The newest first. */
  list(): Draft[] {
    const keys = orElse([], () => Object.keys(localStorage)).filter((key) => key.startsWith(PREFIX));
    return [...keys.flatMap((key) => read(key) ?? []), ...this.unsaved].sort((a, b) => b.savedAt - a.savedAt);
  }

  find(key: string): Draft | undefined {
    return this.#unsaved.get(key) ?? read(key);
  }

  isUnsaved({ key }: Draft): boolean {
    return this.#unsaved.has(key);
  }

  holds({ key }: Draft): boolean {
    return this.#held.has(key) || this.#unsaved.has(key);
  }

  /**
   * Takes hold of a draft, unless another tab has it. Outside a secure context there are no locks, and it never does.
   * A tab that held it before a reload waits a little, since the page that it replaces may not have let go yet.
   */
  claim({ key }: Draft, wasHeld = false): Promise<void> {
    const options = wasHeld ? { signal: AbortSignal.timeout(HANDOVER_MS) } : { ifAvailable: true };
    return new Promise((resolve) => {
      const keep = (lock: Lock | null) => {
        if (lock) this.#held.add(key);
        resolve();
        return lock && new Promise(() => {});
      };
      if (navigator.locks) navigator.locks.request(key, options, keep).catch(() => resolve());
      else resolve();
    });
  }

  /** Saves the next version of a draft, or without one a new text. Gives the draft that now stands for the document. */
  save(document: PlaygroundDocument, from?: Draft): Draft {
    const isSameText = !!from && sameWriting(from.document, document);
    if (from && this.holds(from) && this.find(from.key)?.savedAt === from.savedAt) {
      // A look at a draft makes no new version of it.
      const savedAt = isSameText ? from.savedAt : Math.max(Date.now(), from.savedAt + 1);
      const next = { key: from.key, savedAt, document };
      if (this.#unsaved.has(next.key)) return this.#add(next);
      if (this.#write(next)) return next;
    }
    // Settings and views alone are not worth a copy of the text.
    if (from && isSameText) return { ...from, document };
    const twin = this.#twinOf(document);
    return twin ? this.save(document, twin) : this.#add({ key: newKey(), savedAt: Date.now(), document });
  }

  /** Takes over what was unsaved before a reload. A duplicated tab has the same list, so each text gets a new key. */
  restore(unsaved: Draft): Draft {
    return this.#twinOf(unsaved.document) ?? this.#add({ ...unsaved, key: newKey() });
  }

  /** For when there may be room again. */
  retry(): void {
    for (const draft of this.unsaved) this.#add(draft);
  }

  remove({ key }: Draft): void {
    this.#unsaved.delete(key);
    orElse(undefined, () => localStorage.removeItem(key));
  }

  #twinOf(document: PlaygroundDocument): Draft | undefined {
    return this.list().find((draft) => sameWriting(draft.document, document));
  }

  #add(draft: Draft): Draft {
    if (this.#write(draft)) {
      this.#unsaved.delete(draft.key);
      this.#held.add(draft.key);
      this.claim(draft);
    } else this.#unsaved.set(draft.key, draft);
    return draft;
  }

  #write({ key, savedAt, document }: Draft): boolean {
    return tryToWrite(() => localStorage.setItem(key, JSON.stringify({ savedAt, document })));
  }
}
