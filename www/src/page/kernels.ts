import { css, html, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import type { FunctionReport } from "../compiler/types.ts";
import type { Playground } from "../model/playground.ts";
import { counted, inputText } from "../ui/controls.ts";
import { element } from "../ui/view.ts";
import { Dialog } from "./dialog.ts";

const FIGURES = {
  VGPRs: ({ vgprs }) => vgprs.used,
  SGPRs: ({ sgprs }) => sgprs.used,
  Spills: ({ spillsWithCallees: { stores, reloads } }) => stores + reloads,
  Waves: ({ occupancy }) => occupancy?.waves,
  Instructions: ({ instructions }) => instructions,
} satisfies Record<string, (report: FunctionReport) => number | undefined>;

type Figure = keyof typeof FIGURES;

/** Every function of the text with its figures, for files that have too many for a drop-down list. */
@element("rg-kernels")
export class Kernels extends Dialog {
  static override styles = [
    Dialog.styles,
    css`
      dialog { --width: 900px; }
      input { width: 100%; margin-bottom: 8px; }
      .scroller { overflow-x: auto; }
      table { width: 100%; }
      th, td { padding-right: 6px; }
      td button.link { min-width: 20ch; text-align: left; white-space: normal; overflow-wrap: anywhere; }
      [aria-current="true"] { background: var(--rg-lit); }
    `,
  ];

  @property({ attribute: false }) playground!: Playground;
  @state() private search = "";
  @state() private order?: { by: Figure; isFalling: boolean };

  protected readonly heading = "Kernels";

  protected renderBody(): TemplateResult {
    const figures = Object.keys(FIGURES) as Figure[];
    const rows = this.#rows();
    const searched = (event: Event) => {
      this.search = inputText(event);
    };
    return html`
      <input type="search" aria-label="Search the kernels" placeholder="Search" autofocus .value=${this.search} @input=${searched} />
      <div class="scroller"><table>
        <tr><th>${counted(rows.length, "function")}</th>${figures.map((figure) => this.#renderHeading(figure))}</tr>
        ${rows.map(
          (report) => html`<tr aria-current=${report === this.playground.function}>
            <td><button class="link mono" @click=${() => this.#choose(report)}>${report.displayName}</button></td>
            ${figures.map((figure) => html`<td class="figure">${FIGURES[figure](report)}</td>`)}
          </tr>`,
        )}
      </table></div>`;
  }

  #rows(): FunctionReport[] {
    const words = this.search.toLowerCase().split(/\s+/);
    const rows = (this.playground.report?.functions ?? []).filter(({ name, displayName }) => {
      const names = `${name} ${displayName}`.toLowerCase();
      return words.every((word) => names.includes(word));
    });
    if (!this.order) return rows;
    const { by, isFalling } = this.order;
    // A function that is not a kernel has no waves, and goes last either way.
    const rank = (report: FunctionReport) => {
      const figure = FIGURES[by](report);
      return figure === undefined ? Number.MAX_VALUE : isFalling ? -figure : figure;
    };
    return rows.sort((a, b) => rank(a) - rank(b));
  }

  /** The first click puts the worst on top. */
  #renderHeading(by: Figure): TemplateResult {
    const isFalling = this.order?.by === by ? this.order.isFalling : undefined;
    const sort = () => {
      this.order = { by, isFalling: isFalling === undefined ? by !== "Waves" : !isFalling };
    };
    const [state, sign] =
      isFalling === undefined ? [nothing, ""] : isFalling ? ["descending", " ▾"] : ["ascending", " ▴"];
    return html`<th class="figure" aria-sort=${state}><button class="link" @click=${sort}>${by}<span aria-hidden="true">${sign}</span></button></th>`;
  }

  #choose({ name }: FunctionReport): void {
    this.close();
    this.playground.showKernel(name);
  }
}
