import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { property, query, state } from "lit/decorators.js";
import type { BufferView } from "../compiler/types.ts";
import { counted, download, iconButton, inputText } from "../ui/controls.ts";
import { base } from "../ui/styles.ts";
import { element } from "../ui/view.ts";

const ELEMENTS_AT_FIRST = 64;
const ELEMENTS_ON_A_PAGE = 4096;
/** Browsers draw no canvas with a much longer side. */
const MAX_SIDE = 16_384;

/** From dark blue through teal to yellow, so that brightness alone tells the order. */
const shade = (share: number) => [20 + 235 * share ** 2, 24 + 210 * share, 80 + 260 * share * (1 - share), 255];
const NOT_FINITE = [220, 40, 120, 255];

/** One buffer after a run, as numbers or as a picture. */
@element("rg-buffer")
export class Buffer extends LitElement {
  static override styles = [
    base,
    css`
      :host { display: block; margin-top: 10px; }
      .head { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 6px; margin-bottom: 3px; }
      h3 { font-size: 12px; }
      h3 span { font-weight: 400; }
      input[type="number"] { width: 80px; }
      .elements { display: flex; flex-wrap: wrap; gap: 1px; }
      .elements li { min-width: var(--width); padding: 0 5px; background: var(--rg-raised); text-align: right; }
      .elements .written { background: var(--rg-lit); font-weight: 700; }
      canvas { display: block; width: min(100%, 420px); min-height: 8px; max-height: 60vh; image-rendering: pixelated; object-fit: contain; object-position: left; }
    `,
  ];

  @property({ attribute: false }) buffer!: BufferView;
  /** The launch's work-items along y. A buffer that has as many rows is most likely their picture. */
  @property({ attribute: false }) gridHeight = 1;
  /** The page of elements on show, once more than the first few are. */
  @state() private page?: number;
  @state() private showsPicture = false;
  @state() private chosenWidth?: number;
  @query("canvas") private canvas?: HTMLCanvasElement;

  get #width(): number {
    const { length } = this.buffer.elements;
    const hasRows = this.gridHeight > 1 && length % this.gridHeight === 0;
    const width = this.chosenWidth ?? (hasRows ? length / this.gridHeight : Math.ceil(Math.sqrt(length)));
    return Math.max(Math.min(width, length, MAX_SIDE), Math.ceil(length / MAX_SIDE), 1);
  }

  protected override willUpdate(): void {
    if (this.page && this.page * ELEMENTS_ON_A_PAGE >= this.buffer.elements.length) this.page = 0;
  }

  protected override render(): TemplateResult {
    const { name, length, elements, changed } = this.buffer;
    const isCut = length > elements.length;
    const flip = () => {
      this.showsPicture = !this.showsPicture;
    };
    return html`
      <div class="head">
        <h3><code class="t-value">${name}</code> <span class="muted">${counted(length, "element")}${isCut ? `; of the first ${counted(elements.length, "element")}` : ""}, ${changed.filter(Boolean).length || "none"} changed</span></h3>
        <span class="spacer"></span>
        <button class="quiet" aria-label="Show ${name} as a picture" aria-pressed=${this.showsPicture} ?disabled=${!elements.length} @click=${flip}>Picture</button>
        ${iconButton("download", `Save ${name} as JSON`, () => this.#save(), isCut ? "It is too long for the page; the command saves it with --save" : undefined)}
      </div>
      ${this.showsPicture && elements.length ? this.#renderPicture() : this.#renderElements()}`;
  }

  #renderElements(): TemplateResult {
    const { name, elements, changed } = this.buffer;
    const start = (this.page ?? 0) * ELEMENTS_ON_A_PAGE;
    const shown = elements.slice(start, start + (this.page === undefined ? ELEMENTS_AT_FIRST : ELEMENTS_ON_A_PAGE));
    const width = Math.max(3, ...shown.map((text) => text.length));
    return html`
      ${this.page !== undefined && elements.length > ELEMENTS_ON_A_PAGE ? this.#renderPager(this.page, start, shown.length) : nothing}
      <ul class="elements mono" aria-label="Buffer ${name}" .style=${`--width: calc(${width}ch + 10px)`}>
        ${shown.map((text, at) => html`<li class=${changed[start + at] ? "written" : ""} title="[${start + at}]">${text}</li>`)}
      </ul>
      ${this.page === undefined && shown.length < elements.length ? html`<button class="link" @click=${() => this.#turnTo(0)}>Show ${elements.length}</button>` : nothing}`;
  }

  #renderPager(page: number, start: number, count: number): TemplateResult {
    return html`<p class="head">
      ${iconButton("back", "Earlier elements", () => this.#turnTo(page - 1))}
      <span class="muted">Elements ${start} to ${start + count - 1}</span>
      ${iconButton("forward", "Later elements", () => this.#turnTo(page + 1))}
    </p>`;
  }

  /** The pages form a ring, so the last is one step back from the first. */
  #turnTo(page: number): void {
    const pages = Math.ceil(this.buffer.elements.length / ELEMENTS_ON_A_PAGE);
    this.page = (page + pages) % pages;
  }

  #renderPicture(): TemplateResult {
    const choose = (event: Event) => {
      this.chosenWidth = Math.floor(Number(inputText(event))) || undefined;
    };
    return html`
      <p class="head">
        <label><span class="muted">Elements in a row</span><input type="number" min="1" placeholder=${this.#width} @input=${choose} /></label>
        <span class="muted">The least value is dark blue, and the greatest yellow.</span>
      </p>
      <canvas role="img" aria-label="Buffer ${this.buffer.name} as a picture"></canvas>`;
  }

  protected override updated(): void {
    const { canvas } = this;
    if (!canvas) return;
    const values = this.buffer.elements.map(Number);
    const finite = values.filter(Number.isFinite);
    const least = finite.reduce((a, b) => Math.min(a, b), Infinity);
    const span = finite.reduce((a, b) => Math.max(a, b), -Infinity) - least || 1;
    const image = new ImageData(this.#width, Math.ceil(values.length / this.#width));
    for (const [at, value] of values.entries()) {
      image.data.set(Number.isFinite(value) ? shade((value - least) / span) : NOT_FINITE, 4 * at);
    }
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  /** As a launch spells it, so that it can be the input of another. */
  #save(): void {
    const { name, elements } = this.buffer;
    const items = elements.map((text) => (/^-?\d/.test(text) ? text : `"${text}"`));
    download(`${name}.json`, new Blob([`[${items.join(", ")}]\n`]));
  }
}
