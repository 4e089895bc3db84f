import { css, html, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import type { GraphFilter, Rows, Selection, TableRow, Target } from "../compiler/types.ts";
import { ListView } from "../ui/list.ts";
import { highlight } from "../ui/syntax.ts";
import { element } from "../ui/view.ts";

/** The twin of a canvas: what it draws, as rows whose first holds the headings. */
abstract class TableView extends ListView<TableRow> {
  static override styles = [
    ListView.styles,
    css`
      .row > span { width: 66px; overflow: hidden; text-overflow: ellipsis; }
      .row > .name { width: 110px; }
      .row > span:last-child { width: auto; }
      [role="columnheader"] { color: var(--rg-muted); font-family: var(--rg-sans); }
    `,
  ];

  /** The columns that hold names, and so are wider. */
  protected abstract readonly nameColumns: number[];

  protected targetOf({ value }: TableRow): Target | undefined {
    return value === undefined ? undefined : { kind: "value", function: this.playground.functionIndex, id: value };
  }

  protected isLit({ value }: TableRow): boolean {
    return value !== undefined && !!this.playground.localSelection?.values.includes(value);
  }

  protected renderRow({ cells }: TableRow, index: number): TemplateResult {
    return html`${cells.map(
      (cell, column) =>
        html`<span role=${index ? "gridcell" : "columnheader"} class=${this.nameColumns.includes(column) ? "name" : ""}>${highlight(cell)}</span>`,
    )}`;
  }
}

@element("rg-graph-table")
export class GraphTable extends TableView {
  @property({ attribute: false }) filter!: GraphFilter;
  /** The moment of the allocation on show, if not its result. */
  @property({ attribute: false }) event?: number;

  protected readonly listLabel = "Values and their neighbours";
  protected readonly nameColumns = [0, 4];

  protected override rowsKey(): unknown {
    return [this.filter, this.event];
  }

  protected fetchRows(start: number, count: number): Promise<Rows<TableRow>> {
    return this.playground.ask("graphRows", this.filter, start, count, this.event);
  }

  protected override reveal({ values }: Selection): void {
    if (values.length > 0) this.showFound(this.playground.ask("graphRowOf", this.filter, values));
  }
}

@element("rg-ranges-table")
export class RangesTable extends TableView {
  @property() file: "vgprs" | "sgprs" = "vgprs";

  protected readonly listLabel = "Live ranges by register";
  protected readonly nameColumns = [1];

  protected override rowsKey(): string {
    return this.file;
  }

  protected fetchRows(start: number, count: number): Promise<Rows<TableRow>> {
    return this.playground.ask("rangeRows", this.playground.functionIndex, this.file, start, count);
  }

  protected override reveal({ values }: Selection): void {
    this.showFound(this.playground.ask("rangeRowOf", this.playground.functionIndex, this.file, values));
  }
}
