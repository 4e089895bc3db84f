import { html, nothing, type TemplateResult } from "lit";
import type { Source, Target } from "../compiler/types.ts";
import { placeName } from "./controls.ts";
import type { View } from "./view.ts";

/** A button that lights its target while it is pointed at, and selects it when pressed. */
export function link(view: View, content: unknown, target: Target, look = "link"): TemplateResult {
  const { playground } = view;
  const hover = () => playground.hover(target);
  return html`<button class=${look} @pointerenter=${hover} @focus=${hover} @blur=${() => playground.hover()}
    @click=${() => playground.pin(target, view)}>${content}</button>`;
}

/** A line of the assembly, followed by its place in the source if that is known. */
export function assemblyLink(view: View, line: number, source?: Source): TemplateResult {
  const place = source ? html` <span class="muted" title=${source.file}>${placeName(source)}</span>` : nothing;
  return html`${link(view, `line ${line}`, { kind: "assembly", line })}${place}`;
}

/** The class of a row about a line of the assembly. */
export const litIf = (view: View, line: number): string =>
  view.playground.selection?.assemblyLines.includes(line) ? "lit" : "";
