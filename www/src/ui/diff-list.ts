import { css, html, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import type { DiffRows } from "../compiler/desk.ts";
import type { DiffRow } from "../compiler/diff.ts";
import type { Selection, Target } from "../compiler/types.ts";
import { counted, iconButton } from "./controls.ts";
import { ListView } from "./list.ts";
import { nameAt } from "./syntax.ts";

/** A list of the rows of a diff, with a way from one change to the next. */
export abstract class DiffView extends ListView<DiffRow, DiffRows> {
  static override styles = [
    ListView.styles,
    css`
      .removed { background: var(--rg-warn-fill); }
      .added { background: var(--rg-added); }
    `,
  ];

  @state() private visited?: { row: number; of: string };

  protected targetOf({ before, after }: DiffRow, _: number, event?: Event): Target | undefined {
    const line = after?.sourceLine ?? before?.sourceLine;
    return line === undefined ? undefined : { kind: "source", line, name: event && nameAt(event) };
  }

  protected isLit({ before, after }: DiffRow, _: number, { sourceLines }: Selection): boolean {
    return sourceLines.includes(after?.sourceLine ?? before?.sourceLine ?? 0);
  }

  get #subject(): string {
    return JSON.stringify([this.playground.revision, this.playground.functionIndex, this.rowsKey()]);
  }

  /** The first row of the change that was last gone to. */
  get #current(): number | undefined {
    return this.visited?.of === this.#subject ? this.visited.row : undefined;
  }

  protected override isCurrent(index: number): boolean {
    return index === this.#current;
  }

  #tally(hunks: number[]): string {
    if (hunks.length === 0) return "No change";
    const at = hunks.indexOf(this.#current ?? -1);
    return at < 0 ? counted(hunks.length, "change") : `Change ${at + 1} of ${hunks.length}`;
  }

  protected renderChanges(): TemplateResult {
    const hunks = this.page?.hunks ?? [];
    const goTo = (row?: number) => {
      if (row === undefined) return;
      this.visited = { row, of: this.#subject };
      this.showRow(row, "middle");
    };
    return html`
      <span class="muted" role="status">${this.page ? this.#tally(hunks) : ""}</span>
      ${iconButton("up", "Previous change", () => goTo(hunks.findLast((row) => row < this.cursor) ?? hunks.at(-1)))}
      ${iconButton("down", "Next change", () => goTo(hunks.find((row) => row > this.cursor) ?? hunks[0]))}
    `;
  }
}
