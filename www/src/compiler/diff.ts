import type { Line } from "./types.ts";

/** A row of a side-by-side comparison. A changed row may lack one side. */
export interface DiffRow {
  before?: Line;
  after?: Line;
  changed: boolean;
  /** In a comparison of assembly, the line of the editor's side. */
  assemblyLine?: number;
}

/** Past this, the texts have so little in common that pairing lines in order shows as much. */
const DIFF_TIME_LIMIT_MS = 500;

export async function diffLines(before: Line[], after: Line[]): Promise<DiffRow[]> {
  const { diffArrays } = await import("diff");
  const texts = (lines: Line[]) => lines.map((line) => line.text);
  const changes = diffArrays(texts(before), texts(after), { timeout: DIFF_TIME_LIMIT_MS }) ?? [];

  const rows: DiffRow[] = [];
  let left = 0;
  let right = 0;
  const pairUpTo = (leftEnd: number, rightEnd: number) => {
    while (left < leftEnd || right < rightEnd) {
      const old = left < leftEnd ? before[left++] : undefined;
      const fresh = right < rightEnd ? after[right++] : undefined;
      rows.push({ before: old, after: fresh, changed: old?.text !== fresh?.text });
    }
  };
  let leftEnd = 0;
  let rightEnd = 0;
  for (const { added, removed, count } of changes) {
    const isCommon = !added && !removed;
    if (isCommon) pairUpTo(leftEnd, rightEnd);
    if (!added) leftEnd += count;
    if (!removed) rightEnd += count;
    if (isCommon) pairUpTo(leftEnd, rightEnd);
  }
  pairUpTo(before.length, after.length);
  return rows;
}

/** The rows of a unified diff: each run of changes gives its old lines, then its new ones. */
export function unify(rows: DiffRow[]): DiffRow[] {
  const unified: DiffRow[] = [];
  let added: DiffRow[] = [];
  const endRun = () => {
    for (const row of added) unified.push(row);
    added = [];
  };
  for (const row of rows) {
    if (row.changed) {
      if (row.before) unified.push({ before: row.before, changed: true });
      if (row.after) added.push({ after: row.after, changed: true });
    } else {
      endRun();
      unified.push(row);
    }
  }
  endRun();
  return unified;
}
