import { css, html, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import { PANES, type PaneName } from "../panes/registry.ts";
import { iconToggle } from "../ui/controls.ts";
import { base } from "../ui/styles.ts";
import { element, View } from "../ui/view.ts";
import "../panes/editor.ts";
import "../ui/tabs.ts";
import "./splitter.ts";

const GROUPS = {
  code: ["assembly", "passes", "run", "compare", "sweep"],
  pictures: ["graph", "ranges", "flow"],
  trace: ["trace"],
} as const satisfies Record<string, PaneName[]>;

type Group = keyof typeof GROUPS;

/** On a phone the panes are stacked, and the page scrolls. */
const phone = matchMedia("(width < 860px)");

/** The editor and the panes, with the lines between them. */
@element("rg-layout")
export class Layout extends View {
  static override styles = [
    base,
    css`
      :host, .split { display: grid; min-width: 0; min-height: 0; }
      .split { grid-template: minmax(0, 1fr) / var(--share) 1px minmax(0, 1fr); }
      .split.horizontal { grid-template: var(--share) 1px minmax(0, 1fr) / minmax(0, 1fr); }
      .split.single { grid-template: minmax(0, 1fr) / minmax(0, 1fr); }
      .source { display: grid; grid-template: 33px minmax(0, 1fr) / minmax(0, 1fr); background: var(--rg-surface); }
      h2 { padding: 0 12px; border-bottom: 1px solid var(--rg-line); font-size: 13px; font-weight: 600; line-height: 32px; }
      @media (width < 860px) {
        .split, .split.horizontal { grid-template: none / minmax(0, 1fr); gap: 8px; }
        .source { height: 44dvh; }
        rg-tabs { height: 62dvh; }
        rg-splitter, rg-tabs button.icon { display: none; }
      }
    `,
  ];

  @state() private shares = { source: 32, code: 53, pictures: 60 };
  /** The group that has the room of all three. */
  @state() private widened?: Group;

  #isComparing = false;

  protected override willUpdate(): void {
    // Two listings side by side need the room.
    const isComparing = this.#front("code") === "compare";
    if (isComparing !== this.#isComparing) this.widened = isComparing ? "code" : undefined;
    this.#isComparing = isComparing;
  }

  protected override render(): TemplateResult {
    const source = html`<div class="source"><h2>IR</h2><rg-editor .playground=${this.playground}></rg-editor></div>`;
    const isShown = (...groups: Group[]) => !this.widened || phone.matches || groups.includes(this.widened);
    const [code, pictures, trace] = (["code", "pictures", "trace"] as const).map(
      (group) => isShown(group) && this.#group(group),
    );
    const side = isShown("pictures", "trace") && this.#split("pictures", pictures, trace);
    return this.#split("source", source, this.#split("code", code, side));
  }

  #split(name: keyof typeof this.shares, first: unknown, second: unknown): TemplateResult {
    const horizontal = name === "pictures";
    const move = ({ detail }: CustomEvent<number>) => {
      this.shares = { ...this.shares, [name]: detail };
    };
    const look = first && second ? (horizontal ? "horizontal" : "") : "single";
    return html`<div class="split ${look}" .style=${`--share: ${this.shares[name]}%`}>
      ${first || ""}
      ${first && second ? html`<rg-splitter aria-label="Size of the ${name} pane" ?horizontal=${horizontal} .share=${this.shares[name]} @move=${move}></rg-splitter>` : ""}
      ${second || ""}
    </div>`;
  }

  #front(group: Group): PaneName {
    return GROUPS[group].find((name) => this.playground.document.panes?.includes(name)) ?? GROUPS[group][0];
  }

  #group(group: Group): TemplateResult {
    const panes: readonly PaneName[] = GROUPS[group];
    const front = this.#front(group);
    const bringForward = ({ detail }: CustomEvent<PaneName>) => {
      const others = this.playground.document.panes?.filter((name) => name !== front) ?? [];
      this.playground.edit({ panes: [...others, detail] });
    };
    return html`<rg-tabs .playground=${this.playground} .panes=${panes} .front=${front} @front=${bringForward}>
      ${iconToggle("grow", `Widen the ${PANES[front].title} pane`, this.widened === group, (isOn) => {
        this.widened = isOn ? group : undefined;
      })}
    </rg-tabs>`;
  }
}
