import { type CSSResultGroup, css, html, LitElement, type TemplateResult } from "lit";
import { query, state } from "lit/decorators.js";
import { iconButton } from "../ui/controls.ts";
import { base } from "../ui/styles.ts";

/** A modal dialog whose content exists only while it is open. */
export abstract class Dialog extends LitElement {
  static override styles: CSSResultGroup = [
    base,
    css`
      dialog {
        width: min(var(--width, 640px), 100vw - 20px);
        max-width: none;
        max-height: min(820px, 100dvh - 20px);
        padding: 0;
        border: 1px solid var(--rg-line);
        border-radius: 10px;
        background: var(--rg-surface);
        box-shadow: 0 12px 48px #0004;
        color: inherit;
      }
      dialog::backdrop { background: #10131866; }
      .head {
        position: sticky;
        top: 0;
        display: flex;
        align-items: center;
        justify-content: space-between;
        padding: 10px 12px 10px 18px;
        border-bottom: 1px solid var(--rg-line);
        background: inherit;
      }
      .body { padding: 14px 18px 18px; }
      h2 { font-size: 15px; }
    `,
  ];

  @state() private isOpen = false;
  @query("dialog") private dialog!: HTMLDialogElement;

  protected abstract readonly heading: string;
  protected abstract renderBody(): unknown;

  async show(): Promise<void> {
    this.isOpen = true;
    await this.updateComplete;
    this.dialog.showModal();
  }

  close(): void {
    this.dialog.close();
  }

  protected override render(): TemplateResult {
    const closed = () => {
      this.isOpen = false;
    };
    return html`<dialog aria-label=${this.heading} @close=${closed} @click=${(event: Event) => event.target === this.dialog && this.close()}>
      ${
        this.isOpen
          ? html`<div class="head"><h2>${this.heading}</h2>${iconButton("close", "Close", () => this.close())}</div>
              <div class="body">${this.renderBody()}</div>`
          : ""
      }
    </dialog>`;
  }
}
