import { css, html, nothing, type TemplateResult } from "lit";
import { query, state } from "lit/decorators.js";
import type { AssemblyRow, FileName, Mark, Report, Selection, Target } from "../compiler/types.ts";
import { choice, copy, download, iconButton, placeName } from "../ui/controls.ts";
import { type Find, type Findable, isFindKey } from "../ui/find.ts";
import { ListView } from "../ui/list.ts";
import { highlight, nameAt, occurrenceAt } from "../ui/syntax.ts";
import { element } from "../ui/view.ts";
import "../ui/find.ts";
import "./access.ts";
import { type HeatCell, heatByLine, measureFor } from "../model/heat.ts";
import { heatChoice, heatStyles } from "../ui/heat.ts";

const MARKS: [Mark, string][] = [
  ["spill", "spill"],
  ["reload", "reload"],
  ["remat", "remat"],
  ["copy", "copy"],
  ["wait", "wait"],
  ["nop", "nop"],
  ["finding", "finding"],
];

const NOTICE_MS = 4000;
const LONG_NOTICE_MS = 15_000;
/** With no more than these above a function, it is the one in view. */
const LINES_OF_HEADING = 8;

@element("rg-assembly")
export class Assembly extends ListView<AssemblyRow> {
  static override styles = [
    ListView.styles,
    heatStyles,
    css`
      .pressure { width: 46px; padding-right: 3px; color: var(--rg-muted); font-size: 10px; text-align: right; user-select: none; }
      .live { background: linear-gradient(to right, color-mix(in srgb, var(--rg-bar) 45%, transparent) var(--fill), transparent 0); color: var(--rg-text); }
      rg-access { flex: none; --picture-height: min(200px, 22vh); }
      .code { tab-size: 2; }
      .cause { color: var(--rg-muted); font: 11px var(--rg-sans); user-select: none; }
      .cause .tag { margin-right: 5px; }
      .row:has(.warn):not(.lit) { background: color-mix(in srgb, var(--rg-warn-fill) 55%, transparent); }
    `,
  ];

  @state() private notice = "";
  @state() private isFinding = false;
  @state() private foundLine?: number;
  @query("rg-find") private finder?: Find;

