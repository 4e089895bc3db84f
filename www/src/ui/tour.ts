import { css, html, nothing, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import type { Target, TourStep } from "../compiler/types.ts";
import { isPaneName } from "../panes/registry.ts";
import { counted, iconButton } from "./controls.ts";
import { base } from "./styles.ts";
import { prose } from "./syntax.ts";
import { element, Query, View } from "./view.ts";

/** Only a text with this in it is worth asking about. */
const MARKER = "Tour";

function targetOf({ function: index, line, place, subject, value, event }: TourStep): Target | undefined {
  if (place) return { kind: "place", function: index, source: place, name: subject };
  if (event !== undefined) return { kind: "event", index: event };
  if (value !== undefined) return { kind: "value", function: index, id: value };
  return line === undefined ? undefined : { kind: "source", line };
}

/** The tour that the text's comments describe, if it has one. It only selects, so the editor stays free. */
@element("rg-tour")
export class Tour extends View {
  static override styles = [
    base,
    css`
      nav { display: flex; align-items: center; gap: 4px; min-height: 34px; padding: 3px 4px 3px 12px; border-top: 1px solid var(--rg-line); background: var(--rg-raised); }
      p { flex: 1; min-width: 0; overflow-wrap: anywhere; }
      .place { margin-right: 6px; white-space: nowrap; }
    `,
  ];

  /** The index of the step on show. */
  @state() private at?: number;

  #steps = new Query<TourStep[]>(this);
  #opening = 0;

  protected override willUpdate(): void {
    if (this.#opening !== this.playground.compiledOpening) this.at = undefined;
    this.#opening = this.playground.compiledOpening;
  }

  protected override render(): unknown {
    const { playground } = this;
    const source = playground.compiledLanguage && playground.document.source;
    if (!(source ?? playground.compiledSource)?.includes(MARKER)) return nothing;
    // More detail in the trace numbers its events anew.
    const steps =
      this.#steps.ask([playground.revision, playground.recordedAt], () => playground.ask("tour", source)) ?? [];
    if (steps.length === 0) return nothing;
    const step = this.at === undefined ? undefined : steps[this.at];
    return html`<nav aria-label="Tour">
      <p aria-live="polite">${step ? this.#renderStep(step, steps.length) : `This example has a tour of ${counted(steps.length, "step")}.`}</p>
      ${step ? iconButton("back", "Previous step", () => this.#show(steps, (this.at ?? 0) - 1)) : nothing}
      <button @click=${() => this.#show(steps, step ? (this.at ?? 0) + 1 : 0)}>${!step ? "Start the tour" : step === steps.at(-1) ? "Finish" : "Next step"}</button>
    </nav>`;
  }

  #renderStep(step: TourStep, count: number): TemplateResult {
    const missing = html` <span class="warn">With this text and these settings, there is no ${step.subject || "code"} to show.</span>`;
    return html`<span class="place muted">${(this.at ?? 0) + 1} of ${count}</span>${prose(step.sentence)}${targetOf(step) ? nothing : missing}`;
  }

  /** A step before the first or after the last ends the tour. */
  #show(steps: TourStep[], at: number): void {
    const step = steps[at];
    this.at = step && at;
    if (step?.pane === "profile") this.playground.showPane("run", { startsRun: true });
    else if (step?.pane && isPaneName(step.pane)) this.playground.showPane(step.pane);
    this.playground.pin(step && targetOf(step));
  }
}
