import { css, html, LitElement, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import type { Options } from "../compiler/types.ts";
import { readOptions } from "../model/document.ts";
import { choice } from "./controls.ts";
import { allocatorField, countField, optionFields } from "./option-fields.ts";
import { base } from "./styles.ts";
import { element } from "./view.ts";

const BUDGETS = {
  maxVgprs: { caption: "VGPR cap", usual: 32 },
  wavesPerSimd: { caption: "Waves per SIMD", usual: 8 },
  workgroupSize: { caption: "Workgroup size", usual: 256 },
};

type Budget = keyof typeof BUDGETS;
const BUDGET_NAMES = Object.keys(BUDGETS) as Budget[];

/** The controls for a set of options. Fires `options`, with the new ones as its detail. */
@element("rg-settings")
export class Settings extends LitElement {
  static override styles = [
    base,
    optionFields,
    css`
      :host { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 14px; }
      input[type="checkbox"] { margin: 0; }
      @media (width < 860px) { :host { column-gap: 8px; } input[type="number"] { width: 58px; padding-inline: 4px; } }
      label, .budget { display: inline-flex; align-items: center; gap: 5px; min-height: 26px; }
    `,
  ];

  @property({ attribute: false }) options: Options = {};
  /** The kind of budget whose field is being retyped, and so is empty. */
  @state() private emptyBudget?: Budget;

  protected override render(): TemplateResult {
    const { options } = this;
    const budget = BUDGET_NAMES.find((name) => options[name]) ?? this.emptyBudget;
    const budgets = BUDGET_NAMES.map((name) => [name, BUDGETS[name].caption] as const);
    return html`
      <slot></slot>
      ${allocatorField(options, (change) => this.#change(change))}
      <span class="budget">
        <span class="muted" aria-hidden="true">Budget</span>
        ${choice("Budget", [[undefined, "From the IR"], ...budgets], budget, (name) => this.#setBudget(name, name && BUDGETS[name].usual))}
        ${budget ? countField(BUDGETS[budget].caption, options, budget, (count) => this.#setBudget(budget, count)) : ""}
      </span>
      <label>
        <span class="muted">SGPR cap</span>
        ${countField("SGPR cap", options, "maxSgprs", (maxSgprs) => this.#change({ maxSgprs }))}
      </label>
      ${this.#switch("DPP combine", "dppCombine")}
      ${this.#switch("Anti-dependences", "antiDep")}
    `;
  }

  #switch(label: string, name: "dppCombine" | "antiDep"): TemplateResult {
    const isOn = this.options[name] ?? true;
    return html`<label><input type="checkbox" .checked=${isOn} @change=${() => this.#change({ [name]: !isOn })} />${label}</label>`;
  }

  #setBudget(name?: Budget, count?: number): void {
    this.emptyBudget = count ? undefined : name;
    this.#change(Object.fromEntries(BUDGET_NAMES.map((other) => [other, other === name ? count : undefined])));
  }

  #change(change: Options): void {
    this.dispatchEvent(new CustomEvent("options", { detail: readOptions({ ...this.options, ...change }) }));
  }
}
