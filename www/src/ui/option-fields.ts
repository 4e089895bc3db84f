/** The fields that the page's settings and the widget's toolbar both have. */
import { css, html, LitElement, nothing, type PropertyValues, type TemplateResult } from "lit";
import { property, state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import { ALLOCATORS, FP_CONTRACTS, GPUS, MOST, MOST_LDS_BYTES, PRODUCTS } from "../../api/options.ts";
import type { Options } from "../compiler/types.ts";
import type { Playground } from "../model/playground.ts";
import { choice } from "./controls.ts";
import { base } from "./styles.ts";
import { element } from "./view.ts";

export type Count = keyof typeof MOST | "dynamicLds";

export const CAPTIONS: Record<Count, string> = {
  maxVgprs: "VGPR cap",
  wavesPerSimd: "Waves per SIMD",
  workgroupSize: "Workgroup size",
  maxSgprs: "SGPR cap",
  dynamicLds: "Dynamic LDS bytes",
};

const rangeOf = (name: Count) =>
  name === "dynamicLds" ? { least: 0, most: MOST_LDS_BYTES } : { least: 1, most: MOST[name] };

export function kernelField(playground: Playground): TemplateResult | undefined {
  const entries = playground.functions.map(({ name, displayName }) => [name, displayName] as const);
  if (entries.length < 2) return undefined;
  return choice("Kernel", entries, playground.function?.name, (kernel) => playground.showKernel(kernel));
}

/** `inUse` is the GPU of the result on show. */
export function gpuField({ target }: Options, change: (change: Options) => void, inUse?: string): TemplateResult {
  const names = target === undefined || GPUS.includes(target) ? GPUS : [...GPUS, target];
  const entries = [
    [undefined, inUse && !target ? `From the text: ${inUse}` : "From the text"] as const,
    ...names.map((name) => [name, GPUS.includes(name) ? `${name}, ${PRODUCTS[name]}` : name] as const),
  ];
  return html`<label><span class="muted">GPU</span>${choice<string | undefined>("GPU", entries, target, (target) => change({ target }))}</label>`;
}

export function allocatorField({ allocator = "ssa" }: Options, change: (change: Options) => void): TemplateResult {
  const entries = ALLOCATORS.map((name) => [name, name] as const);
  return html`<label>
    <span class="muted">Allocator</span>${choice("Allocator", entries, allocator, (allocator) => change({ allocator }))}
  </label>`;
}

export function contractionField({ fpContract = "on" }: Options, change: (change: Options) => void): TemplateResult {
  const entries = FP_CONTRACTS.map((name) => [name, name] as const);
  return html`<label title="Whether a multiplication and an addition may fuse: never, where the IR allows, or always">
    <span class="muted">FP contract</span>${choice("FP contract", entries, fpContract, (fpContract) => change({ fpContract }))}
  </label>`;
}

export function countField(
  options: Options,
  name: Count,
  change: (change: Options) => void,
  hasCaption = true,
): TemplateResult {
  const set = ({ detail }: CustomEvent<number | null>) => change({ [name]: detail ?? undefined });
  return html`<rg-count .name=${name} .options=${options} .hasCaption=${hasCaption} @count=${set}></rg-count>`;
}

/**
 * A number that takes effect as it is typed. Fires `count`, without a number when the field is emptied.
 * On the way to 600 come 6 and 60, so a number out of range brings back the one from before the typing.
 */
@element("rg-count")
export class CountField extends LitElement {
  static override styles = [
    base,
    css`
      :host { display: inline-flex; flex-wrap: wrap; align-items: center; gap: 0 5px; }
      input[type="number"] { width: 66px; }
      input:invalid { border-color: var(--rg-warn); }
      @media (width < 860px) { input[type="number"] { width: 58px; padding-inline: 4px; } }
    `,
  ];

  @property({ attribute: false }) name: Count = "maxVgprs";
  @property({ attribute: false }) options: Options = {};
  @property({ attribute: false }) hasCaption = true;
  /** What the field holds, from the first key until the options are set from elsewhere. */
  @state() private typed?: { text: string; isValid: boolean; count?: number };

  #before?: number;

  private get count(): number | undefined {
    return this.options[this.name];
  }

  protected override willUpdate(changes: PropertyValues): void {
    const isOwnChange = this.matches(":focus-within") && this.count === this.typed?.count;
    if (changes.has("name") || (changes.has("options") && !isOwnChange)) this.typed = undefined;
    if (!this.typed) this.#before = this.count;
  }

  protected override render(): TemplateResult {
    const { name, count, typed } = this;
    const { least, most } = rangeOf(name);
    const range = `Must be a whole number from ${least} to ${most}. In force: ${count ?? "none"}.`;
    return html`<label>
        ${this.hasCaption ? html`<span class="muted">${CAPTIONS[name]}</span>` : nothing}
        <input type="number" aria-label=${CAPTIONS[name]} placeholder="none" min=${least} max=${most}
          .value=${live(typed?.text ?? String(count ?? ""))} @input=${this.#input} @change=${this.#commit} />
      </label>
      ${typed && !typed.isValid ? html`<span class="warn" role="alert">${range}</span>` : nothing}`;
  }

  #input(event: Event): void {
    const { value: text, validity } = event.target as HTMLInputElement;
    const typed = text === "" ? undefined : Number(text);
    const count = validity.valid ? typed : this.#before;
    this.typed = { text, isValid: validity.valid, count };
    if (count !== this.count) this.dispatchEvent(new CustomEvent("count", { detail: count }));
  }

  #commit(): void {
    this.#before = this.typed?.count;
  }
}
