import { css, html, nothing } from "lit";
import { state } from "lit/decorators.js";
import type { Loop } from "../compiler/types.ts";
import { assemblyLink, litIf } from "../ui/links.ts";
import { base, pane } from "../ui/styles.ts";
import { element, View } from "../ui/view.ts";

/** The first in a narrow pane are the ones that say most. */
const COLUMNS = {
  instructions: "Instructions",
  peak: "Peak VGPRs",
  spills: "Spills",
  reloads: "Reloads",
  moves: "Moves",
  waits: "Waits",
  nops: "Nops",
  matrix: "Matrix",
  vector: "Vector",
  scalar: "Scalar",
  memory: "Memory",
  lds: "LDS",
} satisfies Partial<Record<keyof Loop, string>>;

const ROWS_AT_A_TIME = 200;

@element("rg-loops")
export class Loops extends View {
  static override styles = [
    base,
    pane,
    css`
      .scroller { flex: 1; min-height: 0; padding: 6px 10px; overflow: auto; font-size: 12px; }
      th, td { padding-right: 9px; white-space: nowrap; }
      p { margin-top: 6px; }
      .lit { background: var(--rg-lit); }
    `,
  ];

  @state() private rows = ROWS_AT_A_TIME;

  protected override render(): unknown {
    const loops = this.playground.function?.loops;
    if (!loops) return nothing;
    if (loops.length === 0) return html`<p class="empty">This function has no loop.</p>`;
    const columns = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
    const more = () => {
      this.rows += 5 * ROWS_AT_A_TIME;
    };
    const look = (loop: Loop, name: keyof typeof COLUMNS) =>
      loop[name] ? (name === "spills" || name === "reloads" ? "warn" : "") : "muted";
    return html`<div class="scroller" role="group" aria-label="Figures by loop" tabindex="0" @pointerleave=${() => this.playground.hover()}>
      <table>
        <tr><th>Loop</th><th class="figure">Depth</th>${columns.map((name) => html`<th class="figure">${COLUMNS[name]}</th>`)}</tr>
        ${loops.slice(0, this.rows).map(
          (loop) => html`<tr class=${litIf(this, loop.assemblyLine)}>
            <td>${assemblyLink(this, loop.assemblyLine, loop.source)}</td><td class="figure">${loop.depth}</td>
            ${columns.map((name) => html`<td class="figure ${look(loop, name)}">${loop[name]}</td>`)}
          </tr>`,
        )}
      </table>
      ${loops.length > this.rows ? html`<button class="link" @click=${more}>${loops.length - this.rows} more</button>` : nothing}
      <p class="muted">Each instruction counts once, however often it runs. A loop's figures include the loops inside it.</p>
    </div>`;
  }
}
