/** The two edits of IR that stand in for what this clang lacks. They rely on how LLVM prints: one entity to a line. */

/**
 * Before optimisation. A device function is private to its file, as the AMDGPU back end makes it, so that it is inlined
 * as readily and then dropped. A kernel's pointers become flat by a cast and not by way of memory, which would hide from
 * LLVM that they are `restrict`. Debug records lose the note of their address space, for which SROA would drop them.
 */
export function forOptimising(ir: string): string {
  return ir
    .replace(
      /^define (?:weak_odr |linkonce_odr )?hidden ((?!amdgpu_kernel).*?)(?: comdat)?((?: align \d+)?(?: !\w+ !\d+)* \{)$/gm,
      "define internal $1$2",
    )
    .replace(
      /^ {2}store ptr addrspace\(1\) (%[\w.]+\.coerce), /gm,
      "  $1.flat = addrspacecast ptr addrspace(1) $1 to ptr\n  store ptr $1.flat, ",
    )
    .replace(/DW_OP_constu, \d+, DW_OP_swap, DW_OP_xderef(?:, )?/g, "");
}

/** Each `using` of the standard headers leaves metadata, which is most of a small kernel's IR. */
export function withoutUnusedMetadata(ir: string): string {
  const lines = ir.replace(/^(!\d+ = distinct !DICompileUnit\(.*), imports: !\d+/m, "$1").split("\n");
  const nameOf = (line: string) => /^!\d+(?= = )/.exec(line)?.[0];
  const nodes = new Map(lines.map((line) => [nameOf(line), line]));
  const used = new Set<string>();
  const work = lines.filter((line) => !nameOf(line));
  for (const line of work) {
    for (const [name] of line.matchAll(/!\d+/g)) {
      if (!used.has(name)) work.push(nodes.get(name) ?? "");
      used.add(name);
    }
  }
  return lines.filter((line) => !nameOf(line) || used.has(nameOf(line) ?? "")).join("\n");
}
