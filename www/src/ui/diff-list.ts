import { css, html, type TemplateResult } from "lit";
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

  protected targetOf({ before, after }: DiffRow, _: number, event?: Event): Target | undefined {
    const line = after?.sourceLine ?? before?.sourceLine;
    return line === undefined ? undefined : { kind: "source", line, name: event && nameAt(event) };
  }

  protected isLit({ before, after }: DiffRow, _: number, { sourceLines }: Selection): boolean {
    return sourceLines.includes(after?.sourceLine ?? before?.sourceLine ?? 0);
  }

  protected renderChanges(): TemplateResult {
    const hunks = this.page?.hunks ?? [];
    const goTo = (row?: number) => row !== undefined && this.showRow(row);
    return html`
      <span class="muted" role="status">${hunks.length ? counted(hunks.length, "change") : "No change"}</span>
      ${iconButton("up", "Previous change", () => goTo(hunks.findLast((row) => row < this.cursor) ?? hunks.at(-1)))}
      ${iconButton("down", "Next change", () => goTo(hunks.find((row) => row > this.cursor) ?? hunks[0]))}
    `;
  }
}
