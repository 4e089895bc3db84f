/** clang's messages, as problems with places in the source. */
import type { Problem } from "../../generated/regatta.js";

const MESSAGE = /^(?:(.+?):(\d+):(\d+):((?:\{[\d:-]+\})*):? |[\w+.-]+: )?(fatal error|error|warning|note): (.*)$/;
const INCLUDED_FROM = /^In file included from (.+?):(\d+):$/;
/** Later notes are mostly the other candidates of an overload. */
const MOST_NOTES = 3;

const REMEDIES: [RegExp, string][] = [
  [
    /^'.*' file not found/,
    "there is only this one file, with the standard headers and those of HIP and CUDA: paste in what it needs, or use the command line",
  ],
  [
    /^(use of undeclared identifier|call to undeclared function|implicit declaration of function|unknown type name)/,
    "declare it, or include its header; the manual's page on source lists what Regatta's own headers have",
  ],
];

export function problemAtStart(message: string, remedy: string): Problem {
  return { severity: "error", line: 1, column: 1, endLine: 1, endColumn: 1, message, remedy, setting: undefined };
}

/** A message about a header is put where the source first comes into it. Notes become the remedy. */
export function problemsIn(output: string, file: string, source: string): Problem[] {
  const lines = source.split(/\r\n?|\n/);
  const found: { problem: Problem; notes: string[]; isPlaced: boolean }[] = [];
  let includedAt = 1;
  for (const text of output.split("\n")) {
    const [, includer, includeLine] = INCLUDED_FROM.exec(text) ?? [];
    if (includer === file) includedAt = Number(includeLine);
    const [, path, line, column, , level, message] = MESSAGE.exec(text) ?? [];
    if (message === undefined) continue;
    const isPlaced = path === file;
    const place = isPlaced ? tokenAt(lines, Number(line), Number(column)) : tokenAt(lines, includedAt, 1);
    const last = found.at(-1);
    if (level !== "note") {
      const problem: Problem = {
        severity: level === "warning" ? "warning" : "error",
        ...place,
        message,
        remedy: "",
        setting: undefined,
      };
      found.push({ problem, notes: [], isPlaced });
    } else if (last && isPlaced && !last.isPlaced) {
      Object.assign(last.problem, place);
      last.isPlaced = true;
    } else if (!message.startsWith("expanded from")) {
      last?.notes.push(isPlaced ? `line ${line}: ${message}` : message);
    }
  }
  return found.map(({ problem, notes }) => {
    const remedy = REMEDIES.find(([pattern]) => pattern.test(problem.message))?.[1];
    return { ...problem, remedy: remedy ?? notes.slice(0, MOST_NOTES).join("\n") };
  });
}

/** clang counts columns in bytes, and a problem in characters. */
export function tokenAt(lines: string[], line: number, byteColumn: number) {
  const text = lines[line - 1] ?? "";
  const before = new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, byteColumn - 1));
  const [token = ""] = /^(?:\w+|<[\w./]+>|"[^"]*"|.)/u.exec(text.slice(before.length)) ?? [];
  const column = [...before].length + 1;
  return { line, column, endLine: line, endColumn: column + [...token].length };
}

/** Moves Regatta's own problems from the IR to the source. `find` is the compiler's `placesInSource`. */
export function placeInSource(
  find: (ir: string, source: string, lines: Uint32Array) => Problem[],
  ir: string,
  source: string,
  problems: Problem[],
): Problem[] {
  const places = find(
    ir,
    source,
    Uint32Array.from(problems, ({ line }) => line),
  );
  return problems.map((problem, at) => {
    const { line, column, endLine, endColumn } = places[at] ?? problem;
    return { ...problem, line, column, endLine, endColumn };
  });
}
