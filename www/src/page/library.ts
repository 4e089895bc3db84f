import { css, html, LitElement, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import { choice, counted, inputText } from "../ui/controls.ts";
import { base } from "../ui/styles.ts";
import { element } from "../ui/view.ts";
import type { Library, Workspace } from "./workspace.ts";

/** The bar that chooses among the code objects of a file. */
@element("rg-library")
export class LibraryBar extends LitElement {
  static override styles = [
    base,
    css`
      .toolbar { gap: 4px 12px; padding-inline: 12px; background: var(--rg-raised); overflow-wrap: anywhere; }
      select { min-width: 0; max-width: min(520px, 100%); }
    `,
  ];

  @property({ attribute: false }) workspace!: Workspace;
  @property({ attribute: false }) library!: Library;
  @state() private search = "";

  protected override render(): TemplateResult {
    const { file, objects, index } = this.library;
    const words = this.search.toLowerCase().match(/\S+/g) ?? [];
    const isFound = (name: string) => words.every((word) => name.toLowerCase().includes(word));
    const found = objects.map(({ functions }) => (words.length ? functions.find(isFound) : undefined));
    const entries = objects.flatMap(({ origin, functions }, at): (readonly [number, string])[] => {
      if (words.length && !found[at]) return [];
      return [
        [at, `${origin}: ${found[at] ?? functions[0] ?? ""} (${counted(functions.length, "function")})`] as const,
      ];
    });
    // While a search is on, choosing the object on show must still lead to the function that was found.
    if (words.length) entries.unshift([-1, `Found in ${counted(entries.length, "code object")}…`]);
    const open = async (at: number) => {
      if (at < 0) return;
      this.search = "";
      await this.workspace.openFile(file, at, found[at]);
      // If it did not open, the list goes back to the one on show.
      this.requestUpdate();
    };
    const searched = (event: Event) => {
      this.search = inputText(event);
    };
    return html`<div class="toolbar" role="group" aria-label="Code objects">
      <span><b>${file.name}</b> holds ${counted(objects.length, "code object")}.</span>
      ${choice("Code object", entries, words.length ? -1 : index, open)}
      ${objects.length > 2 ? html`<input type="search" aria-label="Search the code objects" placeholder="Find a function" .value=${this.search} @input=${searched} />` : nothing}
      <span class="muted">The file is not kept as a draft. A link holds only the code object on show.</span>
    </div>`;
  }
}
