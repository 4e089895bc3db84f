import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { Source } from "../compiler/types.ts";

const GLYPHS = {
  copy: "M5.5 5.5h8v8h-8zM10.5 3V2.5h-8v8H3",
  download: "M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11",
  binary: "M8 1.5 13.5 4.5v7L8 14.5l-5.5-3v-7zM2.5 4.5 8 7.5l5.5-3M8 7.5v7",
  swap: "M2.5 5.5h11l-3-3M13.5 10.5h-11l3 3",
  table: "M2 3h12v10H2zM2 6.5h12M2 9.8h12M6 3v10",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  focus: "M8 6.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2",
  fold: "M2 8h4.5M4.5 5.5 7 8l-2.5 2.5M14 8H9.5M11.5 5.5 9 8l2.5 2.5",
  play: "M4.5 2.5v11l9-5.5z",
  pause: "M5 3v10M11 3v10",
  back: "M10 3 5 8l5 5",
  forward: "m6 3 5 5-5 5",
  up: "m3 10 5-5 5 5",
  down: "m3 6 5 5 5-5",
  grow: "M9.5 2H14v4.5M14 2 9.5 6.5M6.5 14H2V9.5M2 14l4.5-4.5",
  close: "m3.5 3.5 9 9m0-9-9 9",
  find: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.2 7.7L14 14",
  theme: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h5M8 8h6M8 11h5",
};

export const glyph = (name: keyof typeof GLYPHS): TemplateResult =>
  html`<svg class="glyph" viewBox="0 0 16 16" aria-hidden="true"><path d=${GLYPHS[name]} /></svg>`;

export const OUTDATED = "The text does not compile, and the last result is not of this text";

/** With a `refusal`, the button is off, and that says why. */
export const iconButton = (
  name: keyof typeof GLYPHS,
  label: string,
  action: () => void,
  refusal?: string,
): TemplateResult =>
  html`<button class="quiet icon" aria-label=${label} title=${refusal ?? label} ?disabled=${!!refusal} @click=${action}>${glyph(name)}</button>`;

export const iconToggle = (
  name: keyof typeof GLYPHS,
  label: string,
  isOn: boolean,
  set: (isOn: boolean) => void,
): TemplateResult =>
  html`<button class="quiet icon" aria-label=${label} title=${label} aria-pressed=${isOn} @click=${() => set(!isOn)}>
    ${glyph(name)}
  </button>`;

/** A drop-down list of values with their captions. */
export function choice<T>(
  label: string,
  entries: readonly (readonly [T, string])[],
  current: T,
  set: (value: T) => void,
): TemplateResult {
  const change = (event: Event) => {
    const entry = entries[(event.target as HTMLSelectElement).selectedIndex];
    if (entry) set(entry[0]);
  };
  return html`<select aria-label=${label} @change=${change}>
    ${entries.map(([value, caption]) => html`<option value=${typeof value === "string" ? value : caption} .selected=${live(value === current)}>${caption}</option>`)}
  </select>`;
}

export const inputText = (event: Event): string => (event.target as HTMLInputElement).value;

const grouped = new Intl.NumberFormat("en");

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${grouped.format(count)} ${count === 1 ? noun : plural}`;

/** `kernel.hip:12`, without the folders. */
export const placeName = (source?: Source): string =>
  source ? `${source.file.replace(/.*[/\\]/, "")}:${source.line}` : "";

export function download(name: string, content: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href));
}

/** Copies text, and says how that went. */
export async function copy(text: string): Promise<string> {
  try {
    await navigator.clipboard.writeText(text);
    return "Copied";
  } catch {
    return "The browser refused to copy";
  }
}
