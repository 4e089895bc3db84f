import { css, html, nothing } from "lit";
import { query } from "lit/decorators.js";
import { iconButton } from "../ui/controls.ts";
import { base, pane } from "../ui/styles.ts";
import { element, View } from "../ui/view.ts";
import type { Editor } from "./editor.ts";
import "./editor.ts";

/** What clang made of the source, which is what Regatta compiles. */
@element("rg-ir")
export class IrPane extends View {
  static override styles = [base, pane, css`rg-editor { flex: 1; height: auto; --text-height: 0; }`];

  @query("rg-editor") private editor!: Editor;

  protected override render(): unknown {
    const { playground } = this;
    const { ir, isReadonly, document } = playground;
    if (ir === undefined) return nothing;
    const { options, launch } = document;
    const takeOver = () => playground.replace({ source: ir, clangOptions: undefined, options, launch });
    return html`<div class="toolbar">
        ${isReadonly ? nothing : html`<button title="Puts it in the editor, in place of the source" @click=${takeOver}>Edit this IR</button>`}
        <span class="spacer"></span>
        ${iconButton("find", "Find in clang's output", () => this.editor.find())}
      </div>
      <rg-editor showsIr .playground=${playground}></rg-editor>`;
  }
}
