import { css, html, nothing, svg, type TemplateResult } from "lit";
import { property } from "lit/decorators.js";
import type { InstructionProfile, Picture, PictureRow } from "../compiler/types.ts";
import { base } from "../ui/styles.ts";
import { element, Query, View } from "../ui/view.ts";

const CELL = { width: 16, height: 14 };
const LABEL_WIDTH = 58;

const waste = ({ bankConflicts, cacheLines, fewestCacheLines }: InstructionProfile) =>
  bankConflicts + cacheLines - fewestCacheLines;

/** The lanes of the selected access, against the banks or the cache lines that they touched. */
@element("rg-access")
export class Access extends View {
  static override styles = [
    base,
    css`
      :host { display: block; }
      figure { margin: 0; padding: 6px 10px; border-top: 1px solid var(--rg-line); }
      figcaption { margin-bottom: 4px; font-size: 12px; }
      .room { max-height: var(--picture-height, 240px); overflow: auto; }
      svg { display: block; width: 100%; min-width: 340px; max-width: 640px; font: 8px var(--rg-sans); }
      text { fill: var(--rg-text); text-anchor: middle; dominant-baseline: central; }
      .label { fill: var(--rg-muted); font-size: 9px; text-anchor: end; }
      .track { fill: var(--rg-raised); }
      .cell { fill: var(--rg-lit); stroke: var(--rg-bar); stroke-width: 0.5; }
      .extra .cell { fill: var(--rg-warn-fill); stroke: var(--rg-warn); }
    `,
  ];

  /** The line of the assembly to show while no access is selected. */
  @property({ attribute: false }) fallback?: number;

  #picture = new Query<{ line: number; picture?: Picture }>(this);

  /** Of several, the one that wastes most. */
  get #access(): InstructionProfile | undefined {
    const { profile, pinned } = this.playground;
    const accesses =
      profile?.instructions.filter(({ cacheLines, conflictWays }) => cacheLines + conflictWays > 0) ?? [];
    const lines = new Set(pinned?.selection.assemblyLines);
    const selected = accesses.filter(({ assemblyLine }) => lines.has(assemblyLine));
    return (
      selected.sort((a, b) => waste(b) - waste(a))[0] ??
      accesses.find(({ assemblyLine }) => assemblyLine === this.fallback)
    );
  }

  protected override render(): unknown {
    const { playground } = this;
    const access = this.#access;
    if (!access) return nothing;
    const line = access.assemblyLine;
    const fetch = async () => ({ line, picture: await playground.ask("accessPicture", line) });
    const answer = this.#picture.ask([playground.runs, line], fetch);
    const picture = answer?.line === line ? answer.picture : undefined;
    if (!picture) return nothing;
    const [width, height] = [LABEL_WIDTH + picture.columns * CELL.width, picture.rows.length * CELL.height];
    return html`<figure>
      <figcaption><code>${access.mnemonic}</code> on line ${line}, at its costliest. <span class="muted">${picture.caption}</span></figcaption>
      <div class="room" tabindex="0" role="group" aria-label="Lanes of the access">
        <svg viewBox="0 0 ${width} ${height}" role="img" aria-label=${picture.caption}>
          ${picture.rows.map((row, at) => renderRow(picture, row, at))}
        </svg>
      </div>
    </figure>`;
  }
}

function renderRow({ columns, isLds }: Picture, { label, isExtra, cells }: PictureRow, at: number): TemplateResult {
  const { width, height } = CELL;
  const drawn = cells.map(({ column, lanes }) => {
    const place = isLds ? `Bank ${column}` : `Piece ${column + 1} of ${columns}`;
    return svg`<g transform="translate(${column * width})">
      <title>${place}: ${lanes.length > 1 ? "lanes" : "lane"} ${lanes.join(", ")}</title>
      <rect class="cell" width=${width - 1} height=${height - 1} />
      <text x=${width / 2 - 0.5} y=${height / 2}>${lanes.length > 1 ? `×${lanes.length}` : lanes[0]}</text>
    </g>`;
  });
  return svg`<g class=${isExtra ? "extra" : ""} transform="translate(${LABEL_WIDTH} ${at * height})">
    <text class="label" x="-5" y=${height / 2}>${label}</text>
    <rect class="track" width=${columns * width} height=${height - 1} />${drawn}
  </g>`;
}
