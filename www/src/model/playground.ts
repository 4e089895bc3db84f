import type { Language } from "../../api/clang/language.ts";
import { kernelNamedIn } from "../../api/launch.ts";
import { type CompilerClient, Interruption } from "../compiler/client.ts";
import type { Answer, Arguments, Method } from "../compiler/protocol.ts";
import type {
  FunctionReport,
  Level,
  Problem,
  Profile,
  Report,
  RunResult,
  Selection,
  Target,
} from "../compiler/types.ts";
import { type PlaygroundDocument, readOptions, type ViewState } from "./document.ts";
import { FollowUps } from "./follow-ups.ts";
import type { FrontEnd } from "./front-end.ts";
import { Latest } from "./latest.ts";
import { withLaunchOf } from "./launches.ts";
import { LibraryState, type Named } from "./library.ts";

/** Shorter waits pass unremarked. */
const SLOW_MS = 300;

const NO_RESULT = { report: undefined, library: undefined, diagnostics: [], answers: [] };

/** A selection that stays when the pointer leaves, and that the views scroll to. */
export interface Pin {
  target: Target;
  selection: Selection;
  /** The view it was made in, which holds still. */
  origin?: unknown;
}

/**
 * The state of one page or one widget: the document, its last good result and the selection.
 * Fires `change` for anything that views show, `edit` when the document changes, and `result` after each compile.
 * Fires `open` for a new document, and `replace` before an edit that does away with a text or a launch.
 */
export class Playground extends EventTarget {
  document: PlaygroundDocument = { source: "", options: {} };
  /** Of the last good compile. */
  report?: Report;
  /** What the compiler was given. For source, that is its IR. */
  compiledSource?: string;
  /** The language that this IR was made from. */
  compiledLanguage?: Language;
  /** Changes when the report is first of a newly opened document. */
  compiledOpening = 0;
  /** The last text that compiled and that another has taken the place of, with its options. */
  earlier?: Pick<PlaygroundDocument, "source" | "options" | "clangOptions">;
  /** Counts good compiles; what a view fetched holds until it changes. */
  revision = 0;
  /** The trace is recorded again when more detail is asked for, which numbers its events anew. */
  recordedAt: Level = "step";
  /** Counts the times that the user has picked a function. */
  picks = 0;
  diagnostics: Problem[] = [];
  /** The report and the views show an earlier text than the editor. */
  isStale = false;
  /** Why the compiler stopped, if it was not the input's fault. */
  interruption?: string;
  isSlow = false;
  /** How far a long run has come. */
  progress?: string;
  /** Counts the runs that have given a profile. */
  runs = 0;
  isDark = false;
  /** The text and the options are not the user's to change. */
  isReadonly = false;
  pinned?: Pin;
  /** The pane that was last asked to come to the front. Each request is a new object. */
  wantedPane?: { name: string; startsRun: boolean };

  readonly front: FrontEnd;
  /** Where there is one, a large text of many kernels is compiled a kernel at a time. */
  library?: LibraryState;

  #client: CompilerClient;
  #owner: number;
  #hovered?: Selection;
  #hoveredKey?: string;
  #compiles = new Latest();
  #followUps = new FollowUps();
  #hovers = new Latest();
  #pins = new Latest();
  #openings = 0;
  /** What the document was opened with, until its first result. */
  #toSelect?: { target: Target; recordedAt?: Level };
  #profiled?: { revision: number; source: string; profile: Profile };
  #isPicking = false;
  #waiting = 0;
  #slowTimer?: ReturnType<typeof setTimeout>;

