import { css, html, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import { FIGURES, type Figure, figuresOf } from "../compiler/figures.ts";
import type { Surveyed } from "../compiler/shelf.ts";
import type { Named } from "../model/library.ts";
import type { Playground } from "../model/playground.ts";
import { counted, inputText } from "../ui/controls.ts";
import { element } from "../ui/view.ts";
import { Dialog } from "./dialog.ts";

/** The figures of a library come in one by one. */
type Row = Named & Surveyed;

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

  /** The figures of a library change while the list is open. */
  @property({ attribute: false }) surveyed?: unknown;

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
          (row) => html`<tr aria-current=${row.name === this.playground.function?.name}>
            <td><button class="link mono" @click=${() => this.#choose(row)}>${row.displayName}</button></td>
            ${
              row.fault
                ? html`<td class="warn" colspan=${figures.length}>Line ${row.fault.line}: ${row.fault.message}</td>`
                : figures.map((figure) => html`<td class="figure">${row.figures ? row.figures[figure] : "…"}</td>`)
            }
          </tr>`,
        )}
      </table></div>`;
  }

  #rows(): Row[] {
    const { functions, report, library } = this.playground;
    const compiled = new Map(report?.functions.map((each) => [each.name, each]));
    const withFigures = ({ name, displayName }: Named, index: number): Row => {
      const own = compiled.get(name);
      return { name, displayName, ...(library?.surveyed[index] ?? (own && { figures: figuresOf(own) })) };
    };
    const words = this.search.toLowerCase().split(/\s+/);
    const rows = functions.map(withFigures).filter(({ name, displayName }) => {
      const names = `${name} ${displayName}`.toLowerCase();
      return words.every((word) => names.includes(word));
    });
    if (!this.order) return rows;
    const { by, isFalling } = this.order;
    // A function that is not a kernel has no waves, and goes last either way.
    const rank = ({ figures }: Row) => {
      const figure = figures?.[by];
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

  #choose({ name }: Row): void {
    this.close();
    this.playground.showKernel(name);
  }
}