  protected readonly listLabel = "Lines of assembly";
  #noticeTimer?: ReturnType<typeof setTimeout>;
  #findable: Findable = {
    label: "Find in the assembly",
    search: (query) => this.playground.ask("findInAssembly", query).catch(() => []),
    currentLine: () => this.cursor + 1,
    show: (match) => {
      this.foundLine = match?.line;
      if (match) this.showRow(match.line - 1);
    },
    close: () => {
      this.isFinding = false;
      this.foundLine = undefined;
      this.renderRoot.querySelector<HTMLElement>(".list")?.focus();
    },
  };
  #lastReport?: Report;
  #heat?: { key: string; cells: Map<number, HeatCell> };

  constructor() {
    super();
    this.addEventListener("keydown", (event) => {
      if (!isFindKey(event)) return;
      event.preventDefault();
      this.#find();
    });
  }

  protected override willUpdate(): void {
    const { report } = this.playground;
    if (report && this.#lastReport && report !== this.#lastReport) this.#stayInFunction(this.#lastReport, report);
    this.#lastReport = report;
    this.#updateHeat();
    super.willUpdate();
  }

  #updateHeat(): void {
    const { profile, runs, view } = this.playground;
    const key = `${runs} ${view.heat}`;
    if (!profile) this.#heat = undefined;
    else if (key !== this.#heat?.key) {
      this.#heat = {
        key,
        cells: heatByLine(profile, measureFor(profile, view.heat), ({ assemblyLine }) => assemblyLine),
      };
    }
  }

  protected override render(): TemplateResult {
    return html`${super.render()}${this.#heat ? html`<rg-access .playground=${this.playground}></rg-access>` : nothing}`;
  }

  /** A compile moves each function by what those before it have grown. The list moves with the one at its top. */
  #stayInFunction(before: Report, after: Report): void {
    const top = this.topRow + 1;
    const old = before.functions.findLast(({ assemblyLine }) => assemblyLine <= top + LINES_OF_HEADING);
    const now = after.functions.find(({ name }) => name === old?.name);
    if (!old || !now || now.assemblyLine === old.assemblyLine) return;
    const offset = top - old.assemblyLine;
    const hasShrunk = now.instructions < old.instructions;
    this.showRow(now.assemblyLine - 1 + (hasShrunk ? Math.min(offset, now.instructions) : offset), "top");
  }

  protected override isCurrent(index: number): boolean {
    return index + 1 === this.foundLine;
  }

  async #find(): Promise<void> {
    this.isFinding = true;
    await this.updateComplete;
    this.finder?.focus();
  }

  get #file(): FileName {
    return this.playground.view.pressureFile ?? "vgprs";
  }

  protected fetchRows(start: number, count: number) {
    return this.playground.ask("assemblyRows", start, count);
  }

  protected targetOf(_: AssemblyRow, index: number, event?: Event): Target {
    return {
      kind: "assembly",
      line: index + 1,
      name: event && nameAt(event),
      occurrence: event && occurrenceAt(event),
    };
  }

  protected isLit(_: AssemblyRow, index: number, selection: Selection): boolean {
    return selection.assemblyLines.includes(index + 1);
  }

  protected override reveal({ assemblyLines: [line] }: Selection): void {
    if (line) this.showRow(line - 1);
  }

  protected override firstRow(): number | undefined {
    const shown = this.playground.function;
    return shown && shown.assemblyLine - 1;
  }

  protected override renderHeader(): TemplateResult {
    const files = [
      ["vgprs", "Live VGPRs"],
      ["sgprs", "Live SGPRs"],
    ] as const;
    const marks = MARKS.filter(([mark]) => mark !== (this.playground.isBuild ? "remat" : "finding"));
    return html`<div class="toolbar">
      ${choice("Pressure bar", files, this.#file, (pressureFile) => this.playground.setView({ pressureFile }))}
      ${this.playground.profile ? heatChoice(this.playground, this.playground.profile) : nothing}
      ${choice("Go to the next", [[undefined, "Go to next…"], ...marks], undefined, (mark) => this.#goToNext(mark))}
      <span class="spacer"></span>
      <span class="muted" role="status">${this.notice}</span>
      ${iconButton("find", "Find in the assembly", () => this.#find())}
      ${iconButton("copy", "Copy the assembly", () => this.#handOver(async (text) => this.#say(await copy(text))))}
      ${iconButton("download", "Download the assembly", () =>
        this.#handOver((text) => download(`${this.playground.function?.name ?? "kernel"}.s`, new Blob([text]))),
      )}
      ${iconButton("binary", "Download a code object", () => this.#handOver(() => this.#downloadCodeObject()))}
    </div>
    ${this.isFinding ? html`<rg-find .text=${this.#findable}></rg-find>` : nothing}`;
  }

  protected renderRow(row: AssemblyRow, index: number): TemplateResult {
    const live = row[this.#file];
    const most = this.playground.report?.functions[row.function ?? 0]?.[this.#file].used || 1;
    const isCostly = row.mark === "spill" || row.mark === "reload" || row.mark === "finding";
    const fill = `--fill: ${(100 * (live ?? 0)) / most}%`;
    const cell = this.#heat?.cells.get(index + 1);
    const heat =
      this.#heat &&
      html`<span role="gridcell" class="heat" title=${cell?.title ?? nothing} .style=${`--share: ${cell?.share ?? 0}`}>${cell?.text}</span>`;
    return html`<span role="gridcell" class="gutter">${index + 1}</span
      >${heat}<span role="gridcell" class="pressure ${live === undefined ? "" : "live"}" .style=${fill}>${live}</span
      ><span role="gridcell" class="code">${highlight(row.text)}</span>${
        row.source
          ? html`<span role="gridcell" class="cause" title=${row.source.file}>${placeName(row.source)}</span>`
          : nothing
      }${
        row.mark
          ? html`<span role="gridcell" class="cause"><span class="tag ${isCostly ? "warn" : ""}">${row.mark}</span>${row.cause}</span>`
          : nothing
      }`;
  }

  /** Outside the page nothing says Stale, so only the present text's assembly leaves it. */
  async #handOver(take: (assembly: string) => unknown): Promise<void> {
    if (!(await this.playground.settled())) return this.#say("No assembly: this text has not compiled");
    // Another kernel of a library may have a fault.
    const refused = (error: Error) => this.#say(`No assembly: ${error.message}`, LONG_NOTICE_MS);
    await this.playground.ask("wholeAssembly").then(take, refused);
  }

  async #downloadCodeObject(): Promise<void> {
    try {
      download(`${this.playground.function?.name ?? "kernel"}.hsaco`, await this.playground.ask("codeObject"));
    } catch (error) {
      this.#say(`No code object: ${(error as Error).message}`, LONG_NOTICE_MS);
    }
  }

  async #goToNext(mark?: Mark): Promise<void> {
    const line = mark && (await this.playground.ask("nextMark", mark, this.cursor + 1));
    if (line) this.playground.pin({ kind: "assembly", line });
    else if (mark) this.#say(`No ${mark} here`);
  }

  #say(notice: string, duration = NOTICE_MS): void {
    this.notice = notice;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => {
      this.notice = "";
    }, duration);
  }
}
