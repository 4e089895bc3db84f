import { isTrap } from "../../api/trap.ts";
import { Session } from "../../generated/regatta.js";
import { type DiffRow, diffLines, unify } from "./diff.ts";
import { picture } from "./picture.ts";
import type { Question } from "./protocol.ts";
import type { GraphView, Options, Outcome, RangesView, Rows } from "./types.ts";

/** An outcome that has taken this long is sent without waiting for more answers. */
const FOLLOW_UP_MS = 30;

export interface DiffRows extends Rows<DiffRow> {
  /** The first row of each run of changes. */
  hunks: number[];
  /** The first row that stands for a line of the source. */
  firstCode: number;
}

export const answer = (desk: Desk, { method, args }: Question): unknown => Reflect.apply(desk[method], desk, args);

/** One owner's compilation, and the views of it that need the browser's help: pictures and diffs. */
export class Desk extends Session {
  #diffs = new Map<string, { rows: DiffRow[]; hunks: number[] }>();
  #rival?: { key: string; session: Session; outcome: Outcome };
  #source = "";

  /** After a good compile, also answers as many of the follow-ups as there is time for. */
  async compile(source: string, options: Options, followUps: Question[]): Promise<Outcome & { answers: unknown[] }> {
    const deadline = performance.now() + FOLLOW_UP_MS;
    const outcome = { ...this.update(source, options), answers: [] as unknown[] };
    if (!outcome.report) return outcome;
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
