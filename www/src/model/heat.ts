/** A profile as a column beside lines of text. */
import type { Counts, InstructionProfile, Profile } from "../compiler/types.ts";

export const MEASURES = {
  cycles: { caption: "Cycles (modelled)", of: (counts) => counts.executed + counts.stallCycles },
  executed: { caption: "Executions", of: (counts) => counts.executed },
  idleLanes: { caption: "Idle lanes", of: (counts) => counts.idleLanes },
  bankConflicts: { caption: "Bank conflicts", of: (counts) => counts.bankConflicts },
  cacheLines: { caption: "Cache lines", of: (counts) => counts.cacheLines },
  scratchBytes: { caption: "Scratch bytes", of: (counts) => counts.scratchBytes },
  stallCycles: { caption: "Stalls (modelled)", of: (counts) => counts.stallCycles },
} satisfies Record<string, { caption: string; of(counts: Counts): number }>;

export type Measure = keyof typeof MEASURES;

/** The measure that shows each kind of loss. */
const MEASURE_OF_LOSS = {
  "bank-conflicts": "bankConflicts",
  "cache-lines": "cacheLines",
  scratch: "scratchBytes",
  divergence: "idleLanes",
  stall: "stallCycles",
} as const;

/** Until the user has chosen, the column shows the largest loss. */
export const measureFor = (profile: Profile, chosen?: Measure): Measure =>
  chosen ?? (profile.losses[0] ? MEASURE_OF_LOSS[profile.losses[0].kind] : "cycles");

export interface HeatCell {
  text: string;
  /** Of the hottest line, from 0 to 1. */
  share: number;
  title: string;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const exact = new Intl.NumberFormat("en");

/** The cells of the lines that have any of the measure. `lineOf` says which line of the text an instruction is on. */
export function heatByLine(
  profile: Profile,
  measure: Measure,
  lineOf: (instruction: InstructionProfile) => number | undefined,
): Map<number, HeatCell> {
  const { caption, of } = MEASURES[measure];
  const sums = new Map<number, number>();
  let most = 0;
  for (const instruction of profile.instructions) {
    const line = lineOf(instruction);
    if (line === undefined || of(instruction) === 0) continue;
    const sum = (sums.get(line) ?? 0) + of(instruction);
    sums.set(line, sum);
    most = Math.max(most, sum);
  }
  const cell = (sum: number) => ({
    text: compact.format(sum),
    share: sum / most,
    title: `${caption}: ${exact.format(sum)}`,
  });
  return new Map([...sums].map(([line, sum]) => [line, cell(sum)]));
}
