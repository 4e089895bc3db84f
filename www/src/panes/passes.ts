import { html, type TemplateResult } from "lit";
import type { DiffRow } from "../compiler/diff.ts";
import type { Pass, Selection } from "../compiler/types.ts";
import { choice, iconButton } from "../ui/controls.ts";
import { DiffView } from "../ui/diff-list.ts";
import { highlight } from "../ui/syntax.ts";
import { element, Query } from "../ui/view.ts";

@element("rg-passes")
export class Passes extends DiffView {
  protected readonly listLabel = "The IR after the pass";

  #passes = new Query<Pass[]>(this);

  /** The revision and the function that the rows are of. */
  #fetched?: string;

  private get pass(): number {
    return this.playground.view.pass ?? 0;
  }

  protected override rowsKey(): number {
    return this.pass;
  }

  protected async fetchRows(start: number, count: number) {
    const { revision, functionIndex } = this.playground;
    const page = await this.playground.ask("passRows", functionIndex, this.pass, start, count);
    this.#fetched = `${revision} ${functionIndex}`;
    return page;
  }

  /** A kernel's directives would fill the pane. */
  protected override firstRow(): number | undefined {
    const { revision, functionIndex } = this.playground;
    return this.#fetched === `${revision} ${functionIndex}` ? Math.max(0, (this.page?.firstCode ?? 0) - 2) : undefined;
  }

  protected override reveal({ sourceLines }: Selection): void {
    this.showFound(this.playground.ask("passRowOf", this.playground.functionIndex, this.pass, sourceLines));
  }

  protected override renderHeader(): TemplateResult {
    // The list never changes, but a request for it may fail with the compiler.
    const fetch = async () => (await this.playground.ask("passes")).rows;
    const passes = this.#passes.value ?? this.#passes.ask(this.playground.revision, fetch) ?? [];
    const show = (pass: number) => {
      if (!passes[pass]) return;
      this.playground.setView({ pass });
      this.revealAgain();
    };
    return html`<div class="toolbar">
      ${iconButton("back", "Previous pass", () => show(this.pass - 1))}
      ${choice(
        "After the pass",
        passes.map((name, at) => [at, `${at + 1}. ${name}`] as const),
        this.pass,
        show,
      )}
      ${iconButton("forward", "Next pass", () => show(this.pass + 1))}
      <span class="spacer"></span>
      ${this.pass ? this.renderChanges() : ""}
    </div>`;
  }

  protected override rowClass({ changed, after }: DiffRow): string {
    return changed ? (after ? "added" : "removed") : "";
  }

  protected renderRow({ changed, before, after }: DiffRow): TemplateResult {
    return html`<span role="gridcell" class="muted">${changed ? (after ? "+" : "−") : " "}</span
      ><span role="gridcell">${highlight((after ?? before)?.text ?? "")}</span>`;
  }
}
