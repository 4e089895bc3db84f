/**
 * The control-flow graph before and after structurization, side by side.
 * A block has the same row and the same indent in both, so the eye need follow only what changed: the edges.
 */
import { css, html, nothing, svg, type TemplateResult } from "lit";
import type { Flow, FlowBlock, FlowGraph, Selection } from "../compiler/types.ts";
import { counted } from "../ui/controls.ts";
import { base, pane } from "../ui/styles.ts";
import { element, Query, View } from "../ui/view.ts";

const ROW = 32;
const BOX = { width: 104, height: 22 };
const INDENT = 10;
const LANE = 8;
/** Deeper nests and further edges share the last indent and the last lane. */
const MOST = { depth: 5, lanes: 10 };
const MAX_BLOCKS = 3000;

interface Edge {
  from: number;
  to: number;
  isDivergent: boolean;
  lane: number;
}

/** Gives each edge the innermost lane that is free all along it. Short edges go first, so that they nest. */
function assignLanes(edges: Edge[], rows: number): number {
  const taken = new Uint16Array(rows);
  const length = (edge: Edge) => Math.abs(edge.to - edge.from);
  for (const edge of edges.toSorted((a, b) => length(a) - length(b))) {
    const gaps = taken.subarray(Math.min(edge.from, edge.to), Math.max(edge.from, edge.to, edge.from + 1));
    edge.lane = Math.min(gaps.reduce((most, lane) => Math.max(most, lane), 0) + 1, MOST.lanes);
    gaps.fill(edge.lane);
  }
  return edges.reduce((most, edge) => Math.max(most, edge.lane), 0);
}

@element("rg-flow")
export class ControlFlow extends View {
  static override styles = [
    base,
    pane,
    css`
      .scroller { flex: 1; min-height: 0; overflow: auto; }
      .sides { display: flex; justify-content: space-evenly; gap: 8px; min-width: max-content; padding: 6px 8px; }
      h3 { margin-bottom: 6px; color: var(--rg-muted); font-size: 12px; font-weight: 500; text-align: center; }
      .side { position: relative; }
      .side svg { display: block; }
      path { fill: none; stroke: var(--rg-muted); stroke-width: 1.2; stroke-linejoin: round; }
      path.divergent { stroke: var(--rg-warn); stroke-dasharray: 4 2.5; }
      marker path { fill: context-stroke; stroke: none; }
      .block {
        position: absolute;
        width: ${BOX.width}px;
        min-height: 0;
        height: ${BOX.height}px;
        padding: 0 6px;
        overflow: hidden;
        background: var(--rg-raised);
        font: 11px var(--rg-mono);
        text-overflow: ellipsis;
      }
      .block.mask { border-style: dashed; border-radius: 11px; background: var(--rg-surface); color: var(--rg-muted); }
      .block.divergent { border-color: var(--rg-warn); }
      .block.lit { background: var(--rg-lit); box-shadow: 0 0 0 1.5px var(--rg-accent); }
      .toolbar { min-height: 35px; gap: 4px 14px; }
    `,
  ];

  #flow = new Query<Flow & { key: string }>(this);

