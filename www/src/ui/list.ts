import { type CSSResultGroup, css, html, nothing, type TemplateResult } from "lit";
import { query, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { Rows, Selection, Target } from "../compiler/types.ts";
import { base, pane } from "./styles.ts";
import { Query, View } from "./view.ts";

const ROW_HEIGHT = 20;
/** Browsers cap an element's height. A longer list scrolls faster than its rows are high. */
const MAX_HEIGHT = 8_000_000;
/** Rows kept beyond those in sight: few while the list changes, and more at rest, for scrolling and the browser's search. */
const MARGIN = { busy: 2, scrolling: 24, resting: 120 };
const REST_MS = 500;

/** Where a row is brought to. "near" moves the list as little as will do. */
type Place = "top" | "middle" | "near";

/** A pane of rows that are fetched and drawn a window at a time, and walked with the keyboard. */
export abstract class ListView<Row, Page extends Rows<Row> = Rows<Row>> extends View {
  static override styles: CSSResultGroup = [
    base,
    pane,
    css`
      /* Contained, and no flex item, the list is laid out without the rest of the page. */
      .room { flex: 1; min-height: 0; contain: strict; }
      /* The widest row changes with the window, and a scroll bar that came and went would move the rows. */
      .list { position: relative; height: 100%; overflow: scroll auto; overflow-anchor: none; contain: strict; }
      .extent { display: flow-root; overflow-y: clip; }
      /* Scrolled past, the window sticks to the edge, so that the list is never blank while rows are fetched. */
      .window { position: sticky; width: max-content; min-width: 100%; }
      .row { display: flex; align-items: center; gap: 8px; height: ${ROW_HEIGHT}px; padding: 0 8px; white-space: pre; cursor: default; }
      .row.lit { background: var(--rg-lit); box-shadow: inset 2px 0 var(--rg-accent); }
      .list:focus-visible { outline: none; }
      .list:focus-visible .cursor { outline: 1.5px solid var(--rg-accent); outline-offset: -1.5px; }
      .row[aria-current="true"] { outline: 1.5px solid var(--rg-accent); outline-offset: -1.5px; }
      .row > * { flex: none; }
      .gutter { min-width: 4ch; color: var(--rg-muted); text-align: right; user-select: none; }
    `,
  ];

  @state() private top = 0;
  @state() private height = 400;
  @state() private margin = MARGIN.busy;
  @state() protected cursor = 0;
  @query(".list") private list!: HTMLElement;

  #page = new Query<Page & { start: number; contentKey: string }>(this);
  #resizes = new ResizeObserver(([entry]) => {
    this.height = entry?.contentRect.height ?? 0;
  });
  #contentKey?: string;
  #refetches = 0;
  /** The document and the function whose first row was last brought to the top. */
  #subject?: string;
  #restTimer?: ReturnType<typeof setTimeout>;
  /** A row to show as soon as the list is long enough. */
  #wanted?: { index: number; place: Place };

  protected abstract readonly listLabel: string;
  protected abstract fetchRows(start: number, count: number): Promise<Page>;
  /** The cells of a row, each with the role `gridcell`. */
  protected abstract renderRow(row: Row, index: number): TemplateResult;
  protected abstract targetOf(row: Row, index: number, event?: Event): Target | undefined;
  protected abstract isLit(row: Row, index: number, selection: Selection): boolean;

  /** Whatever the rows depend on, apart from the compilation and the function on show. */
  protected rowsKey(): unknown {
    return undefined;
  }

  /** The row to bring to the top when a document is opened or a function chosen, once that is known. */
  protected firstRow(): number | undefined {
    return 0;
  }

  protected rowClass(_row: Row): string {
    return "";
  }

  /** Whether a row is marked as the one that the pane's buttons have gone to. */
  protected isCurrent(_index: number): boolean {
    return false;
  }

  protected renderHeader(): unknown {
    return nothing;
  }

  protected renderEmpty(): unknown {
    return nothing;
  }

  protected activate(row: Row, index: number, event?: Event): void {
    this.playground.pin(this.targetOf(row, index, event), this);
  }

  protected get page(): Page | undefined {
    return this.#page.value;
  }

  protected get topRow(): number {
    return this.#wanted?.place === "top" ? this.#wanted.index : Math.round((this.top * this.#gearing) / ROW_HEIGHT);
  }

  /** Shows the row that the compiler finds for the selection, unless another has been made meanwhile. */
  protected async showFound(row: Promise<number | undefined>): Promise<void> {
    const { pinned } = this.playground;
    const index = await row.catch(() => undefined);
    if (index !== undefined && index >= 0 && pinned === this.playground.pinned) this.showRow(index);
  }

  protected refetch(): void {
    this.#refetches++;
    this.requestUpdate();
  }

  /** Moves the cursor to a row, and scrolls to it. */
  protected showRow(index: number, place: Place = "near"): void {
    this.cursor = index;
    this.#wanted = { index, place };
    this.requestUpdate();
  }

  override async connectedCallback(): Promise<void> {
    super.connectedCallback();
    await this.updateComplete;
    if (!this.isConnected) return;
    this.#resizes.observe(this.list);
    this.list.scrollTop = this.top;
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#resizes.disconnect();
  }

  /** Pixels of rows that pass for each pixel scrolled. */
  get #gearing(): number {
    const full = (this.page?.total ?? 0) * ROW_HEIGHT;
    return full <= MAX_HEIGHT ? 1 : (full - this.height) / (MAX_HEIGHT - this.height);
  }

  get #rowsInSight(): number {
    return Math.ceil(this.height / ROW_HEIGHT);
  }

  protected override willUpdate(): void {
    const { revision, functionIndex, report, compiledOpening, pinned, picks } = this.playground;
    if (!report) return;
    const subject = `${compiledOpening} ${functionIndex} ${picks}`;
    const firstRow = subject === this.#subject ? undefined : this.firstRow();
    if (firstRow !== undefined) {
      this.#subject = subject;
      if (!pinned) this.showRow(firstRow, "top");
    }
    const contentKey = JSON.stringify([revision, functionIndex, this.rowsKey()]);
    if (contentKey !== this.#contentKey) {
      this.#contentKey = contentKey;
      this.#stir();
    }
    // A wide window moves in strides.
    const stride = Math.ceil(this.margin / 4);
    const start = Math.max(0, Math.floor((this.top * this.#gearing) / ROW_HEIGHT / stride) * stride - this.margin);
    const count = this.#rowsInSight + 2 * this.margin + stride;
    const fetch = async () => ({ ...(await this.fetchRows(start, count)), start, contentKey });
    this.#page.ask([contentKey, start, count, this.#refetches], fetch);
  }

  #stir(): void {
    this.margin = MARGIN.busy;
    clearTimeout(this.#restTimer);
    this.#restTimer = setTimeout(() => {
      this.margin = MARGIN.resting;
    }, REST_MS);
  }

  protected override render(): TemplateResult {
    const { total = 0, start = 0, rows = [] } = this.#page.value ?? {};
    const extent = Math.min(total * ROW_HEIGHT, MAX_HEIGHT);
    const tall = rows.length * ROW_HEIGHT;
    const offset = Math.min(Math.max(start * ROW_HEIGHT - this.top * (this.#gearing - 1), -tall), extent);
    const hasCursor = this.cursor >= start && this.cursor < start + rows.length;
    return html`
      ${this.renderHeader()}
      ${this.#page.error ? html`<p class="empty">${this.#page.error}</p>` : this.page && !total ? this.renderEmpty() : nothing}
      <div class="room"><div
        class="list mono"
        role="grid"
        tabindex="0"
        aria-label=${this.listLabel}
        aria-rowcount=${total}
        aria-activedescendant=${hasCursor ? `row-${this.cursor}` : nothing}
        @scroll=${this.#scrolled}
        @keydown=${this.#keyDown}
        @wheel=${this.#gearing > 1 ? this.#wheel : nothing}
        @pointermove=${this.#pointed}
        @pointerleave=${() => this.playground.hover()}
        @click=${this.#clicked}
      >
        <div class="extent" .style=${`height: ${extent}px`}>
          <div .style=${`height: ${Math.max(offset, 0)}px; margin-top: ${Math.min(offset, 0)}px`}></div>
          <div class="window" role=${rows.length ? "rowgroup" : nothing} .style=${`inset-block: ${Math.min(this.height - tall, 0)}px`}>
            ${repeat(
              rows,
              (_, at) => start + at,
              (row, at) => this.#renderRow(row, start + at),
            )}
          </div>
        </div>
      </div></div>
    `;
  }

  /** A row keeps its element while the window moves, so that a click or a selection of text stays with the row. */
  #renderRow(row: Row, index: number): TemplateResult {
    const { selection } = this.playground;
    const isLit = !!selection && this.isLit(row, index, selection);
    const classes = `row ${this.rowClass(row)} ${isLit ? "lit" : ""} ${index === this.cursor ? "cursor" : ""}`;
    return html`<div id="row-${index}" class=${classes} role="row" aria-rowindex=${index + 1} aria-selected=${isLit} aria-current=${this.isCurrent(index) || nothing}>${this.renderRow(row, index)}</div>`;
  }

  protected override updated(): void {
    if (!this.#wanted || this.#wanted.index >= (this.page?.total ?? 0)) return;
    const above = this.#wanted.index * ROW_HEIGHT - this.list.scrollTop * this.#gearing;
    const height = this.list.clientHeight;
    const { place } = this.#wanted;
    const isNear = place === "near" && above > -2 * ROW_HEIGHT && above < height + ROW_HEIGHT;
    const goal = isNear ? Math.min(Math.max(above, 0), height - ROW_HEIGHT) : height / 3;
    this.list.scrollTop += (above - (place === "top" ? 0 : goal)) / this.#gearing;
    // The list may yet grow, and until then stops short.
    if (this.#page.value?.contentKey === this.#contentKey) this.#wanted = undefined;
    this.#scrolled();
  }

  /** The wheel moves the rows as far as it does in any list. */
  #wheel = {
    passive: false,
    handleEvent: (event: WheelEvent) => {
      if (event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      this.list.scrollBy(event.deltaX, event.deltaY / this.#gearing);
    },
  };

  #scrolled(): void {
    if (this.list.scrollTop === this.top) return;
    // After a jump, the rows in sight should not wait for hundreds that are not.
    if (Math.abs(this.list.scrollTop - this.top) * this.#gearing > this.height) this.#stir();
    else this.margin = Math.max(this.margin, MARGIN.scrolling);
    this.top = this.list.scrollTop;
  }

  #rowAt(event: Event): [Row, number] | undefined {
    const index = Number((event.target as Element).closest(".row")?.getAttribute("aria-rowindex")) - 1;
    const row = this.#page.value?.rows[index - this.#page.value.start];
    return row && [row, index];
  }

  #pointed(event: PointerEvent): void {
    const found = this.#rowAt(event);
    if (event.pointerType !== "touch") this.playground.hover(found && this.targetOf(...found, event));
  }

  #clicked(event: Event): void {
    const found = this.#rowAt(event);
    if (!found) return;
    this.cursor = found[1];
    this.activate(...found, event);
  }

  async #keyDown(event: KeyboardEvent): Promise<void> {
    const total = this.page?.total ?? 0;
    const pageRows = this.#rowsInSight - 1;
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: pageRows,
      PageUp: -pageRows,
      End: total,
      Home: -total,
      Enter: 0,
    };
    const move = moves[event.key];
    if (move === undefined || total === 0) return;
    event.preventDefault();
    const index = Math.min(Math.max(this.cursor + move, 0), total - 1);
    this.showRow(index);
    const [row] = (await this.fetchRows(index, 1)).rows;
    if (row && move === 0) this.activate(row, index);
    else if (row) this.playground.pin(this.targetOf(row, index), this);
  }
}
