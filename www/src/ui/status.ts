import { css, html, nothing, type TemplateResult } from "lit";
import { base } from "./styles.ts";
import { highlight } from "./syntax.ts";
import { element, View } from "./view.ts";

/** The foot of a playground: what the selection is and why it is there, or what the compiler is doing. */
@element("rg-status")
export class Status extends View {
  static override styles = [
    base,
    css`
      :host { display: flex; align-items: center; gap: 10px; height: 48px; padding: 0 12px; background: var(--rg-surface); }
      .words { flex: 1; min-width: 0; max-height: 100%; overflow: hidden auto; overflow-wrap: anywhere; }
      code { margin-right: 8px; font-weight: 600; line-height: 1.4; }
      .detail + .detail { margin-left: 4px; color: var(--rg-muted); }
    `,
  ];

  protected override render(): TemplateResult {
    const { playground } = this;
    const isWaiting = playground.isSlow && !playground.interruption;
    return html`
      <p class="words" role="status" tabindex="0" aria-label="Selection">${this.#renderWords()}</p>
      ${isWaiting ? html`<progress aria-label="Working"></progress>` : nothing}
      ${playground.isSlow ? html`<button @click=${() => playground.cancel()}>Cancel</button>` : nothing}
      ${playground.interruption ? html`<button @click=${() => playground.compile()}>Try again</button>` : nothing}
    `;
  }

  #renderWords(): unknown {
    const { interruption, progress, selection, isStale, report } = this.playground;
    if (interruption) return html`<span class="warn">${interruption} Your text is safe.</span>`;
    if (progress) return `Running ${progress}.`;
    if (selection) {
      return html`<code>${highlight(selection.title)}</code> ${selection.details.map((detail) => html`<span class="detail">${detail} </span>`)}`;
    }
    if (this.playground.front.ownWaits) {
      return html`<span class="warn">This text waits for clang.${report ? " The panes show an earlier result." : ""}</span>`;
    }
    if (isStale)
      return html`<span class="warn">This text does not compile.${report ? " The panes show the last result that did." : ""}</span>`;
    const { library } = this.playground;
    if (library?.kernels) return html`<span class=${library.faulty.length ? "warn" : "muted"}>${library.status}</span>`;
    return html`<span class="muted">${report ? "Point at anything to see what it is and why it is there." : "Loading the compiler…"}</span>`;
  }
}
