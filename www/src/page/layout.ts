import { css, html, type TemplateResult } from "lit";
import { query, state } from "lit/decorators.js";
import { LANGUAGES } from "../../api/clang/language.ts";
import type { Editor } from "../panes/editor.ts";
import { PANES, type PaneName } from "../panes/registry.ts";
import { iconButton, iconToggle } from "../ui/controls.ts";
import { base } from "../ui/styles.ts";
import { element, View } from "../ui/view.ts";
import { frontOf, GROUPS, type Group, withInFront } from "./groups.ts";
import "../panes/editor.ts";
import "../ui/clang-bar.ts";
import "../ui/tabs.ts";
import "../ui/tour.ts";
import "./splitter.ts";

/** On a phone, upright or sideways, the panes are stacked, and the page scrolls. */
const phone = matchMedia("(width < 860px), (height < 480px)");

type Shares = Record<"source" | "code" | "pictures", number>;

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
      .source { display: grid; grid-template: 33px auto minmax(0, 1fr) auto / minmax(0, 1fr); background: var(--rg-surface); }
      .head { display: flex; align-items: center; justify-content: space-between; padding: 0 4px 0 12px; border-bottom: 1px solid var(--rg-line); }
      .legend { flex: 1; margin-left: 12px; overflow: hidden; font-size: 11px; text-overflow: ellipsis; white-space: nowrap; }
      h2 { font-size: 13px; font-weight: 600; }
      @media (width < 860px), (height < 480px) {
        .split, .split.horizontal { grid-template: none / minmax(0, 1fr); gap: 8px; }
        .source { height: max(44dvh, 220px); }
        rg-tabs { height: max(62dvh, 300px); }
        rg-splitter, rg-tabs button.icon { display: none; }
      }
    `,
  ];

  @state() private moved: Partial<Shares> = {};
  @query("rg-editor") private editor!: Editor;
  protected override render(): TemplateResult {
    const { language, isBuild } = this.playground;
    const title = language ? LANGUAGES[language].title : isBuild ? "Build" : "IR";
    const legend =
      language && html`<span class="legend muted">By line: instructions, VGPRs, spills↓ and reloads↑</span>`;
    const source = html`<div class="source"><div class="head"><h2>${title}</h2>${legend}${iconButton("find", "Find in the IR", () => this.editor.find())}</div><rg-clang .playground=${this.playground}></rg-clang><rg-editor .playground=${this.playground}></rg-editor><rg-tour .playground=${this.playground}></rg-tour></div>`;
    const widened = this.#widened;
    const isShown = (...groups: Group[]) => !widened || phone.matches || groups.includes(widened);
    const [code, pictures, trace] = (["code", "pictures", "trace"] as const).map(
      (group) => isShown(group) && this.#group(group),
    );
    const side = isShown("pictures", "trace") && this.#split("pictures", pictures, trace);
    return this.#split("source", source, this.#split("code", code, side));
  }

  /** Source has its figures beside it, and so gets more room. */
  get #shares(): Shares {
    return { source: this.playground.language ? 40 : 32, code: 53, pictures: 60, ...this.moved };
  }

  #split(name: keyof Shares, first: unknown, second: unknown): TemplateResult {
    const horizontal = name === "pictures";
    const move = ({ detail }: CustomEvent<number>) => {
      this.moved = { ...this.moved, [name]: detail };
    };
    const look = first && second ? (horizontal ? "horizontal" : "") : "single";
    return html`<div class="split ${look}" .style=${`--share: ${this.#shares[name]}%`}>
      ${first || ""}
      ${first && second ? html`<rg-splitter aria-label="Size of the ${name} pane" ?horizontal=${horizontal} .share=${this.#shares[name]} @move=${move}></rg-splitter>` : ""}
      ${second || ""}
    </div>`;
  }

  /** The group that has the room of all three. Two listings side by side need it, unless the user says otherwise. */
  get #widened(): Group | undefined {
    const { view, document } = this.playground;
    const widened = view.widened ?? (frontOf("code", this.playground, document.panes) === "compare" ? "code" : "none");
    return widened === "none" ? undefined : widened;
  }

  #group(group: Group): TemplateResult {
    const { playground } = this;
    const front = frontOf(group, playground, playground.document.panes);
    const bringForward = ({ detail }: CustomEvent<PaneName>) => {
      if (detail !== front && [detail, front].includes("compare")) playground.setView({ widened: undefined });
      playground.edit({ panes: withInFront(detail, playground.document.panes) });
    };
    return html`<rg-tabs .playground=${playground} .panes=${GROUPS[group]} .front=${front} @front=${bringForward}>
      ${iconToggle("grow", `Widen the ${PANES[front].title} pane`, this.#widened === group, (isOn) =>
        playground.setView({ widened: isOn ? group : "none" }),
      )}
    </rg-tabs>`;
  }
}
