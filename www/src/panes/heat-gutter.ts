/** The heat column of an editor. */
import { Compartment, type Extension } from "@codemirror/state";
import { type EditorView, GutterMarker, gutter } from "@codemirror/view";
import type { InstructionProfile, Profile } from "../compiler/types.ts";
import { type HeatCell, heatByLine, type Measure, measureFor } from "../model/heat.ts";
import type { Playground } from "../model/playground.ts";

class Marker extends GutterMarker {
  constructor(readonly cell: HeatCell) {
    super();
  }

  override eq(other: Marker): boolean {
    return other.cell === this.cell;
  }

  override toDOM(): Node {
    const { text, share, title } = this.cell;
    const node = Object.assign(document.createElement("div"), { className: "heat", textContent: text, title });
    node.style.setProperty("--share", String(share));
    return node;
  }
}

export class HeatGutter {
  #compartment = new Compartment();
  #shown: { profile?: Profile; measure?: Measure } = {};

  /** For a new state of the editor, which starts without the column. */
  extension(): Extension {
    this.#shown = {};
    return this.#compartment.of([]);
  }

  update(
    view: EditorView,
    playground: Playground,
    lineOf: (instruction: InstructionProfile) => number | undefined,
  ): void {
    const { profile } = playground;
    const measure = profile && measureFor(profile, playground.view.heat);
    if (profile === this.#shown.profile && measure === this.#shown.measure) return;
    this.#shown = { profile, measure };
    const cells = profile && measure && heatByLine(profile, measure, lineOf);
    const column = gutter({
      lineMarker: ({ state }, { from }) => {
        const cell = cells?.get(state.doc.lineAt(from).number);
        return cell ? new Marker(cell) : null;
      },
    });
    view.dispatch({ effects: this.#compartment.reconfigure(cells ? column : []) });
  }
}
