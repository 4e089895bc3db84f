/** Plain text search that ignores case, for Find. */
export interface Match {
  from: number;
  to: number;
  /** Counted from 1. */
  line: number;
}

/** Nobody steps through more. */
export const MOST_MATCHES = 10_000;

export function findAll(text: string, query: string): Match[] {
  if (!query) return [];
  const matches: Match[] = [];
  let line = 1;
  let lineEnd = text.indexOf("\n");
  for (const { index, 0: found } of text.matchAll(new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi"))) {
    for (; lineEnd >= 0 && lineEnd < index; lineEnd = text.indexOf("\n", lineEnd + 1)) line++;
    if (matches.push({ from: index, to: index + found.length, line }) === MOST_MATCHES) break;
  }
  return matches;
}
