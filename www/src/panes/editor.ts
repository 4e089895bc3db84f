import { history, historyKeymap, insertNewlineKeepIndent, isolateHistory, standardKeymap } from "@codemirror/commands";
import { Annotation, Compartment, EditorState, type Text, type Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { css, html, nothing, type TemplateResult } from "lit";
import { property, query } from "lit/decorators.js";
import type { Problem, Selection, Target } from "../compiler/types.ts";
import { replacesMost } from "../model/document.ts";
import { base, pane } from "../ui/styles.ts";
import { prose, TOKEN } from "../ui/syntax.ts";
import { element, View } from "../ui/view.ts";
import { light, litLines, offsetOf, problemMarks, syntaxColours, underline } from "./editor-marks.ts";

/** Marks a change that came from the playground, and so need not be told to it. */
const fromPlayground = Annotation.define<true>();

const writability = new Compartment();

function targetAt(text: Text, offset: number): Target {
  const { number, from, text: content } = text.lineAt(offset);
  const touches = ({ index, 0: name }: RegExpExecArray) =>
    index <= offset - from && offset - from <= index + name.length;
  return { kind: "source", line: number, name: [...content.matchAll(TOKEN)].find(touches)?.[0] };
}

@element("rg-editor")
export class Editor extends View {
  static override styles = [
    base,
    pane,
    css`
      .mount { flex: 1; min-height: 0; contain: strict; }
      /* Contained, and no flex item, the text is laid out without the rest of the page. */
      .mount .cm-editor { height: 100%; contain: strict; }
      .mount .cm-editor.cm-focused { outline: none; }
      .mount .cm-scroller { font: 12px / 20px var(--rg-mono); font-variant-ligatures: none; }
      .mount .cm-editor .cm-content { padding: 0; caret-color: var(--rg-text); outline: none; }
      .mount .cm-editor .cm-gutters { border: 0; background: var(--rg-surface); color: var(--rg-muted); }
      .mount .cm-focused .cm-gutters { box-shadow: inset 2px 0 var(--rg-accent); }
      .mount .cm-editor .cm-lineNumbers .cm-gutterElement { min-width: 38px; }
      .mount .cm-editor .cm-line { padding-left: calc(6px + 4ch); text-indent: -4ch; }
      .lit { background: var(--rg-lit); }
      .fault, .notice { text-decoration: underline wavy var(--rg-warn) 1px; text-decoration-skip-ink: none; text-underline-offset: 3px; }
      .notice { text-decoration: underline dotted var(--rg-muted); }
      .problems { flex: none; max-height: 40%; overflow: auto; }
      .problems button {
        display: block;
        width: 100%;
        padding: 6px 10px;
        border-width: 1px 0 0;
        border-color: var(--rg-line);
        border-radius: 0;
        background: var(--rg-raised);
        text-align: left;
        white-space: pre-wrap;
        overflow-wrap: anywhere;
      }
      .problems .error { background: var(--rg-warn-fill); }
      .problems p::first-letter { text-transform: uppercase; }
      .problems p { color: var(--rg-muted); }
    `,
  ];

  /** Undo goes back to the text before another was opened. For a widget, which has no drafts to find it in. */
  @property({ type: Boolean }) undoesOpening = false;
  @query(".mount") private mount!: HTMLElement;

  #view?: EditorView;
  /** The text and its history, while the editor is out of the document. */
  #kept?: EditorState;
  /** What the editor holds, as the playground knows it. */
  #shown: { source?: string; diagnostics?: Problem[]; selection?: Selection } = {};

  /** CodeMirror listens to the window, which would keep a removed widget for good. */
  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#kept = this.#view?.state ?? this.#kept;
    this.#view?.destroy();
    this.#view = undefined;
  }

  override focus(): void {
    this.#view?.focus();
  }

  protected override render(): TemplateResult {
    return html`
      <div class="mount" @pointermove=${this.#pointed} @pointerleave=${() => this.playground.hover()}></div>
      <div class="problems" role="log" aria-label="Problems">
        ${this.playground.diagnostics.map(
          (problem) => html`<button class=${problem.severity} @click=${() => this.#goTo(problem)}
            ><b class=${problem.severity === "error" ? "warn" : ""}>${problem.severity === "error" ? "Error" : "Notice"} at ${problem.line}:${problem.column}</b> ${prose(problem.message)}${
              problem.remedy ? html`<p>${prose(problem.remedy)}</p>` : nothing
            }</button>`,
        )}
      </div>
    `;
  }

  protected override updated(): void {
    const { document, diagnostics, isStale, isReadonly } = this.playground;
    const selection = isStale ? undefined : this.playground.selection;
    const shown = this.#shown;
    this.#view ??= new EditorView({
      state: this.#kept,
      parent: this.mount,
      root: this.renderRoot as ShadowRoot,
      dispatchTransactions: (transactions, view) => {
        // The compiler hears first, and works while the editor redraws.
        for (const transaction of transactions) this.#edited(transaction);
        view.update(transactions);
      },
    });
    this.#kept = undefined;
    const view = this.#view;
    if (document.source !== shown.source) {
      if (this.undoesOpening && shown.source !== undefined) {
        const changes = { from: 0, to: view.state.doc.length, insert: document.source };
        view.dispatch({ changes, annotations: [fromPlayground.of(true), isolateHistory.of("full")] });
      } else view.setState(this.#newState(document.source));
      view.scrollDOM.scrollTo(0, 0);
    }
    if (view.state.readOnly !== isReadonly) {
      view.dispatch({ effects: writability.reconfigure(EditorState.readOnly.of(isReadonly)) });
    }
    if (diagnostics !== shown.diagnostics && (diagnostics.length || shown.diagnostics?.length)) {
      problemMarks.set(
        view,
        diagnostics.flatMap((problem) => underline(view.state.doc, problem)),
      );
    }
    if (selection !== shown.selection) litLines.set(view, light(view.state.doc, selection?.sourceLines ?? []));
    this.#shown = { source: document.source, diagnostics, selection };
  }

  protected override reveal({ sourceLines: [line] }: Selection): void {
    const view = this.#view;
    if (!view || !line || this.playground.isStale) return;
    // By hand, since CodeMirror's own way would also scroll the page around a widget.
    const { top } = view.lineBlockAt(offsetOf(view.state.doc, line, 1));
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || top > scrollTop + clientHeight - 20) view.scrollDOM.scrollTop = top - clientHeight / 3;
  }

  #newState(doc: string): EditorState {
    return EditorState.create({
      doc,
      extensions: [
        lineNumbers(),
        history(),
        keymap.of([{ key: "Enter", run: insertNewlineKeepIndent }, ...standardKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        syntaxColours,
        litLines.field,
        problemMarks.field,
        writability.of([]),
        EditorView.contentAttributes.of({ "aria-label": "IR", tabindex: "0" }),
        // A dropped file is opened by the page, not pasted in.
        EditorView.domEventHandlers({ drop: (event) => !!event.dataTransfer?.files.length }),
      ],
    });
  }

  #edited(transaction: Transaction): void {
    if (transaction.annotation(fromPlayground)) return;
    const { docChanged, changes, newDoc, selection } = transaction;
    if (docChanged) {
      const source = newDoc.toString();
      this.#shown.source = source;
      let removed = 0;
      changes.iterChangedRanges((from, to) => {
        removed += to - from;
      });
      if (replacesMost(removed, changes.length)) this.playground.replace({ source });
      else this.playground.edit({ source });
    } else if (selection) {
      this.playground.pin(targetAt(newDoc, selection.main.head), this);
    }
  }

  #pointed(event: PointerEvent): void {
    const offset = event.buttons ? null : this.#view?.posAtCoords(event);
    if (this.#view && offset != null) this.playground.hover(targetAt(this.#view.state.doc, offset));
  }

  #goTo(problem: Problem): void {
    if (!this.#view) return;
    const anchor = offsetOf(this.#view.state.doc, problem.line, problem.column);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true, annotations: fromPlayground.of(true) });
    this.focus();
  }
}
