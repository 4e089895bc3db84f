import { isTrap } from "../../api/trap.ts";
import { demangle, Session } from "../../generated/regatta.js";
import { findAll, type Match } from "../model/search.ts";
import { type DiffRow, diffLines, unify } from "./diff.ts";
import { picture } from "./picture.ts";
import type { Question } from "./protocol.ts";
import type { FileName, GraphView, NodeId, Options, Outcome, RangesView, Rows, TableRow } from "./types.ts";

/** An outcome that has taken this long is sent without waiting for more answers. */
const FOLLOW_UP_MS = 30;

export interface DiffRows extends Rows<DiffRow> {
  /** The first row of each run of changes. */
  hunks: number[];
  /** The first row that stands for a line of the source. */
  firstCode: number;
}

export interface Compiled extends Outcome {
  /** The demangled name of each function of the report. */
  titles: string[];
  answers: unknown[];
}

/** More rows than any table has. */
const ALL = 2 ** 31;

export const answer = (desk: Desk, { method, args }: Question): unknown => Reflect.apply(desk[method], desk, args);

/** One owner's compilation, and the views of it that need the browser's help: pictures and diffs. */
export class Desk extends Session {
  #diffs = new Map<string, { rows: DiffRow[]; hunks: number[] }>();
  #rival?: { key: string; session: Session; outcome: Outcome };
  #source = "";

  /** After a good compile, also answers as many of the follow-ups as there is time for. */
  async compile(source: string, options: Options, followUps: Question[]): Promise<Compiled> {
    const deadline = performance.now() + FOLLOW_UP_MS;
    const outcome: Compiled = { ...this.update(source, options), titles: [], answers: [] };
    if (!outcome.report) return outcome;
    outcome.titles = this.titles(outcome.report.functions.map(({ name }) => name));
    this.#source = source;
    this.#dropRival();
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

  titles(names: string[]): string[] {
    return names.map((name) => demangle(name));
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

  async compareRowOf(index: number, options: Options, lines: number[]): Promise<number> {
    return diffRowOf((await this.compareRows(index, options, 0, ALL)).rows, lines);
  }

  /** The outcome of compiling the same text with other options. */
  compare(options: Options): Outcome {
    return this.#rivalFor(options).outcome;
  }

  compareRows(index: number, options: Options, start: number, count: number): Promise<DiffRows> {
    const { session, outcome } = this.#rivalFor(options);
    return this.#diffRows(`rival ${index}`, start, count, async () =>
      outcome.report ? diffLines(this.codeLines(index).rows, session.codeLines(index).rows) : [],
    );
  }

  override free(): void {
    this.#dropRival();
    super.free();
  }

  #rivalFor(options: Options) {
    const key = JSON.stringify(options);
    if (this.#rival?.key !== key) {
      this.#dropRival();
      const session = new Session();
      this.#rival = { key, session, outcome: session.update(this.#source, options) };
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
