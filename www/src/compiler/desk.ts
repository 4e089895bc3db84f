import { placeInSource, problemAtStart } from "../../api/clang/messages.ts";
import { GPUS } from "../../api/options.ts";
import { isTrap } from "../../api/trap.ts";
import { demangle, isBinary, placesInSource, Session } from "../../generated/regatta.js";
import { findAll, type Match } from "../model/search.ts";
import type { Disassembly } from "./binaries.ts";
import { type DiffRow, diffLines, unify } from "./diff.ts";
import { picture } from "./picture.ts";
import type { Question } from "./protocol.ts";
import { type Catalogue, type Focus, Shelf, type Surveyed } from "./shelf.ts";
import type {
  Diff,
  FileName,
  GraphView,
  NodeId,
  Options,
  Outcome,
  Problem,
  RangesView,
  Rows,
  RunResult,
  TableRow,
} from "./types.ts";

/** An outcome that has taken this long is sent without waiting for more answers. */
const FOLLOW_UP_MS = 30;
const PROGRESS_MS = 200;

export interface DiffRows extends Rows<DiffRow> {
  /** The first row of each run of changes. */
  hunks: number[];
  /** The first row that stands for a line of the source. */
  firstCode: number;
}

export interface Compiled extends Outcome {
  answers: unknown[];
  /** If the text is a library, of which one kernel was compiled. */
  library?: Catalogue;
}

/** The other side of a comparison. */
export interface Rival {
  /** Without one, the same text. */
  source?: string;
  options: Options;
  /** It is the old side, and the desk's own text the new. */
  isBaseline: boolean;
}

export interface Comparison extends Outcome {
  diff?: Diff;
}

/** More rows than any table has. */
const ALL = 2 ** 31;

const binaries = () =>
  import("./binaries.ts").catch(() => {
    throw new Error("the module for code objects could not be downloaded; check the connection, and reload");
  });

/** A link or a widget's attribute may name any GPU. */
function refusalOf({ target }: Options): Outcome | undefined {
  if (target === undefined || GPUS.includes(target)) return undefined;
  const problem = problemAtStart(`Regatta has no GPU called \`${target}\``, `choose one of ${GPUS.join(", ")}`);
  return { report: undefined, diagnostics: [problem] };
}

export const answer = (desk: Desk, { method, args }: Question): unknown => Reflect.apply(desk[method], desk, args);

/** One owner's compilation, and the views of it that need the browser's help: pictures and diffs. */
export class Desk extends Session {
  /** Says how far the present request has come. */
  tell?: (progress: string) => void;

  #diffs = new Map<string, { rows: DiffRow[]; hunks: number[] }>();
  #rival?: { source: string; key: string; session: Session; outcome: Outcome };
  #source = "";
  #shelf = new Shelf();

  /**
   * After a good compile, also answers as many of the follow-ups as there is time for.
   * With a `focus`, only one kernel of a library is compiled.
   */
  async compile(text: string, options: Options, followUps: Question[], focus?: Focus): Promise<Compiled> {
    const refusal = refusalOf(options);
    if (refusal) return { ...refusal, answers: [] };
    const deadline = performance.now() + FOLLOW_UP_MS;
    const { source = text, library } = (focus && this.#shelf.open(text, options, focus)) ?? {};
    const outcome: Compiled = { ...this.update(source, options), library, answers: [] };
    if (!outcome.report) return outcome;
    this.#source = source;
    this.#diffs.clear();
    try {
      for (const question of followUps) {
        if (performance.now() < deadline) outcome.answers.push(await answer(this, question));
      }
    } catch (error) {
      // A question may be about a function that is gone.
      if (isTrap(error)) throw error;
    }
    return outcome;
  }

  /** The figures of the library's kernels, from this one on, as far as a moment takes them. */
  survey(first: number): Surveyed[] {
    return this.#shelf.survey(first);
  }

  /** Of all the text, where `assembly` is of what the views show. */
  wholeAssembly(): string {
    return this.#shelf.assembly() ?? this.assembly();
  }

  titles(names: string[]): string[] {
    return names.map((name) => demangle(name));
  }

  isBinary(head: Uint8Array): boolean {
    return isBinary(head);
  }

  async disassemble(file: Blob, wanted?: number | string, target?: string): Promise<Disassembly> {
    return (await binaries()).disassemble(file, wanted, target);
  }

  async codeObject(): Promise<Blob> {
    return (await binaries()).codeObjectOf(this.wholeAssembly());
  }

  run(index: number, launch: string): RunResult {
    let due = performance.now() + PROGRESS_MS;
    return this.runWatched(index, launch, (progress) => {
      if (performance.now() < due) return;
      due = performance.now() + PROGRESS_MS;
      this.tell?.(progress);
    });
  }

  /** Problems in the IR of a source, at their places in that. */
  placeInSource(ir: string, source: string, problems: Problem[]): Problem[] {
    return placeInSource(placesInSource, ir, source, problems);
  }

  findInAssembly(query: string): Match[] {
    return findAll(this.assembly(), query);
  }

  rangeRowOf(index: number, file: FileName, values: NodeId[]): number {
    return rowOf(this.rangeRows(index, file, 0, ALL).rows, values);
  }

  /** How far along the picture of the ranges a line of the function is, and how far down a value, from 0 to 1. */
  placeInRanges(index: number, file: FileName, line: number, values: NodeId[]): { x: number; y?: number } {
    const rows = this.rangeRows(index, file, 1, ALL).rows;
    const registers = [...new Set(rows.map(({ cells }) => cells[0]))];
    const register = registers.indexOf(rows[rowOf(rows, values)]?.cells[0]);
    const y = register < 0 ? undefined : (register + 0.5) / registers.length;
    return { x: (line + 0.5) / this.codeLines(index).total, y };
  }

  graphPicture(view: GraphView): Promise<ImageBitmap> {
    return picture(view.viewport, (context) => this.drawGraph(context, view));
  }

  rangesPicture(view: RangesView): Promise<ImageBitmap> {
    return picture(view.viewport, (context) => this.drawRanges(context, view));
  }

  /** The IR after a pass, as a unified diff with the IR after the one before. */
  passRows(index: number, pass: number, start: number, count: number): Promise<DiffRows> {
    return this.#diffRows(`${index} ${pass}`, start, count, async () =>
      unify(await diffLines(this.passLines(index, Math.max(0, pass - 1)).rows, this.passLines(index, pass).rows)),
    );
  }

