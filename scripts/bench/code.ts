/** How good the code is. The dynamic counts come from the simulator and its timing model, not from a GPU. */
import { wavesByVgprs } from "../suites/gpus.ts";
import { compileChecked, runChecked } from "./correct.ts";
import { PADDING, type Row, tabulate } from "./table.ts";
import { CommandError, execute, fromMetadata, type Tools } from "./tools.ts";

const vgprs = (assembly: string) => Math.max(1, fromMetadata(assembly, "vgpr_count"));

export function quality(tools: Tools): void {
  const { gpu } = tools.settings;
  const waves = (assembly: string) => wavesByVgprs(gpu, vgprs(assembly));
  tabulate("Code quality: Regatta / llc -O2", tools.kernels(), (kernel) => {
    const ours = compileChecked(tools, kernel.source);
    const theirs = execute(tools.llc(kernel.source, "-O2")).stdout;
    const row: Row = { VGPRs: [vgprs(ours), vgprs(theirs)], waves: [waves(ours), waves(theirs)] };
    if (waves(theirs) < gpu.mostWaves) row["VGPRs that cost llc a wave"] = [vgprs(ours), vgprs(theirs)];
    const [a, b] = [runChecked(tools, ours, kernel), runChecked(tools, theirs, kernel)];
    return a && b ? { ...row, instructions: [a.total, b.total], cycles: [a.cycles, b.cycles] } : row;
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
  tabulate(title, tools.kernels(), (kernel) => {
    const { source, launch } = kernel;
    if (!launch) return;
    const cap = 4 * Math.floor(vgprs(execute(tools.llc(source, "-O2")).stdout) / 6);
    const theirs = cap >= 16 && spillingCode(tools, source, cap);
    if (!theirs) return;
    const [a, b] = [compileChecked(tools, source, cap), theirs].map((assembly) => runChecked(tools, assembly, kernel));
    if (!a || !b) return;
    return {
      [`scratch dwords + ${PADDING}`]: [a.scratch_dwords + PADDING, b.scratch_dwords + PADDING],
      instructions: [a.total, b.total],
      cycles: [a.cycles, b.cycles],
    };
  });
}
