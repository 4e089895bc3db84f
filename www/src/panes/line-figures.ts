/** Beside each line of source: its instructions, its peak and its spills. */
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { type EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { SourceLine } from "../compiler/types.ts";
import { counted } from "../ui/controls.ts";

class Figures extends GutterMarker {
  #line: SourceLine;

  constructor(line: SourceLine) {
    super();
    this.#line = line;
  }

  override toDOM(): HTMLElement {
    const { instructions, peak, spills, reloads } = this.#line;
    const span = (className: string, textContent: string) =>
      Object.assign(document.createElement("span"), { className, textContent });
    const row = span("figures", "");
    row.append(span("", `${instructions}`), span("peak", `${peak}v`));
    row.title = `${counted(instructions, "instruction")}, with up to ${counted(peak, "VGPR")} in use`;
    if (spills + reloads > 0) {
      row.append(span("warn", `${spills}↓${reloads}↑`));
      row.title += `; ${counted(spills, "spill")} and ${counted(reloads, "reload")}`;
    }
    return row;
  }
}

const replace = StateEffect.define<RangeSet<GutterMarker>>();

const field = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update: (markers, { effects, changes }) =>
    effects.find((effect) => effect.is(replace))?.value ?? markers.map(changes),
});

export const figureGutter = [field, gutter({ markers: (view) => view.state.field(field) })];

export function setFigures(view: EditorView, lines: SourceLine[]): void {
  const { doc } = view.state;
  const present = lines.filter(({ source }) => source.line >= 1 && source.line <= doc.lines);
  const markers = present.map((line) => new Figures(line).range(doc.line(line.source.line).from));
  view.dispatch({ effects: replace.of(RangeSet.of(markers, true)) });
}
