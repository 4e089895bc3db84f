import { css, html, nothing, type TemplateResult } from "lit";
import { query, state } from "lit/decorators.js";
import type { Options } from "../compiler/types.ts";
import type { RivalText } from "../model/document.ts";
import { openAsRival } from "../model/files.ts";
import { iconButton } from "../ui/controls.ts";
import { base } from "../ui/styles.ts";
import { prose } from "../ui/syntax.ts";
import { element, View } from "../ui/view.ts";

/** Where B's text, the other side of Compare, comes from. */
@element("rg-rival")
export class RivalBar extends View {
  static override styles = [
    base,
    css`
      .name { max-width: 40ch; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
      form { display: flex; align-items: end; gap: 6px; width: 100%; }
      textarea { flex: 1; resize: vertical; }
      p { width: 100%; }
    `,
  ];

  @state() private isPasting = false;
  @state() private failure = "";
  @query("input") private filePicker!: HTMLInputElement;
  @query("textarea") private pasted?: HTMLTextAreaElement;

  async open(file?: File): Promise<void> {
    this.failure = "";
    if (!file) return;
    await openAsRival(this.playground, file).catch((error: Error) => {
      this.failure = error.message;
    });
  }

  protected override render(): TemplateResult {
    const { earlier, document } = this.playground;
    const { rivalText, source, options, clangOptions, rival } = document;
    const hasEarlier = earlier && earlier.source !== source && earlier.source !== rivalText?.source;
    return html`<div class="toolbar" role="group" aria-label="Text of B">
      <b>B</b><span class="name">${rivalText?.name ?? "The same text"}</span>
      ${
        rivalText
          ? html`${iconButton("swap", "Swap the sides", () => this.#set({ ...rivalText, isBaseline: !rivalText.isBaseline }, rival))}
            ${iconButton("close", "Compare with the same text", () => this.#set())}`
          : nothing
      }
      <span class="spacer"></span>
      <button title="Keeps the editor's text and settings as B, so that you see what your next changes do"
        @click=${() => this.#set({ source, clangOptions, name: "The baseline", isBaseline: true }, options)}>Keep as the baseline</button>
      ${
        hasEarlier
          ? html`<button title="The text that was in the editor before this one was pasted or opened"
            @click=${() => this.#set({ source: earlier.source, clangOptions: earlier.clangOptions, name: "The earlier text", isBaseline: true }, earlier.options)}>The earlier text</button>`
          : nothing
      }
      <button aria-label="Open a file as B" @click=${() => this.filePicker.click()}>Open…</button>
      <button aria-label="Paste a text as B" aria-pressed=${this.isPasting} @click=${this.#togglePasting}>Paste…</button>
      <input type="file" hidden @change=${this.#picked} />
      ${
        this.isPasting
          ? html`<form @submit=${this.#usePasted}>
            <textarea class="mono" rows="4" required spellcheck="false" aria-label="B's text" placeholder="Source, IR or assembly"></textarea>
            <button class="primary">Compare</button>
          </form>`
          : nothing
      }
      ${this.failure ? html`<p class="warn" role="alert">${prose(this.failure)}</p>` : nothing}
    </div>`;
  }

  #set(rivalText?: RivalText, rival?: Options): void {
    this.isPasting = false;
    this.failure = "";
    this.playground.edit({ rivalText, rival });
  }

  async #togglePasting(): Promise<void> {
    this.isPasting = !this.isPasting;
    await this.updateComplete;
    this.pasted?.focus();
  }

  #usePasted(event: Event): void {
    event.preventDefault();
    this.#set({ source: this.pasted?.value ?? "", name: "A pasted text", isBaseline: false });
  }

  async #picked(): Promise<void> {
    await this.open(this.filePicker.files?.[0]);
    this.filePicker.value = "";
  }
}
