import { css, html, nothing, type TemplateResult } from "lit";
import type { FileReport, FunctionReport } from "../compiler/types.ts";
import type { Topic } from "../model/document.ts";
import { counted, glyph, placeName } from "./controls.ts";
import { base } from "./styles.ts";
import { prose } from "./syntax.ts";
import { element, Query, View } from "./view.ts";

interface Card {
  title: string;
  figure(report: FunctionReport): unknown;
  note(report: FunctionReport): unknown;
}

const meter = (part: number, whole: number) =>
  html`<span class="meter" .style=${`--fill: ${(100 * part) / Math.max(whole, 1)}%`}></span>`;

const use = ({ used, budget }: FileReport, file: string) => html`<b>${used}</b><small> / ${budget} ${file}</small>`;

const tally = (count: number, one: string, many: string) =>
  html`<b>${count}</b><small>&nbsp;${count === 1 ? one : many}</small> <span class="gap"></span>`;

const CARDS = {
  registers: {
    title: "Registers",
    figure: ({ vgprs, sgprs }) => html`${use(vgprs, "VGPRs")} <span class="gap"></span>${use(sgprs, "SGPRs")}`,
    note: ({ vgprs, registersReservedFor: call }) => (call ? `Reserved for ${call}` : `Budget: ${vgprs.budgetSetBy}`),
  },
  occupancy: {
    title: "Occupancy",
    figure: ({ occupancy }) =>
      occupancy
        ? html`${occupancy.isCeiling ? html`<small>At most </small>` : nothing}<b>${occupancy.waves}</b><small> / ${occupancy.mostWaves} waves per SIMD</small> ${occupancy.isCeiling ? nothing : meter(occupancy.waves, occupancy.mostWaves)}`
        : html`<small>Not a kernel</small>`,
    note: ({ occupancy }) => occupancy?.advice ?? "Its callers decide",
  },
  pressure: {
    title: "Peak pressure before allocation",
    figure: ({ vgprs: { peak } }) =>
      html`<b>${peak.registers}</b><small> VGPRs live${peak.line ? ` at ${placeName(peak.source) || `line ${peak.line}`}` : ""}</small>`,
    note: ({ vgprs: { peak } }) => {
      const groups = peak.groups.map(({ registers, description }) => `${registers} for ${description}`).join(", ");
      const names = peak.values.slice(0, 12).map(({ name }) => name);
      return prose(groups || names.join(" ") || "No vector values");
    },
  },
  spills: {
    title: "Spills",
    figure: ({ spillsWithCallees: { stores, reloads } }) =>
      stores + reloads
        ? html`<b class="warn">${stores}</b><small> stored</small> <span class="gap"></span><b class="warn">${reloads}</b><small> reloaded</small>`
        : html`<b>None</b>`,
    note: ({ spillsWithCallees }) => spillsWithCallees.verdict,
  },
  inserted: {
    title: "Inserted and fused",
    figure: ({ inserted: { copies, waits, nops } }) =>
      html`${tally(copies, "copy", "copies")}${tally(waits, "wait", "waits")}${tally(nops, "nop", "nops")}`,
    note: ({ dpp }) =>
      dpp.length
        ? `${dpp.filter(({ fused }) => fused).length} of ${counted(dpp.length, "DPP move")} fused`
        : "No DPP moves to fuse",
  },
} satisfies Partial<Record<Topic, Card>>;

/** A build was allocated elsewhere, so there is no earlier stage to tell of, and its code may have faults. */
const BUILD_CARDS: Record<Topic, Card> = {
  ...CARDS,
  pressure: {
    ...CARDS.pressure,
    title: "Peak pressure",
    note: ({ vgprs: { peak } }) =>
      peak.kinds.map(({ kind, registers }) => `${registers} ${kind}`).join(", ") || "No vector values",
  },
  inserted: {
    title: "Waits and nops",
    figure: ({ inserted: { waits, nops } }) => html`${tally(waits, "wait", "waits")}${tally(nops, "nop", "nops")}`,
    note: () => "What each is owed to",
  },
  findings: {
    title: "Findings",
    figure: ({ findings: { length } }) => (length ? html`<b class="warn">${length}</b>` : html`<b>None</b>`),
    note: ({ findings }) => prose(findings[0]?.message ?? "No wait is missing"),
  },
};

