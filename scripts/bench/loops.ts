/**
 * Finds a kernel's hot loop in its assembly. It follows the branches, since a loop's blocks need not lie together, and
 * it shares nothing with the compiler's own analysis, whose result it judges.
 */

/** By instruction: those that can come next, or before. */
type Edges = Map<number, number[]>;

function flowGraph(assembly: string): { code: string[]; following: Edges } {
  const code: string[] = [];
  const labels = new Map<string, number>();
  for (const written of (assembly.split(".amdgpu_metadata")[0] ?? "").split("\n")) {
    const line = written.replace(/(;|\/\/).*/, "").trim();
    if (line.endsWith(":")) labels.set(line.slice(0, -1), code.length);
    else if (/^[a-z]+_\w+/.test(line)) code.push(line);
  }
  const following: Edges = new Map();
  for (const [index, line] of code.entries()) {
    // A branch that is too long for its field adds a label's distance to the program counter.
    const words = /^(s_c?branch|s_add)/.test(line) ? (line.match(/[\w.$]+/g) ?? []) : [];
    const next = /^(s_branch|s_endpgm|s_setpc)/.test(line) ? [] : [index + 1];
    following.set(index, [...next, ...words.flatMap((word) => labels.get(word) ?? [])]);
  }
  return { code, following };
}

function reach(starts: number[], edges: Edges, avoided?: number): Set<number> {
  const reached = new Set(starts.filter((start) => start !== avoided));
  for (const index of reached) {
    for (const next of edges.get(index) ?? []) if (next !== avoided) reached.add(next);
  }
  return reached;
}

/** Each loop's instructions: a header, and what leads back to it and cannot be reached except through it. */
function* naturalLoops(following: Edges): Generator<Set<number>> {
  const preceding: Edges = new Map();
  for (const index of reach([0], following)) {
    for (const next of following.get(index) ?? []) preceding.set(next, [...(preceding.get(next) ?? []), index]);
  }
  for (const [header, sources] of preceding) {
    if (sources.length < 2) continue;
    const outside = reach([0], following, header);
    const latches = sources.filter((source) => !outside.has(source));
    if (latches.length > 0) yield reach(latches, preceding, header).add(header);
  }
}

/** The innermost loop with most matrix products; of equals, the longest. Empty if no loop has any. */
export function matrixLoop(assembly: string): string[] {
  const { code, following } = flowGraph(assembly);
  const products = (loop: Set<number>) =>
    [...loop].filter((index) => /^v_(mfma|smfmac|wmma|swmmac)_/.test(code[index] ?? "")).length;
  const loops = [...naturalLoops(following)].filter((loop) => products(loop) > 0);
  const contains = (outer: Set<number>, inner: Set<number>) =>
    inner.size < outer.size && [...inner].every((index) => outer.has(index));
  const innermost = loops.filter((loop) => !loops.some((other) => contains(loop, other)));
  const [hottest] = innermost.sort((a, b) => products(b) - products(a) || b.size - a.size);
  return code.filter((_, index) => hottest?.has(index));
}

/** A DPP move is not counted, since it does work: it crosses lanes. RDNA joins two instructions with `::`. */
export function countMoves(code: string[]): number {
  const isMove = (part: string) => /^v_((dual_|pk_)?mov|swap|accvgpr)_/.test(part) && !/dpp|quad_perm|row_/.test(part);
  return code.flatMap((line) => line.split(/\s+::\s+/)).filter(isMove).length;
}
