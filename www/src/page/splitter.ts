import { css, LitElement } from "lit";
import { property } from "lit/decorators.js";
import { element } from "../ui/view.ts";

const LIMITS = { least: 12, most: 88 };
const KEY_STEP = 2;

/** The movable line between two parts of its parent. Fires `move` with the first part's share, in percent. */
@element("rg-splitter")
export class Splitter extends LitElement {
  static override styles = css`
    :host { position: relative; z-index: 1; background: var(--rg-line); cursor: col-resize; touch-action: none; }
    :host([horizontal]) { cursor: row-resize; }
    :host::after { position: absolute; inset: 0 -3px; content: ""; }
    :host([horizontal])::after { inset: -3px 0; }
    :host(:hover), :host(:focus-visible) { outline: 1px solid var(--rg-accent); background: var(--rg-accent); }
  `;

  @property({ type: Number }) share = 50;
  @property({ type: Boolean }) horizontal = false;

  constructor() {
    super();
    this.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      this.setPointerCapture(event.pointerId);
    });
    this.addEventListener("pointermove", (event) => {
      const box = this.hasPointerCapture(event.pointerId) && this.parentElement?.getBoundingClientRect();
      if (box) this.#move(100 * (this.horizontal ? (event.y - box.y) / box.height : (event.x - box.x) / box.width));
    });
    this.addEventListener("keydown", ({ key }) => {
      const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
      if (direction) this.#move(this.share + direction * KEY_STEP);
    });
  }

  protected override updated(): void {
    this.role = "separator";
    this.tabIndex = 0;
    this.ariaOrientation = this.horizontal ? "horizontal" : "vertical";
    this.ariaValueNow = String(Math.round(this.share));
  }

  #move(share: number): void {
    this.dispatchEvent(new CustomEvent("move", { detail: Math.min(Math.max(share, LIMITS.least), LIMITS.most) }));
  }
}
