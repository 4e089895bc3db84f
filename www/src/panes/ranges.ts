import { html, type TemplateResult } from "lit";
import type { FileName, RangesView, Selection, Target, Viewport } from "../compiler/types.ts";
import { CanvasView } from "../ui/canvas.ts";
import { choice } from "../ui/controls.ts";
import { element } from "../ui/view.ts";
import "./tables.ts";

const FILES: [FileName, string][] = [
  ["vgprs", "VGPRs"],
  ["sgprs", "SGPRs"],
];

@element("rg-ranges")
export class Ranges extends CanvasView {
  protected readonly pane = "ranges";
  protected readonly pictureName = "Live ranges";
  protected readonly isRigid = false;

  private get file(): FileName {
    return this.playground.view.rangesFile ?? "vgprs";
  }

  protected pictureKey(): Omit<RangesView, "viewport"> {
    const { functionIndex, localSelection } = this.playground;
    const line = localSelection?.assemblyLines[0];
    return { function: functionIndex, file: this.file, lit: localSelection?.values ?? [], line };
  }

  protected draw(viewport: Viewport) {
    return this.playground.ask("rangesPicture", { ...this.pictureKey(), viewport });
  }

  protected async pick(viewport: Viewport, x: number, y: number): Promise<Target | undefined> {
    const found = await this.playground.ask("pickRange", { ...this.pictureKey(), viewport }, x, y);
    if (found?.value === undefined) return found && { kind: "assembly", line: found.line };
    return { kind: "value", function: this.playground.functionIndex, id: found.value };
  }

  protected renderTools(): TemplateResult {
    return choice("Register file", FILES, this.file, (rangesFile) => this.playground.setView({ rangesFile }));
  }

  protected override async reveal({ assemblyLines: [line], values }: Selection): Promise<void> {
    const { function: shown, functionIndex } = this.playground;
    if (!this.isZoomed || !shown || line === undefined) return;
    const place = this.playground.ask("placeInRanges", functionIndex, this.file, line - shown.assemblyLine, values);
    this.panTo(await place.catch(() => ({})));
  }

  protected renderNote(): unknown {
    return this.renderElsewhere(this.file, (rangesFile) => this.playground.setView({ rangesFile }));
  }

  protected renderTable(): TemplateResult {
    return html`<rg-ranges-table .playground=${this.playground} .file=${this.file}></rg-ranges-table>`;
  }
}
