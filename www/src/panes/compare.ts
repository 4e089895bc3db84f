import { css, html, nothing, type TemplateResult } from "lit";
import type { DiffRow } from "../compiler/diff.ts";
import type { FunctionReport, Line, Options, Outcome, Selection } from "../compiler/types.ts";
import { DiffView } from "../ui/diff-list.ts";
import { highlight, prose } from "../ui/syntax.ts";
import { element, Query } from "../ui/view.ts";
import "../ui/settings.ts";

const FIGURES: [string, (report: FunctionReport) => number][] = [
  ["VGPRs", (report) => report.vgprs.used],
  ["SGPRs", (report) => report.sgprs.used],
  ["Waves", (report) => report.occupancy?.waves ?? 0],
  ["Instructions", (report) => report.instructions],
  ["Spills", (report) => report.spillsWithCallees.stores],
  ["Reloads", (report) => report.spillsWithCallees.reloads],
  ["Copies", (report) => report.inserted.copies],
  ["Waits", (report) => report.inserted.waits],
  ["Nops", (report) => report.inserted.nops],
];

@element("rg-compare")
export class Compare extends DiffView {
  static override styles = [
    DiffView.styles,
    css`
      .figures { flex: none; padding: 6px 10px; overflow-x: auto; border-bottom: 1px solid var(--rg-line); }
      .window { width: 100%; }
      @container (width < 560px) { .row { font-size: 10px; } }
      .row { gap: 1px; padding: 0; }
      .row > span { flex: 1; height: 100%; padding-inline: 6px; overflow: hidden; text-overflow: ellipsis; tab-size: 2; }
      .sides b { flex: 1; font-weight: 600; }
      .sides .rival { display: flex; flex: 1; align-items: center; gap: 6px; }
      rg-settings { flex: 1; }
    `,
  ];

  protected readonly listLabel = "Assembly under A and under B";

  #outcome = new Query<Outcome>(this);

  /** Until the user says otherwise, the same settings under another allocator. */
  protected override rowsKey(): Options {
    const { rival, options } = this.playground.document;
    return rival ?? { ...options, allocator: options.allocator === "color" ? "ssa" : "color" };
  }

  protected fetchRows(start: number, count: number) {
    return this.playground.ask("compareRows", this.playground.functionIndex, this.rowsKey(), start, count);
  }

  protected override reveal({ sourceLines }: Selection): void {
    this.showFound(this.playground.ask("compareRowOf", this.playground.functionIndex, this.rowsKey(), sourceLines));
  }

  protected override renderHeader(): unknown {
    const { function: own, functionIndex, revision } = this.playground;
    const options = this.rowsKey();
    const outcome = own && this.#outcome.ask([revision, options], () => this.playground.ask("compare", options));
    const rival = outcome?.report?.functions[functionIndex];
    const problem = outcome?.report ? undefined : outcome?.diagnostics[0];
    return html`
      <div class="toolbar" role="group" aria-label="Settings of B">
        <b>B</b>
        <rg-settings .options=${options} @options=${({ detail }: CustomEvent<Options>) => this.playground.edit({ rival: detail })}></rg-settings>
      </div>
      ${problem ? html`<p class="empty warn">B does not compile: ${prose(`${problem.message}; ${problem.remedy}`)}</p>` : nothing}
      ${own && rival ? this.#renderFigures(own, rival) : nothing}
      <div class="toolbar sides"><b>A: the page's settings</b><span class="rival"><b>B</b>${rival ? this.renderChanges() : nothing}</span></div>
    `;
  }

  #renderFigures(own: FunctionReport, rival: FunctionReport): TemplateResult {
    const row = (name: string, cell: (figure: (report: FunctionReport) => number) => unknown) =>
      html`<tr><th scope="row">${name}</th>${FIGURES.map(([, figure]) => html`<td class="figure">${cell(figure)}</td>`)}</tr>`;
    const signed = new Intl.NumberFormat("en", { signDisplay: "exceptZero" });
    return html`<div class="figures" role="group" tabindex="0" aria-label="Figures"><table>
      <tr><td></td>${FIGURES.map(([name]) => html`<th scope="col" class="figure">${name}</th>`)}</tr>
      ${row("A", (figure) => figure(own))}
      ${row("B", (figure) => figure(rival))}
      ${row("Change", (figure) => (figure(rival) === figure(own) ? "·" : html`<b>${signed.format(figure(rival) - figure(own))}</b>`))}
    </table></div>`;
  }

  protected renderRow({ changed, before, after }: DiffRow): TemplateResult {
    const side = (line: Line | undefined, look: string, sign: string) =>
      html`<span role="gridcell" class=${changed && line ? look : ""}>${changed && line ? sign : " "}${highlight(line?.text ?? "")}</span>`;
    return html`${side(before, "removed", "−")}${side(after, "added", "+")}`;
  }
}
