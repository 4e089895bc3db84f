import { css, html, type TemplateResult } from "lit";
import type { Level, Selection, Target, TraceFilter, TraceRow, TraceRows } from "../compiler/types.ts";
import type { ViewState } from "../model/document.ts";
import { choice, counted, glyph, inputText } from "../ui/controls.ts";
import { ListView } from "../ui/list.ts";
import { highlightNames, nameAt } from "../ui/syntax.ts";
import { element } from "../ui/view.ts";

const LEVELS: [Level, string][] = [
  ["summary", "Outcomes"],
  ["step", "Steps"],
  ["detail", "Everything"],
];

@element("rg-trace")
export class Trace extends ListView<TraceRow, TraceRows> {
  static override styles = [
    ListView.styles,
    css`
      input { flex: 1; width: 70px; }
      progress { width: 44px; }
      .heading { background: var(--rg-raised); font: 600 12px var(--rg-sans); cursor: pointer; }
      .heading span { display: flex; align-items: center; gap: 6px; }
      .heading .muted { font-weight: 400; }
    `,
  ];

  protected readonly listLabel = "Events";

  private get folded(): string[] {
    return this.playground.view.traceFolded ?? [];
  }

  get #isSearching(): boolean {
    return !!this.page && this.page.searched < 1;
  }

  protected override rowsKey(): TraceFilter {
    const { traceLevel: level = "step", tracePass: pass, traceSearch: search = "" } = this.playground.view;
    return { function: this.playground.functionIndex, level, pass, search, folded: this.folded };
  }

  protected async fetchRows(start: number, count: number) {
    const page = await this.playground.ask("traceRows", this.rowsKey(), start, count);
    if (page.level !== this.playground.recordedAt) {
      this.playground.recordedAt = page.level;
      if (this.playground.pinned?.target.kind === "event") this.playground.pin();
    }
    if (page.searched < 1) this.refetch();
    return page;
  }

  protected targetOf({ event: index }: TraceRow, _: number, event?: Event): Target | undefined {
    return index === undefined ? undefined : { kind: "event", index, name: event && nameAt(event) };
  }

  protected isLit(row: TraceRow, _: number, selection: Selection): boolean {
    if (selection.event !== undefined) return row.event === selection.event;
    return (
      selection.function === this.playground.functionIndex && row.values.some((id) => selection.values.includes(id))
    );
  }

  protected override activate(row: TraceRow, index: number, event?: Event): void {
    if (row.event !== undefined) super.activate(row, index, event);
    else {
      const others = this.folded.filter((pass) => pass !== row.pass);
      this.playground.setView({ traceFolded: this.folded.includes(row.pass) ? others : [...others, row.pass] });
    }
  }

  protected override reveal({ event, values }: Selection): void {
    this.showFound(this.playground.ask("traceRowOf", this.rowsKey(), event, new Uint32Array(values)));
  }

  protected override rowClass(row: TraceRow): string {
    return row.event === undefined ? "heading" : "";
  }

  protected override renderHeader(): TemplateResult {
    const { level, pass, search } = this.rowsKey();
    const present = new Set([...(this.page?.passes ?? []), ...(pass ? [pass] : [])]);
    const passes = [[undefined, "All passes"] as const, ...[...present].map((name) => [name, name] as const)];
    const filter = (change: ViewState) => {
      this.playground.setView(change);
      this.showRow(0);
    };
    return html`<div class="toolbar">
      <input type="search" aria-label="Search the trace" placeholder="Search" .value=${search}
        @input=${(event: Event) => filter({ traceSearch: inputText(event) })} />
      ${this.#isSearching ? html`<progress aria-label="Searching" .value=${this.page?.searched}></progress>` : ""}
      ${choice("Pass", passes, pass, (tracePass) => filter({ tracePass }))}
      ${choice("Detail level", LEVELS, level, (traceLevel) => filter({ traceLevel }))}
      ${this.page?.dropped ? html`<span class="warn">${counted(this.page.dropped, "later event")} not kept</span>` : ""}
    </div>`;
  }

  protected override renderEmpty(): TemplateResult {
    return html`<p class="empty">${this.#isSearching ? "Searching…" : "No event matches."}</p>`;
  }

  protected renderRow(row: TraceRow): TemplateResult {
    if (row.event !== undefined) {
      return html`<span role="gridcell">${highlightNames(row.text)}</span>`;
    }
    const isOpen = !this.folded.includes(row.pass);
    return html`<span role="gridcell" aria-expanded=${isOpen}
      >${glyph(isOpen ? "down" : "forward")}${row.pass} <span class="muted">${counted(row.count, "event")}</span></span>`;
  }
}
