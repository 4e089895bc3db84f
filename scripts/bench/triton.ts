/** Regatta beside Triton's own code, which also gives the expected buffers, in the same simulator. */
import { readFileSync } from "node:fs";
import { type Gpu, wavesByVgprs } from "../suites/gpus.ts";
import type { Launch } from "../suites/launch.ts";
import { checkAgainstTriton } from "./buffers.ts";
import { readJson } from "./correct.ts";
import { countMoves, matrixLoop } from "./loops.ts";
import { PADDING, type Row, tabulate } from "./table.ts";
import { CommandError, execute, fromMetadata, type Tools } from "./tools.ts";

const SIMDS = 4;

/**
 * Waves per SIMD on CDNA, as far as registers, LDS and whole workgroups allow. It goes by the descriptor, which the
 * hardware obeys, and which Triton pads to keep to a kernel's `waves_per_eu`.
 */
function waves(assembly: string, launch: Launch, gpu: Gpu): number {
  const fromDescriptor = (key: string) => Number(assembly.match(new RegExp(`\\.amdhsa_${key}\\s+(\\d+)`))?.[1]);
  const inGroup = launch.block.reduce((product, size) => product * size) / gpu.lanes;
  const lds = fromDescriptor("group_segment_fixed_size") + (launch.dynamic_lds ?? 0);
  const byVgprs = (SIMDS * wavesByVgprs(gpu, fromDescriptor("next_free_vgpr"))) / inGroup;
  const groups = Math.floor(Math.min(byVgprs, gpu.ldsBytes / lds));
  if (!(groups > 0)) throw new CommandError("a workgroup does not fit on a compute unit");
  return (groups * inGroup) / SIMDS;
}

export function triton(tools: Tools): void {
  const { gpu, maxVgprs, regatta } = tools.settings;
  const help = execute([regatta, "compile", "--help"]).stdout;
  const kernels = tools.kernels().filter((kernel) => kernel.tritonCode);
  tabulate("Production Triton kernels: Regatta / Triton", kernels, ({ source, launch: launchFile, tritonCode }) => {
    if (!launchFile || !tritonCode) throw new CommandError("it has no launch");
    const launch = readJson<Launch>(launchFile);
    // Triton tells LLVM both of these outside the IR, so a build that takes them gets them too.
    const outsideIr = Object.entries({ "--dynamic-lds": `${launch.dynamic_lds}`, "--fp-contract": "fast" });
    const options = outsideIr.filter(([option]) => help.includes(option)).flat();
    const [ours, theirs] = [
      execute([...tools.regatta(source, maxVgprs), ...options]).stdout,
      readFileSync(tritonCode, "utf8"),
    ];
    tools.assemble(ours);
    const [a, b] = [tools.run(ours, launchFile), tools.run(theirs, launchFile)];
    checkAgainstTriton(launch, a.buffers, b.buffers, gpu);

    const row: Row = {
      VGPRs: [fromMetadata(ours, "vgpr_count"), fromMetadata(theirs, "vgpr_count")],
      instructions: [a.executed.total, b.executed.total],
      cycles: [a.executed.cycles, b.executed.cycles],
      [`scratch dwords + ${PADDING}`]: [a.executed.scratch_dwords + PADDING, b.executed.scratch_dwords + PADDING],
    };
    if (gpu.isCdna) row.waves = [waves(ours, launch, gpu), waves(theirs, launch, gpu)];
    const [ourLoop, theirLoop] = [matrixLoop(ours), matrixLoop(theirs)];
    if (ourLoop.length > 0 && theirLoop.length > 0) {
      row["loop instructions"] = [ourLoop.length, theirLoop.length];
      row[`loop moves + ${PADDING}`] = [countMoves(ourLoop) + PADDING, countMoves(theirLoop) + PADDING];
    }
    return row;
  });
}
