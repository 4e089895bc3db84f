/** The fields that the page's settings and the widget's toolbar both have. */
import { css, html, type TemplateResult } from "lit";
import { ALLOCATORS, MOST } from "../../api/options.ts";
import type { Options } from "../compiler/types.ts";
import { choice, inputText } from "./controls.ts";

export const optionFields = css`
  input[type="number"] { width: 66px; }
  input:invalid { border-color: var(--rg-warn); }
`;

export function allocatorField({ allocator = "ssa" }: Options, change: (change: Options) => void): TemplateResult {
  const entries = ALLOCATORS.map((name) => [name, name] as const);
  return html`<label>
    <span class="muted">Allocator</span>${choice("Allocator", entries, allocator, (allocator) => change({ allocator }))}
  </label>`;
}

/** An empty field sets no count, and one that is out of range changes nothing. */
export function countField(
  label: string,
  options: Options,
  name: keyof typeof MOST,
  set: (count?: number) => void,
): TemplateResult {
  const input = (event: Event) => {
    if ((event.target as HTMLInputElement).validity.valid) set(Number(inputText(event)) || undefined);
  };
  return html`<input type="number" aria-label=${label} placeholder="none" min="1" max=${MOST[name]} .value=${String(options[name] ?? "")} @input=${input} />`;
}
