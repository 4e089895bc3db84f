import { css, html, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import { frameSnippet, scriptSnippet } from "../../widget/snippets.ts";
import type { PlaygroundDocument } from "../model/document.ts";
import { copy } from "../ui/controls.ts";
import { element } from "../ui/view.ts";
import { Dialog } from "./dialog.ts";

/** What the playground's Embed button opens. */
@element("rg-embed")
export class Embed extends Dialog {
  static override styles = [
    Dialog.styles,
    css`
      .lead { display: flex; align-items: center; justify-content: space-between; gap: 12px; }
      textarea { width: 100%; margin-block: 6px 14px; resize: vertical; }
    `,
  ];

  @state() private snippets = { script: "", frame: "" };
  @state() private outcome = "";

  protected readonly heading = "Embed";

  async offer(document: PlaygroundDocument): Promise<void> {
    const site = location.href;
    this.snippets = { script: scriptSnippet(document, site), frame: await frameSnippet(document, site) };
    this.outcome = "";
    await this.show();
  }

  protected renderBody(): TemplateResult {
    return html`
      ${this.#renderSnippet("Script", "A live example in your own page. One script tag serves any number.", this.snippets.script, 9)}
      ${this.#renderSnippet("Iframe", "For a host that forbids scripts or WebAssembly.", this.snippets.frame, 4)}
      <p class="muted" role="status">${this.outcome}</p>
    `;
  }

  #renderSnippet(name: string, purpose: string, text: string, rows: number): TemplateResult {
    const copyText = async () => {
      this.outcome = await copy(text);
    };
    return html`
      <p class="lead"><span><b>${name}.</b> ${purpose}</span><button aria-label="Copy the ${name} snippet" @click=${copyText}>Copy</button></p>
      <textarea class="mono" aria-label="${name} snippet" readonly rows=${rows} .value=${text}></textarea>
    `;
  }
}
