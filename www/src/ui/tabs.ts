import { css, html, nothing, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import { PANES, type PaneName, panesFor } from "../panes/registry.ts";
import { base, pane } from "./styles.ts";
import { element, View } from "./view.ts";

/**
 * A group of panes, of which one is in front. Only that one is in the document, so only it costs time.
 * Fires `front` when the user picks another. Children go at the end of the row of tabs.
 */
@element("rg-tabs")
export class Tabs extends View {
  static override styles = [
    base,
    pane,
    css`
      :host { background: var(--rg-surface); }
      .bar { display: flex; flex: none; align-items: center; gap: 4px; min-height: 33px; padding: 0 4px; border-bottom: 1px solid var(--rg-line); }
      [role="tablist"] { display: flex; flex: 1; flex-wrap: wrap; }
      [role="tab"] { height: 32px; padding: 0 8px; border: 0; border-radius: 0; background: none; color: var(--rg-muted); }
      [role="tab"]:hover:enabled { background: none; color: var(--rg-text); }
      [role="tab"][aria-selected="true"] { box-shadow: inset 0 -2px var(--rg-accent); color: var(--rg-text); font-weight: 600; }
      [role="tabpanel"], section { flex: 1; height: 100%; min-height: 0; contain: strict; }
      .stale { filter: saturate(0.15); }
    `,
  ];

  @property({ attribute: false }) panes: readonly PaneName[] = [];
  @property() front?: PaneName;
  @state() private failed?: PaneName;

  #elements = new Map<PaneName, View | undefined>();
  #wanted?: unknown;

  get #offered(): PaneName[] {
    return panesFor(this.panes, this.playground);
  }

  protected override willUpdate(): void {
    const { wantedPane } = this.playground;
    if (wantedPane === this.#wanted) return;
    this.#wanted = wantedPane;
    const own = this.#offered.find((name) => name === wantedPane?.name);
    if (own) this.#bringForward(own);
  }

  protected override render(): unknown {
    const front = this.#offered.find((name) => name === this.front) ?? this.#offered[0];
    if (!front) return nothing;
    const isStale = this.playground.isStale && !!this.playground.report;
    return html`
      <div class="bar">
        <div role="tablist" @keydown=${(event: KeyboardEvent) => this.#keyDown(event, front)}>
          ${this.#offered.map(
            (name) => html`<button role="tab" id=${name} aria-selected=${name === front} aria-controls="panel"
              tabindex=${name === front ? 0 : -1} @click=${() => this.#bringForward(name)}>${PANES[name].title}</button>`,
          )}
        </div>
        ${isStale ? html`<span class="tag warn" title="This is the last result that compiled">Stale</span>` : nothing}
        <slot></slot>
      </div>
      <div role="tabpanel" id="panel">
        <section aria-label=${PANES[front].title} class=${isStale ? "stale" : ""}>${this.#renderPane(front)}</section>
      </div>
    `;
  }

  #renderPane(name: PaneName): View | TemplateResult | undefined {
    if (this.failed === name)
      return html`<p class="empty">This pane could not be downloaded. Reload the page to try again.</p>`;
    const { playground } = this;
    if (!this.#elements.has(name)) this.#load(name);
    const view = this.#elements.get(name);
    // Until the first result, a pane's controls have nothing to work on.
    if (view) Object.assign(view, { playground, inert: !playground.report });
    return view;
  }

  async #load(name: PaneName): Promise<void> {
    this.#elements.set(name, undefined);
    try {
      await PANES[name].load();
      this.#elements.set(name, document.createElement(`rg-${name}`) as View);
      this.requestUpdate();
    } catch {
      this.#elements.delete(name);
      this.failed = name;
    }
  }

  #bringForward(name: PaneName): void {
    this.front = name;
    this.dispatchEvent(new CustomEvent("front", { detail: name }));
  }

  #keyDown(event: KeyboardEvent, front: PaneName): void {
    const at = this.#offered.indexOf(front);
    const goals: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: (at + 1) % this.#offered.length,
      Home: 0,
      End: -1,
    };
    const goal = goals[event.key];
    const name = goal === undefined ? undefined : this.#offered.at(goal);
    if (!name) return;
    event.preventDefault();
    this.#bringForward(name);
    this.shadowRoot?.getElementById(name)?.focus();
  }
}
