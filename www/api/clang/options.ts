/** The words of a line of options, with quotes as a shell takes them. */
export function splitOptions(line: string): string[] {
  const words = line.match(/(?:[^\s"'\\]|\\.|"(?:[^"\\]|\\.)*"?|'[^']*'?)+/g) ?? [];
  const unquote = (_: string, escaped?: string, double?: string, single?: string) =>
    escaped ?? single ?? double?.replace(/\\(["\\])/g, "$1") ?? "";
  return words.map((word) => word.replace(/\\(.)|"((?:[^"\\]|\\.)*)"?|'([^']*)'?/g, unquote));
}
