import { history, historyKeymap, insertNewlineKeepIndent, standardKeymap } from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, StateEffect, StateField, type Text, type Transaction } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  keymap,
  lineNumbers,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { css, html, nothing, type TemplateResult } from "lit";
import { property, query } from "lit/decorators.js";
import type { Problem, Selection, Target } from "../compiler/types.ts";
import { base, pane } from "../ui/styles.ts";
import { TOKEN, tokenClass } from "../ui/syntax.ts";
import { element, View } from "../ui/view.ts";

const tokens = new MatchDecorator({
  regexp: TOKEN,
  decoration: (match) => Decoration.mark({ class: tokenClass(match) }),
});

const syntaxColours = ViewPlugin.define(
  (view) => ({
    marks: tokens.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = tokens.updateDeco(update, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

const litLine = Decoration.line({ class: "lit" });
const lightLines = StateEffect.define<number[]>();
const litLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const lines = effects.find((effect) => effect.is(lightLines))?.value;
    if (!lines) return docChanged ? Decoration.none : marks;
    const present = lines.filter((line) => line >= 1 && line <= newDoc.lines);
    return Decoration.set(present.map((line) => litLine.range(newDoc.line(line).from)));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Marks a change that came from the playground, and so need not be told to it. */
const fromPlayground = Annotation.define<true>();

/** The compiler counts columns in characters, and the editor in UTF-16 units. */
function offsetOf(text: Text, line: number, column: number): number {
  const { from, text: content } = text.line(Math.min(line, text.lines));
  return from + [...content].slice(0, column - 1).join("").length;
}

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
      .mount .cm-editor { height: 100%; }
      .mount .cm-editor.cm-focused { outline: none; }
      .mount .cm-scroller { font: 12px / 20px var(--rg-mono); font-variant-ligatures: none; }
      .mount .cm-editor .cm-content { padding: 0; caret-color: var(--rg-text); outline: none; }
      .mount .cm-editor .cm-gutters { border: 0; background: var(--rg-surface); color: var(--rg-muted); }
      .mount .cm-focused .cm-gutters { box-shadow: inset 2px 0 var(--rg-accent); }
      .mount .cm-editor .cm-lineNumbers .cm-gutterElement { min-width: 38px; }
      .mount .cm-editor .cm-tooltip { max-width: 60ch; border: 1px solid var(--rg-line); background: var(--rg-raised); }
      .mount .cm-editor .cm-line { padding-left: calc(6px + 4ch); text-indent: -4ch; }
      .lit { background: var(--rg-lit); }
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

  @property({ type: Boolean }) readonly = false;
  @query(".mount") private mount!: HTMLElement;

  #view?: EditorView;
  /** What the editor holds, as the playground knows it. */
  #shown: { source?: string; readonly?: boolean; diagnostics?: Problem[]; selection?: Selection } = {};

  override focus(): void {
    this.#view?.focus();
  }

  protected override render(): TemplateResult {
    return html`
      <div class="mount" @pointermove=${this.#pointed} @pointerleave=${() => this.playground.hover()}></div>
      <div class="problems" role="log" aria-label="Problems">
        ${this.playground.diagnostics.map(
          (problem) => html`<button class=${problem.severity} @click=${() => this.#goTo(problem)}
            ><b class=${problem.severity === "error" ? "warn" : ""}>${problem.severity === "error" ? "Error" : "Notice"} at ${problem.line}:${problem.column}</b> ${problem.message}${
              problem.remedy ? html`<p>${problem.remedy}</p>` : nothing
            }</button>`,
        )}
      </div>
    `;
  }

  protected override updated(): void {
    const { document, diagnostics, isStale } = this.playground;
    const selection = isStale ? undefined : this.playground.selection;
    const shown = this.#shown;
    this.#view ??= new EditorView({
      parent: this.mount,
      root: this.renderRoot as ShadowRoot,
      dispatchTransactions: (transactions, view) => {
        // The compiler hears first, and works while the editor redraws.
        for (const transaction of transactions) this.#edited(transaction);
        view.update(transactions);
      },
    });
    const view = this.#view;
    if (document.source !== shown.source || this.readonly !== shown.readonly) {
      view.setState(this.#newState(document.source));
      view.scrollDOM.scrollTo(0, 0);
    }
    if (diagnostics !== shown.diagnostics && (diagnostics.length || shown.diagnostics?.length)) {
      const marks = diagnostics.map((problem) => this.#mark(problem, view.state.doc));
      view.dispatch(setDiagnostics(view.state, marks));
    }
    if (selection !== shown.selection) view.dispatch({ effects: lightLines.of(selection?.sourceLines ?? []) });
    this.#shown = { source: document.source, readonly: this.readonly, diagnostics, selection };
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
        litLines,
        EditorState.readOnly.of(this.readonly),
        EditorView.contentAttributes.of({ "aria-label": "IR", tabindex: "0" }),
        // A dropped file is opened by the page, not pasted in.
        EditorView.domEventHandlers({ drop: (event) => !!event.dataTransfer?.files.length }),
      ],
    });
  }

  #edited(transaction: Transaction): void {
    const { docChanged, newDoc, selection } = transaction;
    if (docChanged) {
      this.#shown.source = newDoc.toString();
      this.playground.edit({ source: this.#shown.source });
    } else if (selection && !transaction.annotation(fromPlayground)) {
      this.playground.pin(targetAt(newDoc, selection.main.head), this);
    }
  }

  #pointed(event: PointerEvent): void {
    const offset = event.buttons ? null : this.#view?.posAtCoords(event);
    if (this.#view && offset != null) this.playground.hover(targetAt(this.#view.state.doc, offset));
  }

  #mark(problem: Problem, text: Text): Diagnostic {
    return {
      from: offsetOf(text, problem.line, problem.column),
      to: offsetOf(text, problem.endLine, problem.endColumn),
      severity: problem.severity === "error" ? "error" : "info",
      message: `${problem.message}\n${problem.remedy}`,
    };
  }

  #goTo(problem: Problem): void {
    if (!this.#view) return;
    const anchor = offsetOf(this.#view.state.doc, problem.line, problem.column);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true, annotations: fromPlayground.of(true) });
    this.focus();
  }
}
