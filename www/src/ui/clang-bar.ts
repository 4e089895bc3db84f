import { css, html, nothing, type TemplateResult } from "lit";
import { inputText } from "./controls.ts";
import { base } from "./styles.ts";
import { element, View } from "./view.ts";

const megabytes = (bytes: number) => Math.round(bytes / 1e6);

/** Above a text that is source: clang's options, and the way to load it. */
@element("rg-clang")
export class ClangBar extends View {
  static override styles = [
    base,
    css`
      label { flex: 1 1 180px; min-width: 0; }
      input { flex: 1; width: 0; }
      .work { display: inline-flex; align-items: center; gap: 6px; font-variant-numeric: tabular-nums; }
      p { width: 100%; }
      p:empty { position: absolute; }
    `,
  ];

  protected override render(): unknown {
    const { playground } = this;
    const { language, document, front, isReadonly } = playground;
    if (!language && !front.rivalWaits) return nothing;
    const edit = (event: Event) => playground.edit({ clangOptions: inputText(event) || undefined });
    const field = html`<label><span class="muted">clang options</span><input class="mono" spellcheck="false"
      autocapitalize="off" placeholder="-O3" ?readonly=${isReadonly} .value=${document.clangOptions ?? ""} @change=${edit} /></label>`;
    return html`<div class="toolbar" role="group" aria-label="clang">
      ${language ? field : nothing}${this.#renderWork()}<p role="alert" class="warn">${this.#failure}</p>
    </div>`;
  }

  get #failure(): string {
    const { failure, bytes } = this.playground.front.clang;
    if (failure) return `clang did not load: ${failure}. Your text is safe.`;
    const isNeeded = this.playground.front.ownWaits || this.playground.front.rivalWaits;
    return bytes === 0 && isNeeded
      ? "This copy of Regatta comes without clang. Paste IR, or use a site that has it."
      : "";
  }

  #renderWork(): TemplateResult | typeof nothing {
    const { front, isReadonly } = this.playground;
    const { clang } = front;
    const cancel = (stop: () => void) => html`<button aria-label="Cancel clang" @click=${stop}>Cancel</button>`;
    if (clang.state === "loading") {
      return html`<span class="work"><progress aria-label="Loading clang" max=${clang.bytes} value=${clang.arrived}></progress>
        ${megabytes(clang.arrived)} of ${megabytes(clang.bytes)} MB ${cancel(() => clang.cancelLoad())}</span>`;
    }
    if (clang.state === "ready") {
      if (!front.isSlow) return nothing;
      return html`<span class="work"><progress aria-label="clang is working"></progress>${clang.step === "headers" ? "Precompiling headers" : nothing}${cancel(() => front.cancel())}</span>`;
    }
    const isNeeded = front.ownWaits || front.rivalWaits;
    if (clang.bytes === 0 || (isReadonly && !isNeeded)) return nothing;
    return html`<button class=${isNeeded ? "primary" : ""} title="It compiles source, here in the browser, and is kept for your next visit"
      @click=${() => clang.load()}>Load clang (${megabytes(clang.bytes)} MB)</button>`;
  }
}
