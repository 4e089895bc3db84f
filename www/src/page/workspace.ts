import examples, { type Example } from "virtual:examples";
import type { CodeObject } from "../compiler/binaries.ts";
import type { Options } from "../compiler/types.ts";
import type { PlaygroundDocument } from "../model/document.ts";
import { type FileContent, openAsRival, readFile } from "../model/files.ts";
import { decodeLink, encodeLink, isLink, MAX_LINK_LENGTH } from "../model/link.ts";
import type { Playground } from "../model/playground.ts";
import { type Draft, Drafts } from "./drafts.ts";
import { FIRST_EXAMPLE } from "./first-example.ts";
import { withInFront } from "./groups.ts";
import { type Shown, TabMemory } from "./history.ts";

const EXAMPLE_PREFIX = "#example=";
const SAVE_DELAY_MS = 300;
/** A longer text is not compressed after each edit, to see whether it fits the address. */
const MAX_TEXT_IN_ADDRESS = 2 << 20;

/** Local storage takes about five million characters. Longer assembly, which its binary gives again, would fill it. */
const MAX_DISASSEMBLY_IN_DRAFT = 2_000_000;

/** A binary of several code objects, one of which is in the editor. */
export interface Library {
  file: File;
  objects: CodeObject[];
  index: number;
}

type Change = Partial<PlaygroundDocument>;

const isLaunchFile = ({ name }: File): boolean => /\.json$/i.test(name);

/**
 * Where the page's document comes from and where it is kept. An example or a link lives in the address until its text
 * or its launch is edited; from then on it is a draft. Fires `change` when `notice` or the drafts may have changed.
 */
export class Workspace extends EventTarget {
  readonly drafts = new Drafts();
  /** Why the last thing asked for did not open. */
  notice?: string;
  library?: Library;

  #playground: Playground;
  #memory = new TabMemory();
  /** The text is the user's own, and is to be kept. */
  #isOwn = false;
  /** The version from which the document on show descends. */
  #draft?: Draft;
  /** The example or the link as it was opened. Its settings do not carry over to another text. */
  #given?: PlaygroundDocument;
  /** Counts what the user has typed or asked to open. A document that arrives after another turn is dropped. */
  #turn = 0;
  #saveTimer?: ReturnType<typeof setTimeout>;

