/** How good the code is. The dynamic counts come from the simulator and its timing model, not from a GPU. */
import { type Row, tabulate } from "./table.ts";
import { CommandError, execute, type Tools } from "./tools.ts";

/** Up to here, VGPRs cost no wave. */
const FREE_VGPRS = 64;

/** The largest value that any kernel's metadata gives a key. */
function fromMetadata(assembly: string, key: string): number {
  const found = assembly.matchAll(new RegExp(`\\.${key}: +(\\d+)`, "g"));
  return Math.max(0, ...[...found].map((match) => Number(match[1])));
}

const vgprs = (assembly: string) => Math.max(1, fromMetadata(assembly, "vgpr_count"));
const waves = (assembly: string) => Math.min(8, Math.floor(512 / (8 * Math.ceil(vgprs(assembly) / 8))));

export function quality(tools: Tools): void {
  tabulate("Code quality: Regatta / llc -O2", tools.kernels(), ({ source, launch }) => {
    const ours = execute(tools.regatta(source)).stdout;
    const theirs = execute(tools.llc(source, "-O2")).stdout;
    const row: Row = { VGPRs: [vgprs(ours), vgprs(theirs)], waves: [waves(ours), waves(theirs)] };
    if (vgprs(theirs) > FREE_VGPRS) row[`VGPRs over ${FREE_VGPRS}`] = [vgprs(ours), vgprs(theirs)];
    if (!launch) return row;
    const [a, b] = [tools.executed(ours, launch), tools.executed(theirs, launch)];
    return { ...row, instructions: [a.total, b.total], cycles: [a.cycles, b.cycles] };
  });
}

/** llc's code under a cap, if it keeps to the cap and spills for it. */
function spillingCode(tools: Tools, source: string, cap: number): string | undefined {
  try {
    const assembly = execute(tools.llc(source, "-O2", cap)).stdout;
    return vgprs(assembly) <= cap && fromMetadata(assembly, "vgpr_spill_count") > 0 ? assembly : undefined;
  } catch (error) {
    if (error instanceof CommandError) return undefined;
    throw error;
  }
}

export function spills(tools: Tools): void {
  const title = "Under a cap of two thirds of llc's VGPRs, where llc then spills: Regatta / llc -O2";
  tabulate(title, tools.kernels(), ({ source, launch }) => {
    if (!launch) return;
    const cap = 4 * Math.floor(vgprs(execute(tools.llc(source, "-O2")).stdout) / 6);
    const theirs = cap >= 16 && spillingCode(tools, source, cap);
    if (!theirs) return;
    const [a, b] = [tools.executed(execute(tools.regatta(source, cap)).stdout, launch), tools.executed(theirs, launch)];
    return {
      // One ratio of zero would make the geometric mean zero.
      "scratch dwords + 4": [a.scratch_dwords + 4, b.scratch_dwords + 4],
      instructions: [a.total, b.total],
      cycles: [a.cycles, b.cycles],
    };
  });
}
