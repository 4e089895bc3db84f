import { history, historyKeymap, insertNewlineKeepIndent, isolateHistory, standardKeymap } from "@codemirror/commands";
import { Annotation, Compartment, EditorState, type Text, type Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { css, html, nothing, type TemplateResult } from "lit";
import { property, query, state } from "lit/decorators.js";
import { LANGUAGES } from "../../api/clang/language.ts";
import type { FunctionReport, Problem, Selection, Target } from "../compiler/types.ts";
import { readOptions, replacesMost } from "../model/document.ts";
import { findAll } from "../model/search.ts";
import { type Find, type Findable, isFindKey } from "../ui/find.ts";
import { CAPTIONS } from "../ui/option-fields.ts";
import { base, pane } from "../ui/styles.ts";
import { prose, TOKEN } from "../ui/syntax.ts";
import { element, View } from "../ui/view.ts";
import {
  foundMark,
  foundMarks,
  light,
  litLines,
  offsetOf,
  problemMarks,
  syntaxColours,
  underline,
} from "./editor-marks.ts";
import { figureGutter, setFigures } from "./line-figures.ts";
import { sourceColours } from "./source-colours.ts";
import "../ui/find.ts";
import { heatStyles } from "../ui/heat.ts";
import { HeatGutter } from "./heat-gutter.ts";

/** Marks a change that came from the playground, and so need not be told to it. */
const fromPlayground = Annotation.define<true>();

const writability = new Compartment();
const dialect = new Compartment();
const FOR_SOURCE = [sourceColours, figureGutter];

const NO_PROBLEMS: Problem[] = [];
const SEVERITIES = { error: "Error", warning: "Warning", notice: "Notice" };

/**
 * Scrolls to a place that the editor's own cursor is not the cause of. CodeMirror first measures the lines on the way,
 * whose heights are guesses until then. Its own scrolling would also move the page around a widget.
 */
const ownScrolling = EditorView.scrollHandler.of((view, { head }, { y }) => {
  if (y === "nearest") return false;
  const { top, bottom } = view.lineBlockAt(head);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (y === "start") view.scrollDOM.scrollTop = top;
  else if (y === "end") view.scrollDOM.scrollTop = Math.max(scrollTop, Math.min(top, bottom - clientHeight));
  else if (top < scrollTop || bottom > scrollTop + clientHeight) view.scrollDOM.scrollTop = top - clientHeight / 3;
  return true;
});

function wordAt(text: Text, offset: number, pattern: RegExp): { line: number; name?: string } {
  const { number, from, text: content } = text.lineAt(offset);
  const touches = ({ index, 0: name }: RegExpExecArray) =>
    index <= offset - from && offset - from <= index + name.length;
  return { line: number, name: [...content.matchAll(pattern)].find(touches)?.[0] };
}

@element("rg-editor")
export class Editor extends View {
  static override styles = [
    base,
    pane,
    heatStyles,
    css`
      /* With a --text-height, the problems add to the editor's height, and take none of the text's. */
      .mount { flex: 1 1 var(--text-height, 0); min-height: 0; contain: strict; }
      /* Contained, and no flex item, the text is laid out without the rest of the page. */
      .mount .cm-editor { height: 100%; contain: strict; }
      .mount .cm-editor.cm-focused { outline: none; }
      .mount .cm-scroller { font: 12px / 20px var(--rg-mono); font-variant-ligatures: none; }
      .mount .cm-editor .cm-content { padding: 0; caret-color: var(--rg-text); outline: none; }
      .mount .cm-editor .cm-gutters { border: 0; background: var(--rg-surface); color: var(--rg-muted); }
      .mount .cm-focused .cm-gutters { box-shadow: inset 2px 0 var(--rg-accent); }
      .mount .cm-editor .cm-lineNumbers .cm-gutterElement { min-width: 38px; }
      .mount .cm-editor .cm-line { padding-left: calc(6px + 4ch); text-indent: -4ch; }
      .figures { display: grid; grid-template-columns: 4ch 4ch auto; gap: 0 5px; padding: 0 4px 0 0; font-size: 10px; text-align: right; }
      .figures .peak { color: var(--rg-register); }
      .lit { background: var(--rg-lit); }
      .found { outline: 1.5px solid var(--rg-warn); background: var(--rg-warn-fill); }
      .fault, .notice { text-decoration: underline wavy var(--rg-warn) 1px; text-decoration-skip-ink: none; text-underline-offset: 3px; }
      .notice { text-decoration: underline dotted var(--rg-muted); }
      .problems { flex: none; max-height: var(--problems-height, 40%); overflow: auto; }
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
      .problems .cure { color: var(--rg-accent); }
      .problems .error { background: var(--rg-warn-fill); }
      .problems p::first-letter { text-transform: uppercase; }
      .problems p { color: var(--rg-muted); }
    `,
  ];

  /** Undo goes back to the text before another was opened. For a widget, which has no drafts to find it in. */
  @property({ type: Boolean }) undoesOpening = false;
  /** It holds what clang made of the source, in place of the document's text. */
  @property({ type: Boolean }) showsIr = false;
  @query(".mount") private mount!: HTMLElement;
  @query("rg-find") private finder?: Find;
  @state() private isFinding = false;

  #view?: EditorView;
  #heat = new HeatGutter();
  /** The picks of a function that the editor has gone to, and the document whose first it has. */
  #followed = { picks: 0, opening: 0 };
  #findable: Findable = {
    label: "Find in the IR",
    search: (query) => findAll(this.#view?.state.doc.toString() ?? "", query),
    currentLine: () => this.#view?.state.doc.lineAt(this.#view.state.selection.main.from).number ?? 1,
    show: (match) => {
      const view = this.#view;
      if (!view) return;
      foundMarks.set(view, match ? [foundMark.range(match.from, match.to)] : []);
      if (!match) return;
      const effects = EditorView.scrollIntoView(match.from, { y: "center" });
      view.dispatch({ selection: { anchor: match.to, head: match.from }, effects });
    },
    close: () => {
      this.isFinding = false;
      this.#findable.show();
      this.focus();
    },
  };
  /** The text and its history, while the editor is out of the document. */
  #kept?: EditorState;
  /** What the editor holds, as the playground knows it. */
  #shown: { source?: string; diagnostics?: Problem[]; selection?: Selection; figures?: FunctionReport } = {};

  constructor() {
    super();
    this.addEventListener("keydown", (event) => {
      if (!isFindKey(event)) return;
      event.preventDefault();
      this.find();
    });
  }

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

  async find(): Promise<void> {
    this.isFinding = true;
    await this.updateComplete;
    this.finder?.focus();
  }

  protected override render(): TemplateResult {
    return html`
      ${this.isFinding ? html`<rg-find .text=${this.#findable}></rg-find>` : nothing}
      <div class="mount" @pointermove=${this.#pointed} @pointerleave=${() => this.playground.hover()}></div>
      <div class="problems" role="log" aria-label="Problems" ?hidden=${this.showsIr}>
        ${this.#diagnostics.map(
          (problem) => html`<button class=${problem.severity} @click=${() => this.#goTo(problem)}
            ><b class=${problem.severity === "error" ? "warn" : ""}>${SEVERITIES[problem.severity]} at ${problem.line}:${problem.column}</b> ${prose(problem.message)}${
              problem.remedy ? html`<p>${prose(problem.remedy)}</p>` : nothing
            }</button>${this.#renderCure(problem)}`,
        )}
      </div>
    `;
  }

  get #diagnostics(): Problem[] {
    return this.showsIr ? NO_PROBLEMS : this.playground.diagnostics;
  }

  /** What the debug information calls the text, if it is source. */
  get #file(): string | undefined {
    const { language } = this.playground;
    return this.showsIr ? undefined : language && LANGUAGES[language].file;
  }

  #targetAt(text: Text, offset: number): Target {
    const file = this.#file;
    if (!file) return { kind: "source", ...wordAt(text, offset, TOKEN) };
    const { line, name } = wordAt(text, offset, /\w+/g);
    return { kind: "place", function: this.playground.functionIndex, source: { file, line }, name };
  }

  #linesOf({ sourceLines, places }: Selection): number[] {
    const own = this.#file;
    return own ? places.filter(({ file }) => file === own).map(({ line }) => line) : sourceLines;
  }

  #renderCure({ setting }: Problem): unknown {
    const { playground } = this;
    if (!setting || playground.isReadonly) return nothing;
    const { option, value } = setting;
    const cure = () => playground.edit({ options: readOptions({ ...playground.document.options, [option]: value }) });
    return html`<button class="cure" @click=${cure}>${CAPTIONS[option]}: set it to ${value ?? "none"}</button>`;
  }

  protected override updated(): void {
    const { document, isStale, ir = "" } = this.playground;
    const [source, diagnostics] = [this.showsIr ? ir : document.source, this.#diagnostics];
    const isReadonly = this.showsIr || this.playground.isReadonly;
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
    if (source !== shown.source && this.showsIr && shown.source !== undefined) {
      const { scrollTop } = view.scrollDOM;
      view.setState(this.#newState(source));
      view.scrollDOM.scrollTop = scrollTop;
    } else if (source !== shown.source) {
      if (this.undoesOpening && shown.source !== undefined) {
        const changes = { from: 0, to: view.state.doc.length, insert: source };
        view.dispatch({ changes, annotations: [fromPlayground.of(true), isolateHistory.of("full")] });
      } else view.setState(this.#newState(source));
      view.scrollDOM.scrollTo(0, 0);
      this.isFinding = false;
    }
    if (view.state.readOnly !== isReadonly) {
      view.dispatch({ effects: writability.reconfigure(EditorState.readOnly.of(isReadonly)) });
    }
    const file = this.#file;
    const extensions = file ? FOR_SOURCE : syntaxColours;
    if (dialect.get(view.state) !== extensions) view.dispatch({ effects: dialect.reconfigure(extensions) });
    // Those of an earlier text stay with their lines while it is edited.
    const figures = isStale ? shown.figures : this.playground.function;
    if (file && figures !== shown.figures) {
      setFigures(view, figures?.sourceLines.filter(({ source }) => source.file === file) ?? []);
    }
    if (diagnostics !== shown.diagnostics && (diagnostics.length || shown.diagnostics?.length)) {
      problemMarks.set(
        view,
        diagnostics.flatMap((problem) => underline(view.state.doc, problem)),
      );
      // The list of problems takes its room from the bottom of the text.
      const { head } = view.state.selection.main;
      const { top } = view.lineBlockAt(head);
      const wasInSight = top < view.scrollDOM.scrollTop + this.clientHeight;
      if (view.hasFocus && wasInSight) view.dispatch({ effects: EditorView.scrollIntoView(head, { y: "end" }) });
    }
    if (selection !== shown.selection)
      litLines.set(view, light(view.state.doc, selection ? this.#linesOf(selection) : []));
    this.#shown = { source, diagnostics, selection, figures };
    this.#heat.update(view, this.playground, ({ line, assemblyLine, source: place }) => {
      if (file) return place?.file === file ? place.line : undefined;
      return this.playground.isBuild ? assemblyLine : line;
    });
    this.#followPick();
  }

  /** Goes to a function that was picked, or that a newly opened document asks for. */
  #followPick(): void {
    const { picks, compiledOpening: opening, document, function: shown, isStale } = this.playground;
    const opensOnOne = !!document.kernel || !!this.playground.library?.kernels;
    const isPicked = picks !== this.#followed.picks || (opening !== this.#followed.opening && opensOnOne);
    this.#followed = { picks, opening };
    const line = this.#file ? shown?.source?.line : shown?.line;
    if (isPicked && line && !isStale) this.#scrollTo(line, "start");
  }

  protected override reveal(selection: Selection): void {
    const [line] = this.#linesOf(selection);
    if (line && !this.playground.isStale) this.#scrollTo(line, "center");
  }

  #scrollTo(line: number, y: "start" | "center"): void {
    const view = this.#view;
    view?.dispatch({ effects: EditorView.scrollIntoView(offsetOf(view.state.doc, Math.max(line, 1), 1), { y }) });
  }

  #newState(doc: string): EditorState {
    return EditorState.create({
      doc,
      extensions: [
        lineNumbers(),
        this.#heat.extension(),
        history(),
        keymap.of([{ key: "Enter", run: insertNewlineKeepIndent }, ...standardKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        ownScrolling,
        dialect.of(syntaxColours),
        foundMarks.field,
        litLines.field,
        problemMarks.field,
        writability.of([]),
        EditorView.contentAttributes.of({ "aria-label": this.showsIr ? "Output of clang" : "IR", tabindex: "0" }),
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
      this.playground.pin(this.#targetAt(newDoc, selection.main.head), this);
    }
  }

  #pointed(event: PointerEvent): void {
    const offset = event.buttons ? null : this.#view?.posAtCoords(event);
    if (this.#view && offset != null) this.playground.hover(this.#targetAt(this.#view.state.doc, offset));
  }

  #goTo(problem: Problem): void {
    if (!this.#view) return;
    const anchor = offsetOf(this.#view.state.doc, problem.line, problem.column);
    this.#view.dispatch({ selection: { anchor }, scrollIntoView: true, annotations: fromPlayground.of(true) });
    this.focus();
  }
}