  constructor(playground: Playground) {
    super();
    this.#playground = playground;
    playground.addEventListener("replace", (event) => this.#replacing((event as CustomEvent).detail));
    playground.addEventListener("edit", (event) => this.#edited((event as CustomEvent).detail));
    addEventListener("popstate", () => this.#travelled());
    addEventListener("beforeunload", (event) => {
      this.#flush();
      if (this.drafts.unsaved.length > 0) event.preventDefault();
    });
    addEventListener("pagehide", () => this.#flush());
    document.addEventListener("visibilitychange", () => this.#flush());
    // Another tab may have made room.
    addEventListener("storage", () => this.#retry());
  }

  async start(): Promise<void> {
    const { shown, unsaved } = this.#memory;
    const restored = unsaved.map((draft) => this.drafts.restore(draft));
    const own = restored[unsaved.findIndex((draft) => draft.key === shown.key)];
    if (own) this.openDraft(own);
    else await this.#openEntry();
  }

  tell(notice?: string): void {
    this.notice = notice;
    this.dispatchEvent(new Event("change"));
  }

  openExample(example: Example): Promise<boolean> {
    return this.#openWhenHere(documentOf(example), (document) => this.#open(document, EXAMPLE_PREFIX + example.name));
  }

  openDraft(draft: Draft): void {
    this.#flush();
    this.#resume(this.drafts.find(draft.key) ?? draft);
  }

  removeDraft(draft: Draft): void {
    this.#flush();
    this.drafts.remove(draft);
    if (draft.key === this.#draft?.key) {
      this.#draft = undefined;
      this.#isOwn = false;
    }
    this.#retry();
    this.#remember();
  }

  /** Of two texts or builds, the second is compared with the first. */
  async openFiles(files: File[]): Promise<void> {
    const [first, second, ...rest] = files.filter((file) => !isLaunchFile(file));
    // The text first, since opening it forgets the launch.
    if (first && !(await this.openFile(first))) return;
    if (second) await this.#openRival(second);
    for (const launch of files.filter(isLaunchFile)) await this.#openLaunch(launch);
    if (rest.length > 0) this.tell(`Two files can be compared at a time, so ${rest[0]?.name} was not opened.`);
  }

  /** Takes the editor's place, and says whether it could be read. `object` and `kernel` choose within a library. */
  openFile(file: File, object?: number, kernel?: string): Promise<boolean> {
    const content = readFile(this.#playground, file, object ?? this.#playground.function?.name);
    return this.#openWhenHere(content, (arrived) => this.#openContent(file, arrived, kernel));
  }

  #openContent(file: File, { source, objects, index = 0 }: FileContent, kernel?: string): void {
    const { rival, rivalText, options } = this.#playground.document;
    // A baseline is there to be compared with whatever comes next, under the same settings.
    const kept = rivalText?.isBaseline ? { rival, rivalText, options } : {};
    // A binary was read for the GPU that is set, whoever set it.
    const { allocator, target } = { ...this.#chosenOptions(), ...(objects && { target: options.target }) };
    this.#open({ source, options: { allocator, target }, kernel, ...kept }, "");
    if (objects && objects.length > 1) this.library = { file, objects, index };
    else if (objects && source.length > MAX_DISASSEMBLY_IN_DRAFT) {
      this.notice = `${file.name} is too large to be kept as a draft. To come back to it, open the file again.`;
    } else this.#isOwn = true;
    this.#save();
    this.dispatchEvent(new Event("change"));
  }

  async #openRival(file: File): Promise<void> {
    try {
      await openAsRival(this.#playground, file);
      this.#playground.showPane("compare");
    } catch (error) {
      this.tell((error as Error).message);
    }
  }

  async #openLaunch(file: File): Promise<void> {
    let opened: Promise<void> | undefined;
    await this.#openWhenHere(readFile(this.#playground, file), ({ source }) => {
      this.#playground.edit({ panes: withInFront("run", this.#playground.document.panes) });
      opened = this.#playground.openLaunch(source);
    });
    await opened;
  }

  async link(): Promise<string> {
    return new URL(await encodeLink(this.#playground.withSelection), location.href).href;
  }

  /** The address is already that of the other entry. */
  #travelled(): void {
    if (this.#saveTimer && this.#isOwn) this.#draft = this.drafts.save(this.#playground.document, this.#draft);
    this.#stopTimer();
    this.#memory.leave(this.#shown, this.drafts.unsaved);
    this.#openEntry();
  }

  /** Opens what this entry of the history showed; failing that its address, a draft or the first example. */
  async #openEntry(): Promise<void> {
    const { key, copy } = this.#memory.shown;
    const remembered = copy ?? this.drafts.find(key ?? "");
    if (remembered) return this.#resume(remembered, !copy);
    if (await this.#openAddress(location.hash)) return;
    const { notice } = this;
    // An address that cannot be opened leaves the editor as it is.
    if (location.hash && this.#playground.document.source) return;
    const isFirstExample = key === "" && !location.hash;
    const draft = isFirstExample ? undefined : (this.drafts.find(this.#memory.lastKey) ?? this.drafts.list()[0]);
    const example = examples.find(({ name }) => name === FIRST_EXAMPLE) ?? examples[0];
    if (draft) this.#resume(draft);
    else if (example) await this.#openWhenHere(documentOf(example), (document) => this.#open(document, location.hash));
    if (notice) this.tell(notice);
  }

  /** Says whether the address held something to open. */
  async #openAddress(hash: string): Promise<boolean> {
    this.tell();
    if (isLink(hash)) return this.#openLink(hash);
    if (!hash.startsWith(EXAMPLE_PREFIX)) return false;
    const example = examples.find(({ name }) => EXAMPLE_PREFIX + name === hash);
    if (!example) this.tell("The example in this link is no longer in the gallery.");
    return !!example && this.openExample(example);
  }

  #openLink(hash: string): Promise<boolean> {
    const isDraft = this.#memory.isDraftInAddress;
    return this.#openWhenHere(decodeLink(hash), (document) => {
      // A link shows its sender's panes, also where those are the usual ones.
      this.#open({ ...document, panes: document.panes ?? [] }, hash);
      if (isDraft) this.#edited({ source: document.source });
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
      this.tell((error as Error).message);
      return false;
    }
  }

  #resume(draft: Draft, wasHeld = false): void {
    this.#open(draft.document, "", draft);
    this.#claim(draft, wasHeld);
  }

  async #claim(draft: Draft, wasHeld = false): Promise<void> {
    await this.drafts.claim(draft, wasHeld);
    if (draft === this.#draft) this.#remember();
  }

  #open(document: PlaygroundDocument, fragment: string, draft?: Draft): void {
    this.#turn++;
    this.#flush();
    this.#draft = draft;
    this.#isOwn = !!draft;
    this.#given = draft ? undefined : document;
    this.#playground.open({ ...document, panes: document.panes ?? this.#playground.document.panes });
    this.notice = this.library = undefined;
    this.#remember(fragment);
  }

  /** The options that the user set, as opposed to those that came with an example or a link. */
  #chosenOptions(): Options {
    const given = Object.entries(this.#given?.options ?? {});
    const isGiven = ([name, value]: [string, unknown]) =>
      given.some((entry) => entry[0] === name && entry[1] === value);
    return Object.fromEntries(Object.entries(this.#playground.document.options).filter((entry) => !isGiven(entry)));
  }

  /** The draft stays as it was, and what follows is another. */
  #replacing(change: Change): void {
    const { document } = this.#playground;
    if (!("source" in change) && document.launch === undefined) return;
    this.#flush();
    this.#draft = undefined;
    if ("source" in change) this.notice = this.library = undefined;
    if (!("source" in change) || !this.#given) return;
    const options = document.rivalText?.isBaseline ? document.options : this.#chosenOptions();
    const launch = document.launch === this.#given.launch ? undefined : document.launch;
    this.#playground.document = { ...document, options, launch };
    this.#given = undefined;
  }

  #edited(change: Change): void {
    if ("source" in change) this.#turn++;
    const isWriting = "source" in change || "clangOptions" in change || "launch" in change || "rivalText" in change;
    this.#isOwn ||= isWriting;
    // A new draft is saved at once, so that a duplicate of the tab knows its key.
    if (isWriting && !(this.#draft && this.drafts.holds(this.#draft))) this.#save();
    else {
      clearTimeout(this.#saveTimer);
      this.#saveTimer = setTimeout(() => this.#save(), SAVE_DELAY_MS);
    }
  }

  #isUnsaved(): boolean {
    return !!this.#draft && this.drafts.isUnsaved(this.#draft);
  }

  #stopTimer(): void {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
  }

  #flush(): void {
    if (this.#saveTimer) this.#save();
  }

  #save(): void {
    this.#stopTimer();
    const { document } = this.#playground;
    if (!this.#isOwn) {
      this.#putInAddress();
      return;
    }
    const isBlank = !document.source.trim() && document.launch === undefined && !this.#draft;
    if (!isBlank) this.#draft = this.drafts.save(document, this.#draft);
    if (this.#draft && !this.drafts.holds(this.#draft)) this.#claim(this.#draft);
    this.drafts.retry();
    this.#remember(this.#isUnsaved() ? location.hash : "");
  }

  #retry(): void {
    if (this.drafts.unsaved.length === 0) return;
    this.drafts.retry();
    this.#remember(this.#isOwn && !this.#isUnsaved() ? "" : location.hash);
  }

  get #shown(): Shown {
    const draft = this.#draft;
    return { key: draft?.key ?? "", copy: draft && !this.drafts.holds(draft) ? draft : undefined };
  }

  #remember(fragment?: string): void {
    this.#memory.remember(this.#shown, this.drafts.unsaved, fragment);
    this.dispatchEvent(new Event("change"));
    // There it can be bookmarked, and is found among the closed tabs.
    if (this.#isUnsaved()) this.#putInAddress();
  }

  async #putInAddress(): Promise<void> {
    const { source } = this.#playground.document;
    const turn = this.#turn;
    const fragment = source.length <= MAX_TEXT_IN_ADDRESS ? await encodeLink(this.#playground.document) : "";
    const isWanted = turn === this.#turn && (!this.#isOwn || this.#isUnsaved());
    if (isWanted) this.#memory.putInAddress(fragment.length <= MAX_LINK_LENGTH ? fragment : "", this.#isOwn);
  }
}

async function documentOf({ title, source, launch, options }: Example): Promise<PlaygroundDocument> {
  const [text, launchText] = await Promise.all([source(), launch?.()]).catch(() => {
    throw new Error(`The example “${title}” could not be downloaded. Check the connection, and reload.`);
  });
  return { source: text, launch: launchText, options };
}
