/** The page's three rows of tabs. */
import { type PaneName, panesFor, type Result } from "../panes/registry.ts";

export type Group = "code" | "pictures" | "trace";

export const GROUPS: Record<Group, [PaneName, ...PaneName[]]> = {
  code: ["assembly", "ir", "passes", "run", "compare", "sweep"],
  pictures: ["graph", "ranges", "flow"],
  trace: ["trace", "loops"],
};

export function frontOf(group: Group, result: Result, panes: string[] = []): PaneName {
  const offered = panesFor(GROUPS[group], result);
  return offered.find((name) => panes.includes(name)) ?? offered[0] ?? GROUPS[group][0];
}

/** The panes in front once this one is. Those of the other groups stay. */
export function withInFront(pane: PaneName, panes: string[] = []): string[] {
  const group: string[] = Object.values(GROUPS).find((names) => names.includes(pane)) ?? [];
  return [...panes.filter((name) => !group.includes(name)), pane];
}
