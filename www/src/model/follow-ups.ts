import type { Method, Question } from "../compiler/protocol.ts";

/** These take about as long as a compile at most. */
const QUICK: Method[] = [
  "assemblyRows",
  "traceRows",
  "graphRows",
  "rangeRows",
  "graphPicture",
  "rangesPicture",
  "steps",
  "flow",
];

/**
 * What the views ask as soon as they hear of a result, they will most likely ask of the next. Those questions go along
 * with the text, so that a keystroke takes one trip to the worker and shows in one frame.
 */
export class FollowUps {
  questions: Question[] = [];
  /** Resolves when the views have reacted to the last result. */
  asked?: Promise<void>;

  /** Only while the views react to a result. */
  #answers?: Map<string, unknown>;

  /** Takes the answers that came with a result, to the first so many of the questions that were sent. */
  receive(sent: Question[], answers: unknown[]): void {
    this.questions = [];
    this.#answers = new Map(answers.map((answer, at) => [JSON.stringify(sent[at]), answer]));
    this.asked = new Promise((resolve) => setTimeout(resolve)).then(() => this.#end());
  }

  /** Notes a question for the next time, and gives its answer if that is here. */
  take(question: Question): unknown {
    if (!this.#answers || !QUICK.includes(question.method)) return undefined;
    this.questions.push(question);
    const key = JSON.stringify(question);
    const answer = this.#answers.get(key);
    this.#answers.delete(key);
    return answer;
  }

  #end(): void {
    for (const unused of this.#answers?.values() ?? []) if (unused instanceof ImageBitmap) unused.close();
    this.#answers = undefined;
  }
}
