import { css, html, nothing, type TemplateResult } from "lit";
import { query } from "lit/decorators.js";
import { DEFAULT_GPU } from "../../api/options.ts";
import type { Comparison, Rival } from "../compiler/desk.ts";
import type { DiffRow } from "../compiler/diff.ts";
import type {
  FunctionDiff,
  FunctionReport,
  Line,
  LoopDiff,
  Options,
  Report,
  Selection,
  Target,
} from "../compiler/types.ts";
import { hasFiles } from "../model/files.ts";
import type { Lowering, Text } from "../model/front-end.ts";
import { counted, placeName } from "../ui/controls.ts";
import { DiffView } from "../ui/diff-list.ts";
import { link } from "../ui/links.ts";
import { highlight, prose } from "../ui/syntax.ts";
import { element, Query } from "../ui/view.ts";
import type { RivalBar } from "./rival.ts";
import "../ui/settings.ts";
import "./rival.ts";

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
  ["Findings", (report) => report.findings.length],
];

const signed = new Intl.NumberFormat("en", { signDisplay: "exceptZero" });

@element("rg-compare")
export class Compare extends DiffView {
  static override styles = [
    DiffView.styles,
    css`
      .changes { flex: 1 1 340px; overflow-wrap: anywhere; }
      .changes button { max-width: 100%; overflow: hidden; text-overflow: ellipsis; vertical-align: middle; }
      .changes ul { padding-left: 16px; }
      .changes li > span { display: inline-block; margin-left: 6px; }
      .figures { display: flex; flex: none; flex-wrap: wrap; align-items: start; gap: 4px 16px; max-height: 36%; padding: 6px 10px; overflow: auto; border-bottom: 1px solid var(--rg-line); }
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

  @query("rg-rival") private bar!: RivalBar;

  #comparison = new Query<Comparison>(this);
  /** B's text may be megabytes, so a count of its changes stands for it in keys. */
  #seen: { source?: string; version: number } = { version: 0 };

  constructor() {
    super();
    this.addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
    this.addEventListener("drop", (event) => {
      // Two files are both sides, and those are for the page to open.
      if (event.dataTransfer?.files.length !== 1) return;
      event.preventDefault();
      event.stopPropagation();
      this.bar.open(event.dataTransfer.files[0]);
    });
  }

  /** Until the user says otherwise, another text has the same settings, and the same text another allocator. */
  get #rival(): Rival {
    const { rival, rivalText, options } = this.playground.document;
    const usual: Options = rivalText
      ? options
      : { ...options, allocator: options.allocator === "color" ? "ssa" : "color" };
    return { source: this.#text && this.#lowering?.ir, options: rival ?? usual, isBaseline: !!rivalText?.isBaseline };
  }

  /** B's text, unless A's IR serves. Source means something else on another GPU, so it goes through clang again. */
  get #text(): Omit<Text, "options"> | undefined {
    const { document, language } = this.playground;
    const { source, clangOptions, rival, rivalText, options } = document;
    const isForOtherGpu = language && rival && (rival.target ?? DEFAULT_GPU) !== (options.target ?? DEFAULT_GPU);
    return rivalText ?? (isForOtherGpu ? { source, clangOptions } : undefined);
  }

  get #lowering(): Lowering | undefined {
    const { front, document } = this.playground;
    return front.lookUp("rival", { source: "", ...this.#text, options: document.rival ?? document.options });
  }

  /** Settings change nothing in a build, so it needs a second text. Source needs its IR. */
  get #lacksRival(): boolean {
    // The look-up is also what tells the front end that B no longer waits.
    const ir = this.#lowering?.ir;
    return this.#text ? ir === undefined : this.playground.isBuild;
  }

  protected override rowsKey(): unknown {
    const { source, ...rest } = this.#rival;
    if (source !== this.#seen.source) this.#seen = { source, version: this.#seen.version + 1 };
    return [this.#seen.version, rest, this.#lacksRival];
  }

  protected async fetchRows(start: number, count: number) {
    if (this.#lacksRival) return { total: 0, rows: [], hunks: [], firstCode: -1 };
    return this.playground.ask("compareRows", this.playground.functionIndex, this.#rival, start, count);
  }

  protected override targetOf({ assemblyLine: line }: DiffRow): Target | undefined {
    return line ? { kind: "assembly", line } : undefined;
  }

  protected override isLit({ assemblyLine = 0 }: DiffRow, _: number, { assemblyLines }: Selection): boolean {
    return assemblyLines.includes(assemblyLine);
  }

  protected override reveal({ assemblyLines }: Selection): void {
    if (this.#lacksRival) return;
    this.showFound(this.playground.ask("compareRowOf", this.playground.functionIndex, this.#rival, assemblyLines));
  }

  protected override renderHeader(): unknown {
    return html`<rg-rival .playground=${this.playground}></rg-rival>${this.#renderComparison()}`;
  }

  #renderLowering(): unknown {
    const { problems = [], failure } = this.#lowering ?? {};
    const error = problems.find(({ severity }) => severity === "error");
    const fault = failure ?? (error && `B does not compile: line ${error.line}: ${error.message}`);
    return html`<p class="empty ${fault ? "warn" : ""}">${fault ?? "B is source, and waits for clang."}</p>`;
  }

