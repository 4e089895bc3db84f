import { css, html, LitElement, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import { repeat } from "lit/directives/repeat.js";
import type { Options } from "../compiler/types.ts";
import { readOptions } from "../model/document.ts";
import { choice } from "./controls.ts";
import { allocatorField, CAPTIONS, contractionField, countField, gpuField } from "./option-fields.ts";
import { base } from "./styles.ts";
import { element } from "./view.ts";

/** Where each kind of budget starts when it is chosen. */
const USUAL = { maxVgprs: 32, wavesPerSimd: 8, workgroupSize: 256 };

type Budget = keyof typeof USUAL;
const BUDGETS = Object.keys(USUAL) as Budget[];
const RARE = ["maxSgprs", "dynamicLds", "fpContract", "dppCombine", "antiDep"] as const;

/** The controls for a set of options. Fires `options`, with the new ones as its detail. */
@element("rg-settings")
export class Settings extends LitElement {
  static override styles = [
    base,
    css`
      :host { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 14px; }
      input[type="checkbox"] { margin: 0; }
      @media (width < 860px) { :host { column-gap: 8px; } }
      .rare { display: contents; }
      .more { display: none; }
      /* On a phone they would take two more rows of the first screen. */
      @media (width < 600px) {
        .rare.folded { display: none; }
        .more { display: block; }
      }
      label, .budget { display: inline-flex; flex-wrap: wrap; align-items: center; gap: 5px; min-height: 26px; }
    `,
  ];

  @property({ attribute: false }) options: Options = {};
  /** A build is compiled already, so only what it may not say itself can be set. */
  @property({ attribute: false }) isForBuild = false;
  /** The GPU that these options led to. */
  @property({ attribute: false }) gpu?: string;
  /** The kind of budget whose field is being retyped, and so is empty. */
  @state() private emptyBudget?: Budget;
  /** The rare settings are hidden on a phone, until they are asked for or one is in force. */
  @state() private isFolded = true;

  /** Every budget in force has a field. They keep their order, so that none moves while it is typed in. */
  #shown: Budget[] = [];

  protected override willUpdate(): void {
    if (RARE.some((name) => this.options[name] !== undefined)) this.isFolded = false;
    const isShown = (name: Budget) => this.options[name] || name === this.emptyBudget;
    this.#shown = [...new Set([...this.#shown, ...BUDGETS])].filter(isShown);
  }

  protected override render(): TemplateResult {
    const { options } = this;
    const change = (change: Options) => this.#change(change);
    const dynamicLds = countField(options, "dynamicLds", change);
    if (this.isForBuild) return html`<slot></slot>${gpuField(options, change, this.gpu)}${dynamicLds}`;
    const kinds = BUDGETS.map((name) => [name, CAPTIONS[name]] as const);
    const budgetField = (name: Budget, at: number) =>
      countField(
        options,
        name,
        (changed) => {
          this.emptyBudget = changed[name] ? undefined : name;
          change(changed);
        },
        at > 0,
      );
    return html`
      <slot></slot>
      ${gpuField(options, change, this.gpu)}
      ${allocatorField(options, change)}
      <span class="budget">
        <span class="muted" aria-hidden="true">Budget</span>
        ${choice("Budget", [[undefined, "From the IR"], ...kinds], this.#shown[0], (name) => this.#chooseBudget(name))}
        ${repeat(this.#shown, (name) => name, budgetField)}
      </span>
      <span class="rare ${this.isFolded ? "folded" : ""}">
        ${countField(options, "maxSgprs", change)}
        ${dynamicLds}
        ${contractionField(options, change)}
        ${this.#switch("DPP combine", "dppCombine")}
        ${this.#switch("Anti-dependences", "antiDep")}
      </span>
      <button class="quiet more" ?hidden=${!this.isFolded} @click=${() => {
        this.isFolded = false;
      }}>More settings</button>
    `;
  }

  #switch(label: string, name: "dppCombine" | "antiDep"): TemplateResult {
    const isOn = this.options[name] ?? true;
    return html`<label><input type="checkbox" .checked=${isOn} @change=${() => this.#change({ [name]: !isOn })} />${label}</label>`;
  }

  /** The list picks the one budget that is to hold. */
  #chooseBudget(name?: Budget): void {
    this.emptyBudget = undefined;
    const count = name && (this.options[name] ?? USUAL[name]);
    this.#change(Object.fromEntries(BUDGETS.map((other) => [other, other === name ? count : undefined])));
  }

  #change(change: Options): void {
    this.dispatchEvent(new CustomEvent("options", { detail: readOptions({ ...this.options, ...change }) }));
  }
}
