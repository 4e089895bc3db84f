import { css, html, type TemplateResult } from "lit";
import { element, View } from "../ui/view.ts";
import "../ui/summary.ts";

/** The page's cards as a pane, for the widget. */
@element("rg-cards")
export class Cards extends View {
  static override styles = css`:host { display: block; height: 100%; overflow: auto; }`;

  protected override render(): TemplateResult {
    return html`<rg-summary .playground=${this.playground}></rg-summary>`;
  }
}
