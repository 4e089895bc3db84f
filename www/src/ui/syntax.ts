/** Colours for LLVM IR, Regatta IR and assembly, which look enough alike to share one pattern. */
import { guard } from "lit/directives/guard.js";

const KINDS = {
  comment: /;.*|\/\/.*/,
  label: /^[\w.$'-]+:/,
  value: /[%@](?:"[^"]*"|[\w.$'\u0080-\uffff-]+)/,
  string: /"[^"]*"/,
  register: /\b(?:[vsa](?:\d+\b|\[\d+:\d+\])|(?:vcc|exec)(?:_lo|_hi)?\b|scc\b|m0\b)/,
  keyword:
    /\b(?:define|declare|kernel|function|attributes|target|phi|br|ret|switch|label|i\d+|half|bfloat|float|double|ptr|void)\b|^\s*\.\w+/,
  number: /(?<![\w.])-?(?:0x[\dA-Za-z]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?)\b/,
};

const names = Object.keys(KINDS);

export const TOKEN = new RegExp(
  Object.values(KINDS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);

export const tokenClass = (match: RegExpMatchArray): string =>
  `t-${names[match.findIndex((group, at) => at > 0 && group !== undefined) - 1]}`;

/** Most lines are the same after a keystroke, and are then left alone. */
export const highlight = (line: string): unknown => guard([line], () => colour(line));

/** Plain nodes, which take a fraction of the time of a template for each token. */
function colour(line: string): DocumentFragment {
  const parts = new DocumentFragment();
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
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