  get #key(): string {
    return `${this.playground.revision} ${this.playground.functionIndex}`;
  }

  protected override canReveal(): boolean {
    return this.#flow.value?.key === this.#key;
  }

  protected override reveal({ block }: Selection): void {
    const row = this.#flow.value?.blocks.findIndex(({ id }) => id === block) ?? -1;
    const scroller = this.renderRoot.querySelector(".scroller");
    if (row < 0 || !scroller) return;
    const above = row * ROW - scroller.scrollTop;
    if (above < 0 || above > scroller.clientHeight - 2 * ROW)
      scroller.scrollTop = row * ROW - scroller.clientHeight / 3;
  }

  protected override render(): unknown {
    const { function: shown, functionIndex, isBuild } = this.playground;
    const key = this.#key;
    const flow =
      shown && this.#flow.ask(key, async () => ({ ...(await this.playground.ask("flow", functionIndex)), key }));
    if (!flow) return nothing;
    if (flow.blocks.length > MAX_BLOCKS) {
      return html`<p class="empty">${counted(flow.blocks.length, "block")} are too many to draw. The ${isBuild ? "Assembly" : "Passes"} pane lists them.</p>`;
    }
    return html`
      <div class="toolbar muted">
        <span class="warn">◆ divergent branch</span>${isBuild ? nothing : html`<span>rounded: a block that sets exec</span>`}
      </div>
      <div class="scroller">
        <div class="sides" @pointerleave=${() => this.playground.hover()}>
          ${isBuild ? nothing : this.#renderSide("As written", flow.blocks, flow.before)}
          ${this.#renderSide(isBuild ? "As the wave runs it" : "Structurized", flow.blocks, flow.after)}
        </div>
      </div>
    `;
  }

  #renderSide(title: string, blocks: FlowBlock[], graph: FlowGraph): TemplateResult {
    const edges = graph.nodes.flatMap(({ row, targets, isDivergent }) =>
      targets.map((to): Edge => ({ from: row, to, isDivergent, lane: 0 })),
    );
    const nextRow = new Map(graph.nodes.map(({ row }, at) => [row, graph.nodes[at + 1]?.row]));
    const isStraight = (edge: Edge) => nextRow.get(edge.from) === edge.to;
    const backLanes = assignLanes(
      edges.filter((edge) => edge.to <= edge.from),
      blocks.length,
    );
    const forwardLanes = assignLanes(
      edges.filter((edge) => edge.to > edge.from && !isStraight(edge)),
      blocks.length,
    );

    const margin = (backLanes + 1) * LANE;
    const left = (row: number) => margin + Math.min(blocks[row]?.loopDepth ?? 0, MOST.depth) * INDENT;
    const right = blocks.reduce((most, _, row) => Math.max(most, left(row)), 0) + BOX.width;
    const middle = (row: number) => row * ROW + BOX.height / 2;
    const route = (edge: Edge) => {
      const { from, to, lane } = edge;
      if (isStraight(edge)) return `M${margin + BOX.width / 2 + INDENT} ${from * ROW + BOX.height}V${to * ROW - 1}`;
      if (to <= from)
        return `M${left(from)} ${middle(from) + 4}H${margin - (lane + 0.5) * LANE}V${middle(to) - 4}H${left(to) - 1}`;
      return `M${left(from) + BOX.width} ${middle(from) + 4}H${right + (lane + 0.5) * LANE}V${middle(to) - 4}H${left(to) + BOX.width + 1}`;
    };

    return html`<div role="group" aria-label=${title}>
      <h3>${title}</h3>
      <div class="side">
        <svg width=${right + (forwardLanes + 1) * LANE} height=${blocks.length * ROW} aria-hidden="true">
          <marker id=${title.at(0)} viewBox="0 0 6 6" refX="5" refY="3" markerWidth="5" markerHeight="5" orient="auto"><path d="M0 0l6 3-6 3z" /></marker>
          ${edges.map((edge) => svg`<path class=${edge.isDivergent ? "divergent" : ""} d=${route(edge)} marker-end="url(#${title.at(0)})" />`)}
        </svg>
        ${graph.nodes.map(({ row, targets, isDivergent }) => {
          const block = blocks[row];
          if (!block) return nothing;
          const target = { kind: "block", function: this.playground.functionIndex, id: block.id } as const;
          const isLit = this.playground.localSelection?.block === block.id;
          const goes = targets.length ? `goes to ${targets.map((to) => blocks[to]?.name).join(" or ")}` : "returns";
          return html`<button
            class="block ${block.isMask ? "mask" : ""} ${isDivergent ? "divergent" : ""} ${isLit ? "lit" : ""}"
            .style=${`left: ${left(row)}px; top: ${row * ROW}px`}
            aria-label="${block.name}, ${isDivergent ? "divergent, " : ""}${goes}"
            @pointerenter=${() => this.playground.hover(target)}
            @focus=${() => this.playground.hover(target)}
            @blur=${() => this.playground.hover()}
            @click=${() => this.playground.pin(target, this)}
          >${isDivergent ? html`<span class="warn">◆ </span>` : nothing}${block.name}</button>`;
        })}
      </div>
    </div>`;
  }
}
