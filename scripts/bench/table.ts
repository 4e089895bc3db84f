/** Tables of paired figures, with their ratios summed up. */
import { CommandError } from "./tools.ts";

/** By column: a figure, and the one that it is compared with. */
export type Row = Record<string, [number, number]>;

/** Added to counts that may be zero, since one ratio of zero would make the geometric mean zero. */
export const PADDING = 4;

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);
const figure = (number: number) => (Number.isInteger(number) ? `${number}` : number.toFixed(2));

/** What the work gives. If it fails, that is printed, and spoils the exit status but not the other subjects. */
function attempt<Result>(name: string, work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof CommandError)) throw error;
    console.log(`  ${name.padEnd(44)} failed: ${error.message}`);
    process.exitCode = 1;
    return undefined;
  }
}

/** Prints only the subjects that fail, and a count. */
export function checkEach<Subject extends { name: string }>(
  title: string,
  subjects: Subject[],
  check: (subject: Subject) => void,
): void {
  console.log(`\n${title}`);
  const passes = (subject: Subject) =>
    attempt(subject.name, () => {
      check(subject);
      return true;
    });
  console.log(`  ${subjects.filter(passes).length} of ${subjects.length} pass`);
}

/** Prints each subject's row as it is measured. A subject without a row is left out. */
export function tabulate<Subject extends { name: string }>(
  title: string,
  subjects: Subject[],
  measure: (subject: Subject) => Row | undefined,
): void {
  console.log(`\n${title}`);
  const columns = new Map<string, [number, number][]>();
  for (const subject of subjects) {
    const cells = Object.entries(attempt(subject.name, () => measure(subject)) ?? {});
    for (const [column, pair] of cells) columns.set(column, [...(columns.get(column) ?? []), pair]);
    const texts = cells.map(([column, [a, b]]) => `${column} ${figure(a)} / ${figure(b)} = ${(a / b).toFixed(2)}`);
    if (texts.length > 0) console.log(`  ${subject.name.padEnd(44)} ${texts.join(";  ")}`);
  }
  console.table(Object.fromEntries([...columns].map(([column, pairs]) => [column, summary(pairs)])));
}

function summary(pairs: [number, number][]) {
  const ratios = pairs.map(([a, b]) => a / b);
  const rounded = (ratio: number) => Number(ratio.toPrecision(3));
  return {
    rows: pairs.length,
    "geometric mean": rounded(Math.exp(sum(ratios.map(Math.log)) / ratios.length)),
    "of totals": rounded(sum(pairs.map(([a]) => a)) / sum(pairs.map(([, b]) => b))),
    least: rounded(Math.min(...ratios)),
    most: rounded(Math.max(...ratios)),
  };
}