  /** The first row of a pass's diff that comes from one of these lines of the source, or -1. */
  async passRowOf(index: number, pass: number, lines: number[]): Promise<number> {
    return diffRowOf((await this.passRows(index, pass, 0, ALL)).rows, lines);
  }

  async compareRowOf(index: number, rival: Rival, lines: number[]): Promise<number> {
    const { rows } = await this.compareRows(index, rival, 0, ALL);
    return firstFound(lines, (line) => rows.findIndex(({ assemblyLine }) => assemblyLine === line));
  }

  /** The other side's outcome, and how the figures differ. */
  compare(rival: Rival): Comparison {
    const { session, outcome } = this.#rivalFor(rival);
    if (!outcome.report) return outcome;
    return { ...outcome, diff: rival.isBaseline ? session.diff(this) : this.diff(session) };
  }

  /** A function of the desk's own text, line by line beside its counterpart. */
  compareRows(index: number, rival: Rival, start: number, count: number): Promise<DiffRows> {
    const { session } = this.#rivalFor(rival);
    const own = rival.isBaseline ? "new" : "old";
    return this.#diffRows(`${own} ${index}`, start, count, async () => {
      const pair = this.compare(rival).diff?.functions.find((pair) => pair[own] === index);
      if (pair?.old === undefined || pair.new === undefined) return [];
      const [before, after] = rival.isBaseline ? [session, this] : [this, session];
      const [oldLine, newLine] = [linesOf(before), linesOf(after)];
      return before.align(pair.old, after, pair.new).rows.map((row) => ({
        before: oldLine(row.old),
        after: newLine(row.new),
        changed: row.changed,
        assemblyLine: row[own],
      }));
    });
  }

  override free(): void {
    this.#dropRival();
    this.#shelf.close();
    super.free();
  }

  #rivalFor({ source = this.#source, options: chosen }: Rival) {
    // One kernel of a library is compared with its namesake.
    const options = { ...chosen, kernel: this.#shelf.shown };
    const key = JSON.stringify(options);
    if (this.#rival?.key !== key || this.#rival.source !== source) {
      this.#dropRival();
      const session = new Session();
      this.#rival = { source, key, session, outcome: refusalOf(options) ?? session.update(source, options) };
    }
    return this.#rival;
  }

  #dropRival(): void {
    this.#rival?.session.free();
    this.#rival = undefined;
    this.#diffs.clear();
  }

  async #diffRows(key: string, start: number, count: number, make: () => Promise<DiffRow[]>): Promise<DiffRows> {
    let diff = this.#diffs.get(key);
    if (!diff) {
      const rows = await make();
      diff = { rows, hunks: rows.flatMap((row, at) => (row.changed && !rows[at - 1]?.changed ? [at] : [])) };
      this.#diffs.set(key, diff);
    }
    const { rows, hunks } = diff;
    const firstCode = rows.findIndex((row) => (row.after ?? row.before)?.sourceLine);
    return { total: rows.length, rows: rows.slice(start, start + count), hunks, firstCode };
  }
}

/** From a number to that line of a session's assembly. */
function linesOf(session: Session): (number?: number) => DiffRow["before"] {
  const lines = session.assembly().split(/\r\n?|\n/);
  return (number) => (number ? { text: lines[number - 1] ?? "", sourceLine: undefined } : undefined);
}

/** The earlier a value is in the list, the more it is wanted. */
function rowOf(rows: TableRow[], values: NodeId[]): number {
  return firstFound(values, (wanted) => rows.findIndex(({ value }) => value === wanted));
}

function diffRowOf(rows: DiffRow[], lines: number[]): number {
  return firstFound(lines, (line) => rows.findIndex(({ before, after }) => (after ?? before)?.sourceLine === line));
}

function firstFound<T>(keys: T[], find: (key: T) => number): number {
  for (const key of keys) {
    const at = find(key);
    if (at >= 0) return at;
  }
  return -1;
}
