/** Colours for LLVM IR, Regatta IR and assembly, which look enough alike to share one pattern. */
import { html } from "lit";
import { guard } from "lit/directives/guard.js";

const KINDS = {
  comment: /;.*|\/\/.*/,
  label: /^[\w.$'-]+:/,
  value: /[%@](?:"[^"]*"|[\w.$'\u0080-\uffff-]+)/,
  string: /"[^"]*"/,
  register: /\b(?:(?:[vsa]|ttmp)(?:\d+\b|\[\d+:\d+\])|(?:vcc|exec|flat_scratch)(?:_lo|_hi)?\b|scc\b|m0\b)/,
  keyword:
    /\b(?:define|declare|kernel|function|attributes|target|phi|br|ret|switch|label|i\d+|half|bfloat|float|double|ptr|void)\b|^\s*\.\w+/,
  number: /(?<![\w.])-?(?:0x[\dA-Za-z]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?)\b/,
};

const names = Object.keys(KINDS);

/** A group for each kind, which matches nothing unless the kind is wanted. */
function anyOf(wanted: string[]): RegExp {
  const groups = Object.entries(KINDS).map(([name, { source }]) => `(${wanted.includes(name) ? source : "[]"})`);
  return new RegExp(groups.join("|"), "g");
}

export const TOKEN = anyOf(names);
const TOKEN_IN_SENTENCE = anyOf(["value", "register"]);

export const tokenClass = (match: RegExpMatchArray): string =>
  `t-${names[match.findIndex((group, at) => at > 0 && group !== undefined) - 1]}`;

/** Most lines are the same after a keystroke, and are then left alone. */
export const highlight = (line: string): unknown => guard([line], () => colour(line, TOKEN));
export const highlightNames = (sentence: string): unknown =>
  guard([sentence], () => colour(sentence, TOKEN_IN_SENTENCE));

/** A message, with what it has between backticks set as code. */
export const prose = (text: string): unknown[] =>
  text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html`<code class="inline">${part}</code>` : part));

/** Plain nodes, which take a fraction of the time of a template for each token. */
function colour(line: string, pattern: RegExp): DocumentFragment {
  const parts = new DocumentFragment();
  let end = 0;
  for (const match of line.matchAll(pattern)) {
    const token = document.createElement("span");
    token.className = tokenClass(match);
    token.textContent = match[0];
    parts.append(line.slice(end, match.index), token);
    end = match.index + match[0].length;
  }
  parts.append(line.slice(end));
  return parts;
}

/** The register or value name under the pointer, in highlighted text. */
export function nameAt(event: Event): string | undefined {
  return (event.target as Element).closest(".t-register, .t-value")?.textContent ?? undefined;
}

/** How many earlier words of the line are the same as the one under the pointer. */
export function occurrenceAt(event: Event): number {
  const word = (event.target as Element).closest(".t-register, .t-value");
  const same = [...(word?.parentElement?.children ?? [])].filter((other) => other.textContent === word?.textContent);
  return word ? same.indexOf(word) : 0;
}
