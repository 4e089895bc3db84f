import type { Options, Problem, Report } from "../src/compiler/types.ts";
import type { PlaygroundDocument } from "../src/model/document.ts";
import {
  attributesOf,
  LOOK_ATTRIBUTES,
  OPTION_ATTRIBUTES,
  OPTION_OF,
  optionsOf,
  paneGroups,
  TAG,
} from "./attributes.ts";
import { sourceIn } from "./blocks.ts";
import { importView, playgroundAddress } from "./origin.ts";
import { policyAdvice, policyChanges } from "./policy.ts";
import { widgetHeight } from "./size.ts";
import type { WidgetView } from "./view.ts";

const styles = new CSSStyleSheet();
styles.replaceSync(`
  :host { display: block; margin-block: 1em; }
  :host([hidden]), p:empty { display: none; }
  p, button { margin: 0.5em 0; font: 13px / 1.4 system-ui, sans-serif; }
  @media screen { .live > slot, :not(.live) > rg-widget { display: none; } }
  @media print { div { min-height: 0 !important; } rg-widget { display: none; } }
`);

/** A shorter wait for the first result passes unremarked. */
const SLOW_MS = 2000;

/** How a fenced block, which has no attributes, carries a launch. */
const LAUNCH_COMMENT = /^(?:;|\/\/) Launch: (.+)/m;

const nearViewport = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) (target as RegattaPlayground).start();
  },
  { rootMargin: "400px" },
);

/**
 * `<regatta-playground>`. It shows its children, which are the code block, until its view has a first result.
 * Fires `regatta-result`, `regatta-edit` and `regatta-error`.
 */
export class RegattaPlayground extends HTMLElement {
  static observedAttributes = [
    ...OPTION_ATTRIBUTES,
    ...LOOK_ATTRIBUTES,
    "src",
    "compare-src",
    "clang-options",
    "kernel",
    "launch",
    "playground",
  ];

  #frame = document.createElement("div");
  #message = document.createElement("p");
  #retry = Object.assign(document.createElement("button"), { textContent: "Try again", hidden: true });
  #slowTimer?: ReturnType<typeof setTimeout>;
  #view?: WidgetView;
  #started?: Promise<void>;
  /** What a script set, which takes the place of `src` and of the children. */
  #source?: string;
  #failure?: string;
  #openings = 0;
  #opened?: Promise<void>;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styles];
    this.#message.setAttribute("role", "status");
    this.#message.part.add("message");
    this.#frame.append(document.createElement("slot"), this.#message, this.#retry);
    this.#retry.addEventListener("click", () => this.#load());
    root.append(this.#frame);
  }

  /** The text in the editor. Setting it also sets what Reset goes back to. */
  get source(): string {
    return this.#view?.original ? this.#view.playground.document.source : (this.#source ?? sourceIn(this));
  }

  set source(source: string) {
    this.#source = source;
    this.#open();
  }

  /** The options in force. Setting them sets the attributes. */
  get options(): Options {
    return this.#view?.original ? this.#view.playground.document.options : optionsOf(this);
  }

  set options(options: Options) {
    const attributes = attributesOf(options);
    for (const name of OPTION_ATTRIBUTES) if (!attributes.has(name)) this.removeAttribute(name);
    for (const [name, value] of attributes) this.setAttribute(name, value);
    this.#view?.amend({ options: optionsOf(this) });
  }

  /** Of the last text that compiled. */
  get report(): Report | undefined {
    return this.#view?.playground.report;
  }

  get diagnostics(): Problem[] {
    return this.#view?.playground.diagnostics ?? [];
  }

  /** Of the last text that compiled, once all that was set before this call has been tried. */
  async assembly(): Promise<string | undefined> {
    await this.start();
    await this.#opened;
    await this.#view?.playground.settled();
    return this.report && this.#view?.playground.ask("assembly");
  }

  reset(): void {
    this.#view?.reset();
  }