  constructor(client: CompilerClient, front: FrontEnd) {
    super();
    this.front = front;
    front.addEventListener("change", () => this.#changed());
    front.addEventListener("lowered", () => this.compile());
    this.#client = client;
    this.#owner = client.newOwner(this);
  }

  /** For the page. A widget's `report` is that of its whole text. */
  withLibraries(): this {
    const survey = (first: number) => this.#client.ask(this.#owner, "survey", [first]);
    this.library = new LibraryState(survey, () => this.#changed());
    return this;
  }

  /** Every function that can be put on show. */
  get functions(): Named[] {
    const compiled = this.report?.functions ?? [];
    const kernels = this.library?.kernels;
    return kernels ? [...kernels, ...compiled.filter(({ isKernel }) => !isKernel)] : compiled;
  }

  /** Of the editor's text, if that is source. */
  get language(): Language | undefined {
    return this.front.languageOf(this.document.source);
  }

  /** What clang made of the source, for the last good compile. */
  get ir(): string | undefined {
    return this.compiledLanguage && this.compiledSource;
  }

  get selection(): Selection | undefined {
    return this.#hovered ?? this.pinned?.selection;
  }

  /** The index of the function on show: the chosen one, or else the first kernel. */
  get functionIndex(): number {
    const functions = this.report?.functions ?? [];
    const chosen = functions.findIndex(({ name }) => name === this.document.kernel);
    if (chosen >= 0) return chosen;
    const firstKernel = functions.findIndex(({ isKernel }) => isKernel);
    return Math.max(0, firstKernel);
  }

  get function(): FunctionReport | undefined {
    return this.report?.functions[this.functionIndex];
  }

  /** The last good result explains machine code as it was given, and Regatta compiled nothing. */
  get isBuild(): boolean {
    return !!this.report && !this.report.allocator;
  }

  /** The selection, if it lies in the function on show. */
  get localSelection(): Selection | undefined {
    return this.selection?.function === this.functionIndex ? this.selection : undefined;
  }

  /** Of the last run, for as long as the text and the code are those that ran. */
  get profile(): Profile | undefined {
    const { revision, source, profile } = this.#profiled ?? {};
    return revision === this.revision && source === this.document.source && !this.isStale ? profile : undefined;
  }

  get view(): ViewState {
    return this.document.view ?? {};
  }

  /** All that a link holds. */
  get withSelection(): PlaygroundDocument {
    const selected = this.pinned?.target;
    return { ...this.document, selected, recordedAt: selected?.kind === "event" ? this.recordedAt : undefined };
  }

  open({ selected, recordedAt, ...document }: PlaygroundDocument): void {
    this.#rememberText();
    this.document = { ...document, options: readOptions(document.options) };
    this.#toSelect = selected && { target: selected, recordedAt };
    this.#openings++;
    this.dispatchEvent(new Event("open"));
    this.compile();
    this.#changed();
  }

  edit(change: Partial<PlaygroundDocument>): void {
    const before = this.function?.name;
    this.document = { ...this.document, ...change };
    if ("kernel" in change) this.#bringOutLaunch(before);
    const isElsewhere = "kernel" in change && this.#isUncompiled(change.kernel);
    if (isElsewhere || "source" in change || "options" in change || "clangOptions" in change) this.compile();
    this.dispatchEvent(new CustomEvent("edit", { detail: change }));
    // A keystroke redraws the views once, when its result comes.
    if (!("source" in change)) this.#changed();
  }

  /** An edit that puts something else in the place of the text or the launch, where `edit` carries on with them. */
  replace(change: Partial<PlaygroundDocument>): void {
    if ("source" in change) this.#rememberText();
    this.dispatchEvent(new CustomEvent("replace", { detail: change }));
    this.edit(change);
  }

  /** Takes a launch from outside, and turns to the kernel that it names. */
  async openLaunch(launch?: string): Promise<void> {
    const named = kernelNamedIn(launch);
    // The launch may have come with a text that is still being compiled.
    if (named) await this.settled();
    const isOther = named !== this.function?.name && this.functions.some(({ name }) => name === named);
    if (isOther) this.showKernel(named);
    if (isOther && this.library?.kernels) await this.settled();
    this.replace({ launch });
  }

  /** Waits for the compile of the present text and options, and says whether the result is theirs. */
  async settled(): Promise<boolean> {
    await this.#compiles.idle;
    await this.front.idle;
    await this.#compiles.idle;
    return !!this.report && !this.isStale;
  }

  setView(change: ViewState): void {
    this.edit({ view: { ...this.view, ...change } });
  }

  /** Whether a pane shows its table in place of its picture. */
  showsTable(pane: string): boolean {
    return !!this.view.tables?.includes(pane);
  }

  showTable(pane: string, isOn: boolean): void {
    const others = this.view.tables?.filter((name) => name !== pane) ?? [];
    this.setView({ tables: isOn ? [...others, pane] : others });
  }

  showPane(name: string, { startsRun = false } = {}): void {
    this.wantedPane = { name, startsRun };
    this.#changed();
  }

  showKernel(kernel?: string): void {
    // At once, so that no view holds still for it.
    this.pinned = undefined;
    this.pin();
    // The views go to a library's kernel when its code has come.
    if (this.#isUncompiled(kernel)) this.#isPicking = true;
    else this.picks++;
    this.edit({ kernel });
  }

  setDark(isDark: boolean): void {
    this.isDark = isDark;
    this.#changed();
  }

  setReadonly(isReadonly: boolean): void {
    this.isReadonly = isReadonly;
    this.#changed();
  }

  compile(): void {
    this.library?.pause();
    this.#compiles.run(async () => {
      const { document, language } = this;
      const lowering = this.front.lookUp("own", document);
      // Clang is at work, and this is called again when it has done.
      if (!lowering) return;
      const opening = this.#openings;
      const trace = (this.#toSelect?.recordedAt ?? this.view.traceLevel) === "detail" ? "detail" : "step";
      try {
        const followUps = this.#followUps.questions;
        const { ir, failure } = lowering;
        if (failure) {
          this.front.forget(document);
          throw new Error(failure);
        }
        const focus = this.library && { name: document.kernel, keepsPlace: opening === this.compiledOpening };
        const options = { ...document.options, trace } as const;
        const { report, diagnostics, answers, library } =
          ir === undefined ? NO_RESULT : await this.ask("compile", ir, options, followUps, focus);
        this.library?.receive(library, !!report);
        this.picks += Number(this.#isPicking);
        this.#isPicking = false;
        const needsPlaces = language && ir && diagnostics.length > 0;
        const placed = needsPlaces ? await this.ask("placeInSource", ir, document.source, diagnostics) : diagnostics;
        this.diagnostics = [...placed, ...lowering.problems];
        this.interruption = undefined;
        this.isStale = !report;
        if (report) {
          this.#followUps.receive(followUps, answers);
          const before = opening === this.compiledOpening ? this.function?.name : undefined;
          this.report = report;
          this.compiledSource = ir;
          this.compiledLanguage = language;
          this.recordedAt = trace;
          this.compiledOpening = opening;
          this.#bringOutLaunch(before);
          this.revision++;
          this.pinned = this.#hovered = this.#hoveredKey = undefined;
        }
      } catch (error) {
        this.diagnostics = [];
        this.interruption = (error as Error).message;
        this.isStale = true;
      }
      this.#changed();
      this.dispatchEvent(new Event("result"));
      // A text that is waiting must not get ahead of the views' questions about this one.
      await this.#followUps.asked;
      if (this.#toSelect && opening === this.#openings && !lowering.waitsForClang) {
        if (!this.isStale) this.pin(this.#toSelect.target);
        this.#toSelect = undefined;
      }
    });
  }

  /** Runs and profiles the function on show. */
  async run(launch: string): Promise<RunResult> {
    const { revision, document } = this;
    this.#profiled = undefined;
    try {
      const result = await this.ask("run", this.functionIndex, launch);
      this.#profiled = { revision, source: document.source, profile: result.profile };
      this.runs++;
      return result;
    } finally {
      this.progress = undefined;
      this.#changed();
    }
  }

  /** Lights up what the pointer is on; nothing, when it has left. */
  hover(target?: Target): void {
    const key = JSON.stringify(target);
    if (key === this.#hoveredKey) return;
    this.#hoveredKey = key;
    this.#hovers.run(async () => {
      this.#hovered = await this.#resolve(target);
      this.#changed();
    });
  }

  pin(target?: Target, origin?: unknown): void {
    if (target) this.moveOn();
    // In a library, the kernel on show follows the cursor.
    const kernel = target?.kind === "source" && !this.language && this.library?.otherKernelAt(target.line);
    if (target && kernel && kernel !== this.document.kernel) {
      this.#toSelect = { target };
      this.edit({ kernel });
      return;
    }
    this.#pins.run(async () => {
      const selection = await this.#resolve(target);
      this.pinned = target && selection && { target, selection, origin };
      this.#hovered = undefined;
      if (selection && selection.function !== this.functionIndex) {
        this.edit({ kernel: this.report?.functions[selection.function]?.name });
      }
      this.#changed();
    });
  }

  /** Asks about the last good compile. A long wait shows as progress, and can be cancelled. */
  async ask<M extends Method>(method: M, ...args: Arguments<M>): Promise<Answer<M>> {
    const known = this.#followUps.take({ method, args });
    if (known) return known as Answer<M>;
    if (this.#waiting++ === 0) this.#slowTimer = setTimeout(() => this.#setSlow(true), SLOW_MS);
    try {
      return await this.#client.ask(this.#owner, method, args, (progress) => {
        this.progress = progress;
        this.#changed();
      });
    } catch (error) {
      if (error instanceof Interruption) {
        this.interruption = error.message;
        this.#changed();
      }
      throw error;
    } finally {
      if (--this.#waiting === 0) {
        clearTimeout(this.#slowTimer);
        if (this.isSlow) this.#setSlow(false);
      }
    }
  }

  /** A run or a sweep that was stopped is old news once the user does something else. A compile that was is not. */
  moveOn(): void {
    if (!this.interruption || this.isStale) return;
    this.interruption = undefined;
    this.#changed();
  }

  cancel(): void {
    this.#client.cancel(this.#owner);
  }

  /** Frees the worker's memory, until the next question. */
  release(): void {
    this.#client.release(this.#owner);
  }

  #isUncompiled(name?: string): boolean {
    const isCompiled = !this.isStale && this.report?.functions.some((compiled) => compiled.name === name);
    return !!this.library?.kernels && !isCompiled;
  }

  #rememberText(): void {
    const { source, options, clangOptions } = this.document;
    if (this.function && !this.isStale) this.earlier = { source, options, clangOptions };
  }

  /** `before` is the function that was on show, if one of this document was. */
  #bringOutLaunch(before?: string): void {
    const shown = this.function?.name;
    if (!this.report || shown === undefined || this.compiledOpening !== this.#openings) return;
    const functions = this.functions.map(({ name }) => name);
    this.document = withLaunchOf(this.document, functions, shown, before ?? shown);
  }

  async #resolve(target?: Target): Promise<Selection | undefined> {
    // The lines of a text that did not compile mean nothing to the last good result.
    if (!target || !this.report || (this.isStale && ["source", "place"].includes(target.kind))) return undefined;
    return this.ask("select", target).catch(() => undefined);
  }

  #setSlow(isSlow: boolean): void {
    this.isSlow = isSlow;
    this.#changed();
  }

  #changed(): void {
    this.dispatchEvent(new Event("change"));
  }
}
