/** What a widget shows once it is live: the playground's own components, laid out for a column of text. */
import { css, html, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import type { Options } from "../src/compiler/types.ts";
import { type PlaygroundDocument, readOptions, sameWriting } from "../src/model/document.ts";
import { hasFiles, readFile } from "../src/model/files.ts";
import { FrontEnd } from "../src/model/front-end.ts";
import { encodeLink } from "../src/model/link.ts";
import { Playground } from "../src/model/playground.ts";
import { isPaneName, type PaneName, panesFor } from "../src/panes/registry.ts";
import { counted } from "../src/ui/controls.ts";
import {
  allocatorField,
  CAPTIONS,
  type Count,
  contractionField,
  countField,
  gpuField,
  kernelField,
} from "../src/ui/option-fields.ts";
import { base, tokens } from "../src/ui/styles.ts";
import { prose } from "../src/ui/syntax.ts";
import { element, Query, View } from "../src/ui/view.ts";
import { paneGroups } from "./attributes.ts";
import { clang, client } from "./client.ts";
import { Kept } from "./keeping.ts";
import { editorHeight, PANE_HEIGHT, PANE_MIN_WIDTH } from "./size.ts";
import { isDark, watchTheme } from "./theme.ts";
import "../src/panes/editor.ts";
import "../src/ui/clang-bar.ts";
import "../src/ui/status.ts";
import "../src/ui/tabs.ts";
import "../src/ui/tour.ts";

const USUAL_PANES: PaneName[] = ["assembly", "ir", "trace", "graph", "ranges", "flow", "passes", "run"];
const USUAL_BUILD_PANES: PaneName[] = ["assembly", "cards", "loops", "graph", "ranges", "flow", "run"];

/** For work that a keystroke's result need not wait for. */
const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export const createView = (): WidgetView => document.createElement("rg-widget") as WidgetView;

@element("rg-widget")
export class WidgetView extends View {
  static override styles = [
    // Nothing is inherited from the host's page.
    css`:host { all: initial; display: block; direction: ltr; }`,
    tokens,
    base,
    css`
      .frame { overflow: hidden; border: 1px solid var(--rg-line); border-radius: var(--regatta-radius, 6px); background: var(--rg-surface); }
      /* A click anywhere in it takes the focus, so that the next key is the widget's too. */
      .frame:focus { outline: none; }
      .toolbar { gap: 4px 12px; background: var(--rg-raised); }
      .toolbar a { padding-block: 4px; white-space: nowrap; }
      select { max-width: min(280px, 100%); }
      rg-editor { height: auto; --text-height: var(--regatta-editor-height, var(--editor-height)); --problems-height: 160px; }
      .figures { display: flex; flex-wrap: wrap; gap: 0 16px; min-height: 31px; padding: 6px 12px; border-top: 1px solid var(--rg-line); background: var(--rg-raised); font-variant-numeric: tabular-nums; }
      .panes { display: flex; flex-wrap: wrap; gap: 1px; padding-block: 1px; background: var(--rg-line); }
      rg-tabs { flex: 1 1 ${PANE_MIN_WIDTH - 2}px; height: var(--regatta-pane-height, ${PANE_HEIGHT}px); }
    `,
  ];

  override playground = new Playground(client, new FrontEnd(clang));

  @property({ attribute: false }) panes: string | null = null;
  @property({ attribute: false }) theme: string | null = null;
  @property({ attribute: false }) readonly = false;
  @property({ attribute: false }) playgroundAddress = "";
  /** What the page's author wrote. */
  @state() original?: PlaygroundDocument;

  /** What there is to say of the file that was last dropped. */
  @state() private notice = "";

  #fragment = new Query<string>(this);
  #kept?: Kept;
  /** The counts that have been in force. Each keeps its field, also while that is empty. */
  #counts = new Set<Count>(["maxVgprs"]);
  #hasContraction = false;
  #hasGpu = false;
  #stopWatchingTheme?: () => void;

  constructor() {
    super();
    // Hosts spare only form fields from their shortcuts, so an arrow key in the editor would turn the page.
    for (const name of ["keydown", "keypress", "keyup"]) this.addEventListener(name, (key) => key.stopPropagation());
    for (const name of ["open", "edit"]) this.playground.addEventListener(name, () => this.#keep());
    this.addEventListener("dragover", (event) => hasFiles(event) && !this.readonly && event.preventDefault());
    this.addEventListener("drop", (event) => this.#dropped(event));
  }

  /** The text at an address, or the assembly of a binary there. Rejects with a message for the reader. */
  async download(address: string, kernel?: string): Promise<string> {
    const content = await fetch(address)
      .then((response) =>
        response.ok ? response.blob() : Promise.reject(new Error(`the server answered ${response.status}`)),
      )
      .catch((error: Error) => Promise.reject(new Error(`${address} could not be read: ${error.message}.`)));
    return (await readFile(this.playground, new File([content], address), kernel)).source;
  }

  async #dropped(event: DragEvent): Promise<void> {
    const file = event.dataTransfer?.files[0];
    if (!file || this.readonly) return;
    event.preventDefault();
    try {
      const { source, objects = [] } = await readFile(this.playground, file);
      this.playground.open({ source, options: {} });
      this.notice =
        objects.length > 1
          ? `This is the first of ${objects.length} code objects in ${file.name}. The playground opens the others.`
          : "";
    } catch (error) {
      this.notice = (error as Error).message;
    }
  }

  /** `place` counts the page's widgets. The first text gives way to what the reader made of it earlier in this tab. */
  open(original: PlaygroundDocument, place: number): void {
    const isFirst = this.playground.revision === 0 && this.playground.diagnostics.length === 0;
    this.original = original;
    this.#kept = new Kept(original, place);
    this.playground.open((isFirst && !this.readonly && this.#kept.read()) || original);
  }

  reset(): void {
    this.notice = "";
    if (this.original) this.playground.open(this.original);
  }

  /** Changes what the author set, and keeps the rest as the reader has it. */
  amend(change: Partial<PlaygroundDocument>): void {
    if (!this.original) return;
    this.original = { ...this.original, ...change };
    // A new launch may be for another kernel than the one on show.
    this.playground.edit("launch" in change ? { ...change, kernel: this.playground.document.kernel } : change);
  }

  amendOptions(change: Options): void {
    if (!this.original) return;
    this.original = { ...this.original, options: readOptions({ ...this.original.options, ...change }) };
    this.#changeOptions(change);
  }

  #changeOptions(change: Options): void {
    this.playground.edit({ options: readOptions({ ...this.playground.document.options, ...change }) });
  }

  #keep(): void {
    if (this.original) this.#kept?.write(this.playground.document, this.original);
  }

  /** The button goes out of use, so the focus moves to where Undo brings the reader's text back. */
  #resetByButton(): void {
    this.reset();
    this.renderRoot.querySelector<HTMLElement>("rg-editor")?.focus();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.setAttribute("exportparts", "frame, toolbar, editor, tour, figures, pane, status");
    this.#stopWatchingTheme = watchTheme(() => this.requestUpdate());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stopWatchingTheme?.();
    this.playground.release();
  }

  protected override willUpdate(): void {
    const dark = isDark(this.theme);
    this.style.colorScheme = dark ? "dark" : "light";
    if (dark !== this.playground.isDark) this.playground.setDark(dark);
    if (this.readonly !== this.playground.isReadonly) this.playground.setReadonly(this.readonly);
  }

  protected override render(): unknown {
    const { playground, original } = this;
    if (!original) return nothing;
    return html`<div class="frame" part="frame" role="group" tabindex="-1" aria-label="Regatta example">
      ${this.#renderToolbar(original)}
      ${this.notice ? html`<p class="toolbar warn" role="alert"><span>${prose(this.notice)}</span></p>` : nothing}
      <rg-clang .playground=${playground}></rg-clang>
      <rg-editor part="editor" .style=${`--editor-height: ${Math.max(editorHeight(original.source), editorHeight(playground.document.source))}px`} .playground=${playground} undoesOpening></rg-editor>
      <rg-tour part="tour" .playground=${playground}></rg-tour>
      <p class="figures" part="figures" role="status" aria-label="Figures">${this.#renderFigures()}</p>
      <div class="panes">
        ${this.#groups().map((panes) => html`<rg-tabs part="pane" .playground=${playground} .panes=${panes}></rg-tabs>`)}
      </div>
      <rg-status part="status" .playground=${playground}></rg-status>
    </div>`;
  }

  #groups(): PaneName[][] {
    const { isBuild } = this.playground;
    const groups = paneGroups(this.panes).map((names) => panesFor(names.filter(isPaneName), this.playground));
    const known = groups.filter((names) => names.length > 0);
    return known.length > 0 ? known : [isBuild ? USUAL_BUILD_PANES : USUAL_PANES];
  }

  #renderToolbar(original: PlaygroundDocument): TemplateResult {
    const { playground } = this;
    const { document } = playground;
    const fragment = this.#fragment.ask(document, () => afterPaint().then(() => encodeLink(document)));
    const settings = ({ options, kernel, rival }: PlaygroundDocument) => JSON.stringify([options, kernel, rival]);
    const isOriginal = sameWriting(document, original) && settings(document) === settings(original);
    return html`<div class="toolbar" part="toolbar">
      ${kernelField(playground)}
      ${this.readonly ? nothing : this.#renderOptions(document.options)}
      <span class="spacer"></span>
      ${this.readonly ? nothing : html`<button ?disabled=${isOriginal} @click=${this.#resetByButton}>Reset</button>`}
      <a href=${fragment ? this.playgroundAddress + fragment : nothing} target="_blank" rel="noopener">Open in the playground</a>
    </div>`;
  }

  #renderOptions(options: Options): TemplateResult {
    const change = (changed: Options) => this.#changeOptions(changed);
    if (this.playground.isBuild) return countField(options, "dynamicLds", change);
    for (const name of Object.keys(CAPTIONS) as Count[]) if (options[name] !== undefined) this.#counts.add(name);
    this.#hasContraction ||= !!options.fpContract;
    this.#hasGpu ||= !!options.target;
    return html`
      ${this.#hasGpu ? gpuField(options, change) : nothing}
      ${allocatorField(options, change)}
      ${[...this.#counts].map((name) => countField(options, name, change))}
      ${this.#hasContraction ? contractionField(options, change) : nothing}
      ${options.dppCombine === false ? html`<span class="muted">DPP combine off</span>` : nothing}
      ${options.antiDep === false ? html`<span class="muted">Anti-dependences off</span>` : nothing}
    `;
  }

  #renderFigures(): unknown {
    const report = this.playground.function;
    if (!report) return nothing;
    const { vgprs, sgprs, occupancy, findings, spillsWithCallees: spills } = report;
    return html`
      <span>${counted(vgprs.used, "VGPR")}</span>
      <span>${counted(sgprs.used, "SGPR")}</span>
      ${occupancy ? html`<span>${occupancy.isCeiling ? "At most " : ""}${counted(occupancy.waves, "wave")} per SIMD</span>` : nothing}
      ${spills.stores + spills.reloads ? html`<span class="warn">${counted(spills.stores, "spill")}, ${counted(spills.reloads, "reload")}</span>` : html`<span>No spills</span>`}
      <span>${counted(report.instructions, "instruction")}</span>
      ${findings.length ? html`<span class="warn">${counted(findings.length, "finding")}</span>` : nothing}
    `;
  }
}
