/** What the list of kernels says of each. */
import type { FunctionReport } from "./types.ts";

export const FIGURES = {
  VGPRs: ({ vgprs }) => vgprs.used,
  SGPRs: ({ sgprs }) => sgprs.used,
  Spills: ({ spillsWithCallees: { stores, reloads } }) => stores + reloads,
  Waves: ({ occupancy }) => occupancy?.waves,
  Instructions: ({ instructions }) => instructions,
} satisfies Record<string, (report: FunctionReport) => number | undefined>;

export type Figure = keyof typeof FIGURES;
export type Figures = Partial<Record<Figure, number>>;

export const figuresOf = (report: FunctionReport): Figures =>
  Object.fromEntries(Object.entries(FIGURES).map(([name, figure]) => [name, figure(report)]));