  /** Starts without waiting to be scrolled to. Resolves at the first result, or at a failure. */
  start(): Promise<void> {
    nearViewport.unobserve(this);
    this.#started ??= new Promise((resolve) => {
      for (const name of ["regatta-result", "regatta-error"]) this.addEventListener(name, () => resolve());
      this.#load();
    });
    return this.#started;
  }

  connectedCallback(): void {
    // A property that was set before this class was defined hides its setter.
    for (const name of ["source", "options"]) {
      const early = Object.getOwnPropertyDescriptor(this, name);
      if (early && Reflect.deleteProperty(this, name)) Reflect.set(this, name, early.value);
    }
    policyChanges.addEventListener("change", this.#explain);
    if (this.#started) return;
    nearViewport.observe(this);
    requestAnimationFrame(() => this.#reserveHeight());
  }

  disconnectedCallback(): void {
    policyChanges.removeEventListener("change", this.#explain);
    nearViewport.unobserve(this);
  }

  attributeChangedCallback(name: string, _old: string | null, value: string | null): void {
    const option = OPTION_OF[name];
    if (option) this.#view?.amendOptions({ [option]: optionsOf(this)[option] });
    else if (name === "kernel" || name === "launch") this.#view?.amend({ [name]: value ?? undefined });
    else if (name === "clang-options") this.#view?.amend({ clangOptions: value || undefined });
    else if (name === "src" || name === "compare-src") {
      if (name === "src") this.#source = undefined;
      this.#open();
    } else this.#passLook();
  }

  /** Does whichever steps towards the first result are still to do. */
  #load(): void {
    this.#failure = undefined;
    this.#explain();
    this.#slowTimer = setTimeout(() => {
      this.#message.textContent = "Loading the compiler…";
    }, SLOW_MS);
    if (this.#view) this.#open();
    else {
      importView()
        .then(({ createView }) => this.#mount(createView()))
        .catch((error: Error) => this.#fail(error.message));
    }
  }

  #reserveHeight(): void {
    if (this.#failure || this.#frame.className) return;
    const groups = paneGroups(this.getAttribute("panes")).length;
    this.#frame.style.minHeight = `${widgetHeight(this.source, groups, this.clientWidth)}px`;
  }

  #mount(view: WidgetView): void {
    const { playground } = view;
    playground.addEventListener("edit", (event) => {
      if (!("view" in (event as CustomEvent).detail))
        this.#fire("edit", { source: this.source, options: this.options });
    });
    playground.addEventListener("result", () => {
      // Once the view is up, it tells of interruptions itself and keeps the reader's text.
      if (playground.interruption && !this.#frame.className) return this.#fail(playground.interruption);
      this.#settle();
      this.#fire("result", { report: playground.isStale ? undefined : this.report, diagnostics: this.diagnostics });
    });
    this.#view = view;
    this.#passLook();
    this.#frame.append(view);
    this.#open();
  }

  #passLook(): void {
    if (!this.#view) return;
    this.#view.panes = this.getAttribute("panes");
    this.#view.theme = this.getAttribute("theme");
    this.#view.readonly = this.hasAttribute("readonly");
    this.#view.playgroundAddress = this.getAttribute("playground") ?? playgroundAddress;
  }

  #open(): void {
    this.#opened = this.#fetchAndOpen();
  }

  async #fetchAndOpen(): Promise<void> {
    const view = this.#view;
    if (!view) return;
    const opening = ++this.#openings;
    const [src, name, kernel] = ["src", "compare-src", "kernel"].map((name) => this.getAttribute(name) ?? undefined);
    try {
      const source = this.#source ?? (src ? await view.download(src, kernel) : sourceIn(this));
      const original: PlaygroundDocument = {
        source,
        options: optionsOf(this),
        clangOptions: this.getAttribute("clang-options") || undefined,
        kernel,
        launch: this.getAttribute("launch") ?? LAUNCH_COMMENT.exec(source)?.[1],
        rivalText: name ? { source: await view.download(name, kernel), name, isBaseline: false } : undefined,
      };
      if (opening === this.#openings) view.open(original, [...document.querySelectorAll(TAG)].indexOf(this));
    } catch (error) {
      if (opening === this.#openings) this.#fail((error as Error).message);
    }
  }

  #fail(reason: string): void {
    this.#settle(reason);
    this.#fire("error", { message: this.#message.textContent });
  }

  #settle(failure?: string): void {
    clearTimeout(this.#slowTimer);
    this.#failure = failure;
    this.#frame.className = failure ? "" : "live";
    this.#frame.style.minHeight = "";
    this.#explain();
  }

  /** A policy's violation may be reported before or after the failure that it causes. */
  #explain = (): void => {
    this.#message.textContent = this.#failure ? `This example is not live. ${policyAdvice() ?? this.#failure}` : "";
    this.#retry.hidden = !this.#failure || !!policyAdvice();
  };

  #fire(name: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(`regatta-${name}`, { detail, bubbles: true }));
  }
}