/** The answers, before the evidence: a row of cards, each of which opens on its details. */
@element("rg-summary")
export class Summary extends View {
  static override styles = [
    base,
    css`
      :host { display: block; container-type: inline-size; contain: paint; }
      .cards { display: grid; grid-template-columns: minmax(0, 1.2fr) minmax(0, 1fr) minmax(0, 1.15fr) repeat(2, minmax(0, 1fr)); gap: 1px; min-height: 74px; background: var(--rg-line); }
      .cards:has(:nth-child(6).card) { grid-template-columns: minmax(0, 1.3fr) repeat(3, minmax(0, 1.1fr)) repeat(2, minmax(0, 0.85fr)); }
      .cards:not(:has(button)) { background: var(--rg-surface); }
      .card { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; padding: 7px 12px; border: 0; border-radius: 0; text-align: left; }
      .card > span { overflow: hidden; text-overflow: ellipsis; }
      .card:hover:enabled { background: var(--rg-raised); }
      .card[aria-expanded="true"] { background: var(--rg-raised); box-shadow: inset 0 -2px var(--rg-accent); }
      .title { display: flex; justify-content: space-between; color: var(--rg-muted); font-size: 11px; font-weight: 600; letter-spacing: 0.04em; text-transform: uppercase; }
      .title > span { overflow: hidden; text-overflow: ellipsis; }
      .title > svg { flex: none; }
      .note { color: var(--rg-muted); font-size: 12px; }
      b { font-size: 19px; font-weight: 600; font-variant-numeric: tabular-nums; }
      small { font-size: 12px; }
      .gap { margin-left: 6px; }
      .meter {
        display: inline-block;
        width: 56px;
        height: 9px;
        margin-left: 6px;
        background: linear-gradient(to right, var(--rg-accent) var(--fill), var(--rg-line) 0);
        mask: linear-gradient(to right, #000 5px, transparent 0) 0 0 / 7px;
      }
      .stale { filter: saturate(0.15); }
      @container (width < 900px) {
        .cards, .cards:has(:nth-child(6).card) { grid-template-columns: repeat(2, minmax(0, 1fr)); }
        .card { padding-block: 4px; }
        .card:first-child:nth-last-child(odd) { grid-column: span 2; }
        .card > span:nth-child(2) { white-space: normal; }
        .meter { display: none; }
        b { font-size: 15px; }
        small { font-size: 11px; }
        .gap { margin-left: 0; }
      }
    `,
  ];

  #detailsCode = new Query<unknown>(this);

  protected override render(): TemplateResult {
    const { function: report, isStale, isBuild, view } = this.playground;
    // Inline assembly can bring a finding into compiled code.
    const findings = report?.findings.length ? { findings: BUILD_CARDS.findings } : {};
    const cards = Object.entries(isBuild ? BUILD_CARDS : { ...CARDS, ...findings }) as [Topic, Card][];
    const open = cards.find(([topic]) => topic === view.card)?.[0];
    return html`<section aria-label="Summary" class=${isStale ? "stale" : ""}>
      <div class="cards">${report ? cards.map(([topic, card]) => this.#renderCard(topic, card, report)) : nothing}</div>
      ${report && open ? this.#renderDetails(open) : nothing}
    </section>`;
  }

  #renderDetails(topic: Topic): unknown {
    if (this.#detailsCode.ask(0, () => import("./summary-details.ts"))) {
      return html`<rg-summary-details .playground=${this.playground} .topic=${topic}></rg-summary-details>`;
    }
    if (!this.#detailsCode.error) return nothing;
    return html`<p class="empty">The details could not be downloaded. Reload the page to try again.</p>`;
  }

  #renderCard(topic: Topic, { title, figure, note }: Card, report: FunctionReport): TemplateResult {
    const isOpen = topic === this.playground.view.card;
    const toggle = () => this.playground.setView({ card: isOpen ? undefined : topic });
    return html`<button class="card" aria-expanded=${isOpen} @click=${toggle}>
      <span class="title"><span>${title}</span>${glyph(isOpen ? "up" : "down")}</span>
      <span>${figure(report)}</span>
      <span class="note">${note(report)}</span>
    </button>`;
  }
}