  #renderSettings(report?: Report): TemplateResult {
    return html`<div class="toolbar" role="group" aria-label="Settings of B">
      <rg-settings .options=${this.#rival.options} .gpu=${report?.target} .isForBuild=${!!report && !report.allocator}
        @options=${({ detail }: CustomEvent<Options>) => this.playground.edit({ rival: detail })}></rg-settings>
    </div>`;
  }

  #renderComparison(): unknown {
    const { playground } = this;
    if (this.#lacksRival && this.#text) return html`${this.#renderSettings()}${this.#renderLowering()}`;
    if (this.#lacksRival) {
      return html`<p class="empty">Open, paste or drop another build here, or the IR behind this one.</p>`;
    }
    const rival = this.#rival;
    const key = [playground.revision, this.rowsKey()];
    const own = playground.function;
    const comparison = own && this.#comparison.ask(key, () => playground.ask("compare", rival));
    const { report, diff, diagnostics: [problem] = [] } = comparison ?? {};
    const [ownSide, otherSide] = rival.isBaseline ? (["new", "old"] as const) : (["old", "new"] as const);
    const pair = diff?.functions.find((pair) => pair[ownSide] === playground.functionIndex);
    const other = report?.functions[pair?.[otherSide] ?? -1];
    const inOrder = <T>(a: T, b: T): [T, T] => (rival.isBaseline ? [b, a] : [a, b]);
    const reports = report && playground.report?.target !== report.target ? [playground.report, report] : [];
    const [forOwn = "", forOther = ""] = reports.map((it) => `, for ${it?.target}, in waves of ${it?.waveSize}`);
    const ownName = playground.document.rivalText ? "A: the editor's text" : "A: the page's settings";
    const [left, right] = inOrder(ownName + forOwn, `B${forOther}`);
    return html`
      ${this.#renderSettings(report)}
      ${problem && !report ? html`<p class="empty warn">B does not compile: ${prose(`line ${problem.line}: ${problem.message}; ${problem.remedy}`)}</p>` : nothing}
      ${
        diff
          ? html`<div class="figures" role="group" tabindex="0" aria-label="Figures" @pointerleave=${() => playground.hover()}>
            ${own && other ? this.#renderFigures(inOrder("A", "B"), ...inOrder(own, other)) : html`<p>B has no counterpart of this function.</p>`}
            ${this.#renderPairs(diff.functions, ownSide)}
          </div>`
          : nothing
      }
      <div class="toolbar sides"><b>${left}</b><span class="rival"><b>${right}</b>${other ? this.renderChanges() : nothing}</span></div>
    `;
  }

  #renderFigures(names: [string, string], before: FunctionReport, after: FunctionReport): TemplateResult {
    const row = (name: string, cell: (figure: (report: FunctionReport) => number) => unknown) =>
      html`<tr><th scope="row">${name}</th>${FIGURES.map(([, figure]) => html`<td class="figure">${cell(figure)}</td>`)}</tr>`;
    return html`<table>
      <tr><td></td>${FIGURES.map(([name]) => html`<th scope="col" class="figure">${name}</th>`)}</tr>
      ${row(names[0], (figure) => figure(before))}
      ${row(names[1], (figure) => figure(after))}
      ${row("Change", (figure) => (figure(after) === figure(before) ? "·" : html`<b>${signed.format(figure(after) - figure(before))}</b>`))}
    </table>`;
  }

  /** Every function and loop that differs, the worst first. Those of the editor's side lead to their code. */
  #renderPairs(pairs: FunctionDiff[], ownSide: "old" | "new"): TemplateResult {
    const differs = ({ verdict }: Pick<FunctionDiff, "verdict">) => verdict !== "same";
    const outcome = ({ verdict, figures }: Pick<FunctionDiff, "verdict" | "figures">) =>
      html`<span class="tag ${verdict === "worse" ? "warn" : ""}">${verdict}</span>${figures
        .filter((figure) => figure.old !== figure.new)
        .map(
          (figure) =>
            html` <span class=${figure.isWorse ? "warn" : ""}>${figure.name} ${figure.old}&nbsp;→&nbsp;${figure.new}</span>`,
        )}`;
    const loopItem = (loops: LoopDiff) => {
      const loop = loops[ownSide];
      const name = loop && `Loop at ${placeName(loop.source) || `line ${loop.assemblyLine}`}`;
      return html`<li>${loop ? link(this, name, { kind: "assembly", line: loop.assemblyLine }) : "A loop of B"}${outcome(loops)}</li>`;
    };
    const item = (pair: FunctionDiff) => {
      const own = this.playground.report?.functions[pair[ownSide] ?? -1];
      const show = () => this.playground.showKernel(own?.name);
      return html`<li>
        ${own ? html`<button class="link mono" @click=${show}>${pair.displayName}</button>` : html`<code>${pair.displayName}</code>`}${outcome(pair)}
        <ul>${pair.loops.filter(differs).map(loopItem)}</ul>
      </li>`;
    };
    const changed = pairs.filter((pair) => differs(pair) || pair.loops.some(differs));
    const same = pairs.length - changed.length;
    return html`<ul class="changes" aria-label="Changes, the worst first">
      ${changed.map(item)}
      ${same ? html`<li class="muted">${counted(same, "function has", "functions have")} the same figures.</li>` : nothing}
    </ul>`;
  }

  protected renderRow({ changed, before, after }: DiffRow): TemplateResult {
    const side = (line: Line | undefined, look: string, sign: string) =>
      html`<span role="gridcell" class=${changed && line ? look : ""}>${changed && line ? sign : " "}${highlight(line?.text ?? "")}</span>`;
    return html`${side(before, "removed", "−")}${side(after, "added", "+")}`;
  }
}
