/** What the editor draws on its text: colours, lit lines and problems. */
import { type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import type { Problem } from "../compiler/types.ts";
import { TOKEN, tokenClass } from "../ui/syntax.ts";

const tokens = new MatchDecorator({
  regexp: TOKEN,
  decoration: (match) => Decoration.mark({ class: tokenClass(match) }),
});

export const syntaxColours = ViewPlugin.define(
  (view) => ({
    marks: tokens.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = tokens.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

/** Marks that are set from outside, and follow the text until they are set again. */
function layer() {
  const replace = StateEffect.define<DecorationSet>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (marks, { effects, changes }) => effects.find((effect) => effect.is(replace))?.value ?? marks.map(changes),
    provide: (self) => EditorView.decorations.from(self),
  });
  const set = (view: EditorView, marks: Range<Decoration>[]) =>
    view.dispatch({ effects: replace.of(Decoration.set(marks, true)) });
  return { field, set };
}

export const litLines = layer();
export const problemMarks = layer();
export const foundMarks = layer();

export const foundMark = Decoration.mark({ class: "found" });

const litLine = Decoration.line({ class: "lit" });

export function light(text: Text, lines: number[]): Range<Decoration>[] {
  return lines.filter((line) => line >= 1 && line <= text.lines).map((line) => litLine.range(text.line(line).from));
}

/** A problem that lies between two characters marks the one before. */
export function underline(text: Text, problem: Problem): Range<Decoration>[] {
  const to = offsetOf(text, problem.endLine, problem.endColumn);
  const from = Math.min(offsetOf(text, problem.line, problem.column), to - 1);
  const look = problem.severity === "error" ? "fault" : "notice";
  return from < 0 ? [] : [Decoration.mark({ class: look, attributes: { title: problem.message } }).range(from, to)];
}

/** The compiler counts columns in characters, and the editor in UTF-16 units. */
export function offsetOf(text: Text, line: number, column: number): number {
  const { from, text: content } = text.line(Math.min(line, text.lines));
  return from + [...content].slice(0, column - 1).join("").length;
}
