/** What a widget shows once it is live: the playground's own components, laid out for a column of text. */
import { css, html, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import type { Options } from "../src/compiler/types.ts";
import { type PlaygroundDocument, readOptions } from "../src/model/document.ts";
import { encodeLink } from "../src/model/link.ts";
import { Playground } from "../src/model/playground.ts";
import { isPaneName, type PaneName } from "../src/panes/registry.ts";
import { choice, counted } from "../src/ui/controls.ts";
import { allocatorField, countField, optionFields } from "../src/ui/option-fields.ts";
import { base, tokens } from "../src/ui/styles.ts";
import { element, Query, View } from "../src/ui/view.ts";
import { paneGroups } from "./attributes.ts";
import { client } from "./client.ts";
import { editorHeight, PANE_HEIGHT, PANE_MIN_WIDTH } from "./size.ts";
import { isDark, watchTheme } from "./theme.ts";
import "../src/panes/editor.ts";
import "../src/ui/status.ts";
import "../src/ui/tabs.ts";

const USUAL_PANES: PaneName[] = ["assembly", "trace", "graph", "ranges", "flow", "passes", "run"];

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
    optionFields,
    css`
      .frame { overflow: hidden; border: 1px solid var(--rg-line); border-radius: var(--regatta-radius, 6px); background: var(--rg-surface); }
      .toolbar { gap: 4px 12px; background: var(--rg-raised); }
      .toolbar a { padding-block: 4px; white-space: nowrap; }
      select { max-width: 160px; }
      rg-editor { height: var(--regatta-editor-height, var(--editor-height)); }
      .figures { display: flex; flex-wrap: wrap; gap: 0 16px; min-height: 31px; padding: 6px 12px; border-top: 1px solid var(--rg-line); background: var(--rg-raised); font-variant-numeric: tabular-nums; }
      .panes { display: flex; flex-wrap: wrap; gap: 1px; padding-block: 1px; background: var(--rg-line); }
      rg-tabs { flex: 1 1 ${PANE_MIN_WIDTH - 2}px; height: var(--regatta-pane-height, ${PANE_HEIGHT}px); }
    `,
  ];

  override playground = new Playground(client);

  @property({ attribute: false }) panes: string | null = null;
  @property({ attribute: false }) theme: string | null = null;
  @property({ attribute: false }) readonly = false;
  @property({ attribute: false }) playgroundAddress = "";
  /** What the page's author wrote. */
  @state() original?: PlaygroundDocument;

  #fragment = new Query<string>(this);
  #stopWatchingTheme?: () => void;

  constructor() {
    super();
    // Hosts spare only form fields from their shortcuts, so an arrow key in the editor would turn the page.
    for (const name of ["keydown", "keypress", "keyup"]) this.addEventListener(name, (key) => key.stopPropagation());
  }

  open(original: PlaygroundDocument): void {
    this.original = original;
    this.reset();
  }

  reset(): void {
    if (this.original) this.playground.open(this.original);
  }

  /** Changes what the author set, and keeps the reader's text. */
  amend(change: Partial<PlaygroundDocument>): void {
    if (!this.original) return;
    this.original = { ...this.original, ...change };
    this.playground.edit(change);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.setAttribute("exportparts", "frame, toolbar, editor, figures, pane, status");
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
  }

  protected override render(): unknown {
    const { playground, original } = this;
    if (!original) return nothing;
    return html`<div class="frame" part="frame" role="group" aria-label="Regatta example">
      ${this.#renderToolbar(original)}
      <rg-editor part="editor" .style=${`--editor-height: ${editorHeight(original.source)}px`} .playground=${playground} .readonly=${this.readonly}></rg-editor>
      <p class="figures" part="figures" role="status" aria-label="Figures">${this.#renderFigures()}</p>
      <div class="panes">
        ${this.#groups().map((panes) => html`<rg-tabs part="pane" .playground=${playground} .panes=${panes}></rg-tabs>`)}
      </div>
      <rg-status part="status" .playground=${playground}></rg-status>
    </div>`;
  }

  #groups(): PaneName[][] {
    const groups = paneGroups(this.panes).map((names) => names.filter(isPaneName));
    const known = groups.filter((names) => names.length > 0);
    return known.length > 0 ? known : [USUAL_PANES];
  }

  #renderToolbar(original: PlaygroundDocument): TemplateResult {
    const { playground } = this;
    const { document } = playground;
    const kernels = playground.report?.functions.map(({ name }) => [name, name] as const) ?? [];
    const fragment = this.#fragment.ask(document, () => afterPaint().then(() => encodeLink(document)));
    const isOriginal = JSON.stringify({ ...document, view: undefined }) === JSON.stringify(original);
    return html`<div class="toolbar" part="toolbar">
      ${kernels.length > 1 ? choice("Kernel", kernels, playground.function?.name, (kernel) => playground.showKernel(kernel)) : nothing}
      ${this.readonly ? nothing : this.#renderOptions(document.options)}
      <span class="spacer"></span>
      ${this.readonly ? nothing : html`<button ?disabled=${isOriginal} @click=${() => this.reset()}>Reset</button>`}
      <a href=${fragment ? this.playgroundAddress + fragment : nothing} target="_blank" rel="noopener">Open in the playground</a>
    </div>`;
  }

  #renderOptions(options: Options): TemplateResult {
    const change = (changed: Options) => this.playground.edit({ options: readOptions({ ...options, ...changed }) });
    return html`
      ${allocatorField(options, change)}
      <label><span class="muted">VGPR cap</span>${countField("VGPR cap", options, "maxVgprs", (maxVgprs) => change({ maxVgprs }))}</label>
    `;
  }

  #renderFigures(): unknown {
    const report = this.playground.function;
    if (!report) return nothing;
    const { vgprs, sgprs, occupancy, spills } = report;
    return html`
      <span>${counted(vgprs.used, "VGPR")}</span>
      <span>${counted(sgprs.used, "SGPR")}</span>
      ${occupancy ? html`<span>${counted(occupancy.waves, "wave")} per SIMD</span>` : nothing}
      ${spills.stores + spills.reloads ? html`<span class="warn">${counted(spills.stores, "spill")}, ${counted(spills.reloads, "reload")}</span>` : html`<span>No spills</span>`}
      <span>${counted(report.instructions, "instruction")}</span>
    `;
  }
}
