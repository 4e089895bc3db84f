import { css, html, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import { MAX_LINK_LENGTH } from "../model/link.ts";
import { copy } from "../ui/controls.ts";
import { element } from "../ui/view.ts";
import { Dialog } from "./dialog.ts";

@element("rg-share")
export class Share extends Dialog {
  static override styles = [Dialog.styles, css`input { width: 100%; margin-block: 8px; }`];

  @state() private link = "";
  @state() private outcome = "";

  protected readonly heading = "Share";

  async offer(link: string): Promise<void> {
    this.link = link;
    this.outcome = "";
    await this.show();
    if (link.length > MAX_LINK_LENGTH) return;
    this.renderRoot.querySelector("input")?.select();
    this.outcome = await copy(link);
  }

  protected renderBody(): TemplateResult {
    if (this.link.length > MAX_LINK_LENGTH) {
      return html`<p class="warn" role="status">This text is too long for a link. Compressed, it takes
        ${(this.link.length / 1e6).toFixed(1)} MB, and browsers open no address of more than 2 MB. Send the file itself.</p>`;
    }
    return html`
      <p>This link holds the text, the settings, the launch and what you have in view. They are after the #, so no server sees them.</p>
      <input class="mono" aria-label="Link" readonly .value=${this.link} />
      <p class="muted" role="status">${this.outcome}</p>
    `;
  }
}
