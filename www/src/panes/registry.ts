/** Every output pane. The names are those of the widget's `panes` attribute and of share links, so they never change. */
export const PANES = {
  assembly: { title: "Assembly", load: () => import("./assembly.ts") },
  ir: { title: "LLVM IR", load: () => import("./ir.ts") },
  passes: { title: "Passes", load: () => import("./passes.ts") },
  run: { title: "Run", load: () => import("./run.ts") },
  compare: { title: "Compare", load: () => import("./compare.ts") },
  sweep: { title: "Sweep", load: () => import("./sweep.ts") },
  graph: { title: "Interference graph", load: () => import("./graph.ts") },
  ranges: { title: "Live ranges", load: () => import("./ranges.ts") },
  flow: { title: "Control flow", load: () => import("./flow.ts") },
  loops: { title: "Loops", load: () => import("./loops.ts") },
  cards: { title: "Cards", load: () => import("./cards.ts") },
  trace: { title: "Trace", load: () => import("./trace.ts") },
};

export type PaneName = keyof typeof PANES;

/** These show the compiler at work, and a build was compiled elsewhere. */
const COMPILER_PANES: PaneName[] = ["passes", "sweep", "trace"];

export function panesFor(names: readonly PaneName[], { isBuild, ir }: Result): PaneName[] {
  return names.filter((name) => (name === "ir" ? ir !== undefined : !isBuild || !COMPILER_PANES.includes(name)));
}

/** What decides which panes a playground has. */
export interface Result {
  isBuild: boolean;
  ir?: string;
}

export const isPaneName = (name: string): name is PaneName => Object.hasOwn(PANES, name);
