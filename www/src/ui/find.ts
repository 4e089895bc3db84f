import { css, html, LitElement, type TemplateResult } from "lit";
import { property, query, state } from "lit/decorators.js";
import { type Match, MOST_MATCHES } from "../model/search.ts";
import { iconButton } from "./controls.ts";
import { base } from "./styles.ts";
import { element } from "./view.ts";

/** A text that can be searched. */
export interface Findable {
  /** Names the search field. */
  label: string;
  search(query: string): Match[] | Promise<Match[]>;
  /** A new search starts here. */
  currentLine(): number;
  /** Nothing, to take the mark away. */
  show(match?: Match): void;
  close(): void;
}

export const isFindKey = (event: KeyboardEvent): boolean =>
  (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key === "f";

/** A bar that steps through the matches. The browser's own Find sees only the lines that are drawn. */
@element("rg-find")
export class Find extends LitElement {
  static override styles = [
    base,
    css`input { flex: 1; width: 60px; } .toolbar { flex-wrap: nowrap; } span { white-space: nowrap; }`,
  ];

  @property({ attribute: false }) text!: Findable;
  @state() private outcome = "";
  @query("input") private input!: HTMLInputElement;

  #last?: Match;
  #searches = 0;

  override async focus(): Promise<void> {
    await this.updateComplete;
    this.input.focus();
    this.input.select();
  }

  protected override render(): TemplateResult {
    return html`<div class="toolbar" @keydown=${this.#keyDown}>
      <input type="search" aria-label=${this.text.label} placeholder="Find" @input=${() => this.#step(0)} />
      <span class="muted" role="status">${this.outcome}</span>
      ${iconButton("up", "Previous match", () => this.#step(-1))}
      ${iconButton("down", "Next match", () => this.#step(1))}
      ${iconButton("close", "Close Find", () => this.text.close())}
    </div>`;
  }

  #keyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") this.text.close();
    else if (event.key === "Enter" && event.target === this.input) this.#step(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  }

  /** Each step searches anew, since the text may have changed. */
  async #step(by: -1 | 0 | 1): Promise<void> {
    const search = ++this.#searches;
    const matches = await this.text.search(this.input.value);
    if (search !== this.#searches) return;
    const last = this.#last;
    const line = this.text.currentLine();
    const here = last && last.line === line ? last.from : undefined;
    const isAhead = (match: Match) => (here === undefined ? match.line >= line : match.from >= here + Math.max(by, 0));
    const ahead = matches.findIndex(isAhead);
    const at = (Math.max(ahead, 0) + Math.min(by, 0) + matches.length) % matches.length;
    this.#last = matches[at];
    this.text.show(this.#last);
    const more = matches.length === MOST_MATCHES ? "+" : "";
    this.outcome = this.#last ? `${at + 1} of ${matches.length}${more}` : this.input.value && "No match";
  }
}
