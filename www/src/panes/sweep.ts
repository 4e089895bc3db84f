import { css, html, nothing, svg, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import type { SweepPoint } from "../compiler/types.ts";
import { readOptions } from "../model/document.ts";
import { iconToggle } from "../ui/controls.ts";
import { base, pane } from "../ui/styles.ts";
import { element, View } from "../ui/view.ts";

const SERIES: [string, (point: SweepPoint) => number][] = [
  ["Spills and reloads", (point) => point.spills],
  ["Instructions", (point) => point.instructions],
  ["Waves per SIMD", (point) => point.waves],
];

/** Typing comes first: after an edit, a sweep starts only once the text has been still for this long. */
const SETTLE_MS = 200;
const PLOT_HEIGHT = 104;

@element("rg-sweep")
export class Sweep extends View {
  static override styles = [
    base,
    pane,
    css`
      .scroller { flex: 1; min-height: 0; padding: 0 26px 12px 14px; overflow: auto; }
      h3 { display: flex; justify-content: space-between; margin: 18px 0 10px; font-size: 12px; font-weight: 600; }
      h3 span { font-weight: 400; }
      .plot { display: block; width: calc(100% - 38px); margin-left: 38px; overflow: visible; }
      line { stroke: var(--rg-line); }
      line.trend { stroke: var(--rg-accent); stroke-width: 1.5; }
      line.chosen { stroke: var(--rg-warn); stroke-dasharray: 3 3; }
      circle { fill: var(--rg-accent); }
      text { fill: var(--rg-muted); font-size: 11px; }
      rect { fill: transparent; cursor: pointer; }
      .toolbar { flex-wrap: nowrap; }
      .shortfall { padding: 6px 14px 0; }
      .readonly rect { cursor: default; }
      .axis { margin-top: 6px; }
    `,
  ];

  @state() private points: SweepPoint[] = [];
  @state() private progress?: { done: number; total: number };
  @state() private pointed?: SweepPoint;
  /** Why the points are not all that there are. */
  @state() private shortfall?: string;

  #key?: unknown[];
  /** The sweep under way; another value stops it. */
  #current?: symbol;
  /** The revision whose sweep the compiler did not finish. The next one tries again. */
  #interruptedAt = Infinity;
  #isCutShort = false;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    if (this.progress) this.#key = undefined;
    this.#stop();
  }

  protected override willUpdate(): void {
    const { function: shown, functionIndex, document, isStale, revision } = this.playground;
    if (revision > this.#interruptedAt) this.#key = undefined;
    // The cap is what the sweep varies, so choosing one needs no new sweep.
    const key = [
      this.playground.compiledSource,
      functionIndex,
      JSON.stringify(readOptions({ ...document.options, maxVgprs: 0 })),
    ];
    if (!shown || isStale || key.every((part, at) => part === this.#key?.[at])) return;
    const isTyping = !!this.#key && key[0] !== this.#key[0];
    this.#key = key;
    this.#interruptedAt = Infinity;
    this.#sweep(isTyping ? SETTLE_MS : 0);
  }

  async #sweep(delay = 0): Promise<void> {
    const current = Symbol();
    this.#current = current;
    const { functionIndex, document } = this.playground;
    const isCurrent = () => this.#current === current;
    // The points of another text or function must not pass for this one's.
    this.points = [];
    this.shortfall = undefined;
    this.#isCutShort = false;
    this.progress = { done: 0, total: 1 };
    await new Promise((resolve) => setTimeout(resolve, delay));
    try {
      if (!isCurrent()) return;
      const caps = await this.playground.ask("sweepCaps", functionIndex, document.options);
      if (!isCurrent()) return;
      if (caps.length === 0)
        this.shortfall = "There is no cap to try: this function uses no VGPRs, or needs its cap to compile.";
      for (const [done, maxVgprs] of caps.entries()) {
        this.progress = { done, total: caps.length };
        const point = await this.playground.ask("sweepPoint", functionIndex, { ...document.options, maxVgprs });
        if (!isCurrent()) return;
        // The caps fall, so none after one that is too small will do.
        if (!point) {
          this.shortfall = this.#tooSmall(maxVgprs);
          break;
        }
        this.points = [point, ...this.points];
      }
    } catch {
      // The playground tells of the interruption.
      this.#interruptedAt = this.playground.revision;
      if (isCurrent()) this.#cutShort();
    }
    if (isCurrent()) this.#stop();
  }

  #tooSmall(cap: number): string {
    const hasOthers = (this.playground.report?.functions.length ?? 0) > 1;
    const reach = hasOthers ? " A cap holds for every function in it, so another one may be the cause." : "";
    return `The text does not compile under a cap of ${cap}.${reach}`;
  }

  #cutShort(): void {
    const { done = 0, total = 0 } = this.progress ?? {};
    this.shortfall = done
      ? `Stopped after ${done} of ${total} caps. The lower ones were not tried.`
      : "Stopped before the first cap.";
    this.#isCutShort = true;
    this.#stop();
  }

  #stop(): void {
    this.#current = this.progress = undefined;
  }

  #choose(maxVgprs: number): void {
    if (!this.playground.isReadonly)
      this.playground.edit({ options: { ...this.playground.document.options, maxVgprs } });
  }

  protected override render(): TemplateResult {
    const { progress, playground } = this;
    const showsTable = playground.showsTable("sweep");
    const again = () => {
      playground.moveOn();
      this.#sweep();
    };
    const idle = this.#isCutShort
      ? html`<button @click=${again}>Sweep again</button>`
      : html`<span class="muted">${playground.isReadonly || !this.points.length ? "" : "Choose a point to use its VGPR cap."}</span>`;
    return html`
      <div class="toolbar">
        ${
          progress
            ? html`<progress aria-label="Sweep" value=${progress.done} max=${progress.total}></progress><button @click=${this.#cutShort}>Stop</button>`
            : idle
        }
        <span class="spacer"></span>
        ${iconToggle("table", "Show as a table", showsTable, (isOn) => playground.showTable("sweep", isOn))}
      </div>
      <p class="shortfall ${this.#isCutShort ? "warn" : "muted"}" role="status">${this.shortfall}</p>
      <div class="scroller ${playground.isReadonly ? "readonly" : ""}" role="group" tabindex="0" aria-label="Results by VGPR cap" @pointerleave=${() => {
        this.pointed = undefined;
      }}>${this.points.length ? (showsTable ? this.#renderTable() : this.#renderPlots()) : nothing}</div>
    `;
  }

  #renderTable(): TemplateResult {
    return html`<table>
      <tr><th>VGPR cap</th>${SERIES.map(([name]) => html`<th class="figure">${name}</th>`)}</tr>
      ${this.points.map(
        (point) => html`<tr>
          <td>${this.playground.isReadonly ? point.cap : html`<button class="link" aria-label="Use a cap of ${point.cap}" @click=${() => this.#choose(point.cap)}>${point.cap}</button>`}</td>
          ${SERIES.map(([, figure]) => html`<td class="figure">${figure(point)}</td>`)}
        </tr>`,
      )}
    </table>`;
  }

  #renderPlots(): TemplateResult {
    const { points } = this;
    const least = points[0]?.cap ?? 0;
    const span = (points.at(-1)?.cap ?? 0) - least || 1;
    const percent = (cap: number) => (100 * (cap - least)) / span;
    const x = ({ cap }: SweepPoint) => `${percent(cap)}%`;
    const chosen = this.pointed ?? points.find(({ cap }) => cap === this.playground.document.options.maxVgprs);

    const plots = SERIES.map(([name, figure]) => {
      const most = Math.max(1, ...points.map(figure));
      const y = (point: SweepPoint) => PLOT_HEIGHT * (1 - figure(point) / most);
      const marks = points.map((point, at) => {
        const [before, after] = [points[at - 1] ?? point, points[at + 1] ?? point];
        const from = percent((before.cap + point.cap) / 2) - 1;
        return svg`
          <line class="trend" x1=${x(before)} y1=${y(before)} x2=${x(point)} y2=${y(point)} />
          <circle cx=${x(point)} cy=${y(point)} r=${point === chosen ? 4 : 2.5} />
          <rect x="${from}%" width="${percent((point.cap + after.cap) / 2) + 1 - from}%" height=${PLOT_HEIGHT}
            @pointerenter=${() => {
              this.pointed = point;
            }} @click=${() => this.#choose(point.cap)} />`;
      });
      return html`
        <h3>${name}<span class="muted">${chosen ? `${figure(chosen)} at a cap of ${chosen.cap}` : ""}</span></h3>
        <svg class="plot" height=${PLOT_HEIGHT} role="img" aria-label="${name} against the VGPR cap">
          <line x2="100%" /><line x2="100%" y1=${PLOT_HEIGHT} y2=${PLOT_HEIGHT} />
          <text x="-8" y="4" text-anchor="end">${most}</text><text x="-8" y=${PLOT_HEIGHT + 4} text-anchor="end">0</text>
          ${chosen ? svg`<line class="chosen" x1=${x(chosen)} x2=${x(chosen)} y2=${PLOT_HEIGHT} />` : nothing}
          ${marks}
        </svg>`;
    });

    let lastLabel = Number.NEGATIVE_INFINITY;
    const labelled = points.filter(({ cap }) => {
      const hasRoom = percent(cap) - lastLabel >= 9;
      if (hasRoom) lastLabel = percent(cap);
      return hasRoom;
    });
    return html`${plots}
      <svg class="plot axis" height="34" aria-hidden="true">
        ${labelled.map((point) => svg`<text x=${x(point)} y="12" text-anchor="middle">${point.cap}</text>`)}
        <text x="50%" y="30" text-anchor="middle">VGPR cap</text>
      </svg>`;
  }
}
