import examples, { type Example } from "virtual:examples";
import type { PlaygroundDocument } from "../model/document.ts";
import { decodeLink, encodeLink, isLink, MAX_BYTES } from "../model/link.ts";
import type { Playground } from "../model/playground.ts";
import { type Draft, Drafts } from "./drafts.ts";

const FIRST_EXAMPLE = "mandelbrot.ll";
const EXAMPLE_PREFIX = "#example=";
const SAVE_DELAY_MS = 300;
/** Compressed, a text of this length stays within what browsers allow in an address. */
const MAX_TEXT_IN_ADDRESS = 2 << 20;
const STORAGE_REFUSED =
  "This browser's storage is full or blocked, so your text will not outlast the tab. Keep it with Share, or delete some drafts.";

/**
 * Where the page's document comes from and where it is kept. An example or a link lives in the address until its text
 * is edited; from then on it is a draft. A draft that storage refuses goes back into the address.
 */
export class Workspace {
  readonly drafts = new Drafts();

  #playground: Playground;
  #tell: (notice?: string) => void;
  #isDraft = false;
  /** Counts what the user has typed or asked to open. A document that arrives after another turn is dropped. */
  #turn = 0;
  #saveTimer?: ReturnType<typeof setTimeout>;

  constructor(playground: Playground, tell: (notice?: string) => void) {
    this.#playground = playground;
    this.#tell = tell;
    playground.addEventListener("edit", (event) => this.#edited((event as CustomEvent).detail));
    addEventListener("hashchange", ({ newURL }) => this.#openAddress(new URL(newURL).hash));
    addEventListener("beforeunload", (event) => {
      this.#flush();
      if (this.drafts.hasUnsaved) event.preventDefault();
    });
    addEventListener("pagehide", () => this.#flush());
    document.addEventListener("visibilitychange", () => this.#flush());
  }

  async start(): Promise<void> {
    if (await this.#openAddress(location.hash)) return;
    const draft = this.drafts.resume();
    const example = examples.find(({ name }) => name === FIRST_EXAMPLE) ?? examples[0];
    this.#isDraft = !!draft;
    if (draft) this.#playground.open(draft);
    else if (example) await this.#openWhenHere(documentOf(example), (document) => this.#playground.open(document));
  }

  openExample(example: Example): Promise<boolean> {
    return this.#openWhenHere(documentOf(example), (document) => this.#open(document, EXAMPLE_PREFIX + example.name));
  }

  openDraft(draft: Draft): void {
    this.#open(draft.document, "", draft);
    if (this.drafts.hasUnsaved) this.#edited({});
  }

  /** A file of IR takes the editor's place, and a launch goes to the Run pane. */
  async openFile(file: File): Promise<void> {
    await this.#openWhenHere(textOf(file), (text) => {
      if (file.name.endsWith(".json")) {
        this.#playground.edit({ launch: text, panes: ["run"] });
      } else {
        this.#open({ source: text, options: { allocator: this.#playground.document.options.allocator } }, "");
        this.#edited({ source: text });
      }
    });
  }

  async link(): Promise<string> {
    const { document, pinned } = this.#playground;
    return new URL(await encodeLink({ ...document, selected: pinned?.target }), location.href).href;
  }

  /** Says whether the address held something to open. */
  async #openAddress(hash: string): Promise<boolean> {
    if (isLink(hash)) return this.#openLink(hash);
    if (!hash.startsWith(EXAMPLE_PREFIX)) return false;
    const example = examples.find(({ name }) => EXAMPLE_PREFIX + name === hash);
    if (!example) this.#tell("The example in this link is no longer in the gallery.");
    return !!example && this.openExample(example);
  }

  #openLink(hash: string): Promise<boolean> {
    const isDraft = history.state?.isDraft;
    return this.#openWhenHere(decodeLink(hash), (document) => {
      this.#open(document, hash);
      if (!isDraft) return;
      // The address is the only place that holds this text, and the next thing opened will take it.
      this.#isDraft = true;
      this.#save();
    });
  }

  /** Says whether the editor has something in it now: this, or what came first. */
  async #openWhenHere<T>(arrival: Promise<T>, open: (arrived: T) => void): Promise<boolean> {
    const turn = ++this.#turn;
    try {
      const arrived = await arrival;
      if (turn === this.#turn) open(arrived);
      return true;
    } catch (error) {
      if (turn !== this.#turn) return true;
      this.#tell((error as Error).message);
      return false;
    }
  }

  #open(document: PlaygroundDocument, fragment: string, draft?: Draft): void {
    this.#turn++;
    this.#tell();
    this.#flush();
    this.drafts.switchTo(draft);
    this.#isDraft = !!draft;
    setFragment(fragment);
    this.#playground.open({ ...document, panes: document.panes ?? this.#playground.document.panes });
  }

  #edited(change: Partial<PlaygroundDocument>): void {
    if ("source" in change) this.#turn++;
    this.#isDraft ||= "source" in change || "launch" in change;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = setTimeout(() => this.#flush(), SAVE_DELAY_MS);
    if (this.#isDraft && location.hash && !this.drafts.hasUnsaved) setFragment("");
  }

  #flush(): void {
    if (this.#saveTimer) this.#save();
  }

  async #save(): Promise<void> {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    const { document } = this.#playground;
    const wasWarned = this.drafts.hasUnsaved;
    if (this.#isDraft && this.drafts.save(document)) {
      if (history.state?.isDraft) setFragment("");
      if (wasWarned && !this.drafts.hasUnsaved) this.#tell();
      return;
    }
    if (this.#isDraft && !wasWarned) this.#tell(STORAGE_REFUSED);
    const fragment = document.source.length <= MAX_TEXT_IN_ADDRESS ? await encodeLink(document) : "";
    if (document === this.#playground.document) setFragment(fragment, this.#isDraft);
  }
}

async function documentOf({ title, source, launch, options }: Example): Promise<PlaygroundDocument> {
  const [text, launchText] = await Promise.all([source(), launch?.()]).catch(() => {
    throw new Error(`The example “${title}” could not be downloaded. Check the connection, and reload.`);
  });
  return { source: text, launch: launchText, options };
}

async function textOf(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is larger than ${MAX_BYTES >> 20} MiB.`);
  return file.text();
}

/** The history's state outlasts a reload, and tells a draft in the address from someone's link. */
function setFragment(fragment: string, isDraft = false): void {
  history.replaceState({ isDraft }, "", location.pathname + location.search + fragment);
}
