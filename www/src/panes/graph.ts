import { css, html, nothing, type PropertyValues, type TemplateResult } from "lit";
import { state } from "lit/decorators.js";
import { live } from "lit/directives/live.js";
import type { Excerpt, GraphFilter, GraphView, Scope, Target, Viewport } from "../compiler/types.ts";
import { CanvasView } from "../ui/canvas.ts";
import { choice, counted, iconButton, iconToggle, inputText } from "../ui/controls.ts";
import { element, Query } from "../ui/view.ts";
import "./tables.ts";

const FILES: [GraphFilter["file"], string][] = [
  ["vgprs", "VGPRs"],
  ["sgprs", "SGPRs"],
  [undefined, "Both files"],
];

const SCOPES: [Scope, string][] = [
  ["peak", "At the peak"],
  ["cursor", "At the cursor"],
  ["loop", "In a loop"],
  ["all", "Everything"],
];

/** A replay takes about this long, within the bounds of a step's time. */
const REPLAY_MS = 20_000;
const STEP_MS = { least: 30, most: 600 };

@element("rg-graph")
export class Graph extends CanvasView {
  static override styles = [
    CanvasView.styles,
    css`
      .replay { flex-wrap: nowrap; gap: 2px; padding-block: 2px; border-top: 1px solid var(--rg-line); border-bottom: 0; }
      .note { margin: 0; padding: 2px 8px; font-size: 12px; }
      .note button { min-height: 0; padding-block: 0; font-size: inherit; }
      .replay input { flex: 1; margin-inline: 6px; }
      .replay span { font-variant-numeric: tabular-nums; white-space: nowrap; }
    `,
  ];

  @state() private player?: ReturnType<typeof setInterval>;

  protected readonly pane = "graph";
  protected readonly pictureName = "Interference graph";
  protected readonly isRigid = true;

  #steps = new Query<Uint32Array>(this);
  #excerpt = new Query<Excerpt>(this);
  #renamed = new Query<Uint32Array>(this);
  /** The value at the centre of the neighbourhood, which stays through a replay. */
  #centre?: { id?: number; key: string };

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#pause();
  }

  get #filter(): GraphFilter {
    const { functionIndex, function: shown, pinned, revision, view } = this.playground;
    const key = `${revision} ${functionIndex}`;
    const pinnedValue = this.#event === undefined ? pinned?.selection.values[0] : undefined;
    const kept = this.#centre?.key === key ? this.#centre.id : undefined;
    // Until the user chooses, the vector file, which is the one that costs waves.
    const chosen = view.graphFile ?? (shown?.vgprs.peak.registers ? "vgprs" : "sgprs");
    const file = chosen === "both" ? undefined : chosen;
    this.#centre = { key, id: pinnedValue ?? kept ?? shown?.[file ?? "vgprs"].peak.values[0]?.id };
    const scope = view.graphScope ?? "auto";
    return {
      function: functionIndex,
      file,
      around: view.neighbourhood ? this.#centre.id : undefined,
      scope,
      line: scope === "cursor" || scope === "loop" ? (this.#cursorLine ?? view.graphLine) : undefined,
      isFolded: !!view.graphFolded,
    };
  }

  /** Only a place in the code moves the cursor, so that the scope holds still while a node or a step is chosen. */
  get #cursorLine(): number | undefined {
    const { target, selection } = this.playground.pinned ?? {};
    if (target?.kind === "source") return target.line;
    return target?.kind === "assembly" || target?.kind === "block" ? selection?.sourceLines[0] : undefined;
  }

  get #shown(): Excerpt | undefined {
    const { function: shown, revision } = this.playground;
    const filter = this.#filter;
    return shown && this.#excerpt.ask([revision, filter], () => this.playground.ask("excerpt", filter));
  }

  protected override updated(changes: PropertyValues): void {
    super.updated(changes);
    const { line } = this.#filter;
    if (line !== undefined && line !== this.playground.view.graphLine) this.playground.setView({ graphLine: line });
  }

  get #scope(): Scope {
    const { graphScope = "auto" } = this.playground.view;
    return graphScope === "auto" ? (this.#shown?.scope ?? "all") : graphScope;
  }

  #setScope(graphScope: Scope): void {
    this.playground.setView({ graphScope, neighbourhood: false });
    this.fit();
  }

  /** The moment of the allocation on show, if not its result. */
  get #event(): number | undefined {
    const selection = this.playground.pinned?.selection;
    return selection?.isReplayable ? selection.event : undefined;
  }

  protected pictureKey(): Omit<GraphView, "viewport"> {
    return { filter: this.#filter, lit: this.playground.localSelection?.values ?? [], event: this.#event };
  }

  protected draw(viewport: Viewport) {
    return this.playground.ask("graphPicture", { ...this.pictureKey(), viewport });
  }

  protected async pick(viewport: Viewport, x: number, y: number): Promise<Target | undefined> {
    const id = await this.playground.ask("pickNode", { ...this.pictureKey(), viewport }, x, y);
    return id === undefined ? undefined : { kind: "value", function: this.playground.functionIndex, id };
  }

  protected renderTools(): TemplateResult {
    const label = this.playground.isBuild ? "Fold each value with its reloads" : "Fold coalesced groups";
    const fold = iconToggle("fold", label, !!this.playground.view.graphFolded, (graphFolded) =>
      this.playground.setView({ graphFolded }),
    );
    return html`
      ${choice("Register file", FILES, this.#filter.file, (file) => {
        this.playground.setView({ graphFile: file ?? "both" });
        this.fit();
      })}
      ${choice("Scope", SCOPES, this.#scope, (scope) => this.#setScope(scope))}
      ${fold}
      ${iconToggle(
        "focus",
        "Show only the selected value and its neighbours",
        !!this.playground.view.neighbourhood,
        (isOn) => {
          this.playground.setView({ neighbourhood: isOn });
          this.fit();
        },
      )}
    `;
  }

  protected renderNote(): unknown {
    if (this.#event !== undefined) return undefined;
    return this.renderElsewhere(this.#filter.file, (graphFile) => this.playground.setView({ graphFile }));
  }

  protected renderTable(): TemplateResult {
    return html`<rg-graph-table .playground=${this.playground} .filter=${this.#filter} .event=${this.#event}></rg-graph-table>`;
  }

  protected override renderFooter(): unknown {
    const { function: shown, revision, recordedAt, isBuild } = this.playground;
    if (isBuild) return this.#renderExcerpt();
    const filter = this.#filter;
    const steps = shown && this.#steps.ask([revision, filter, recordedAt], () => this.playground.ask("steps", filter));
    const total = steps?.length ?? 0;
    const event = this.#event;
    const step = steps && event !== undefined ? steps.findLastIndex((number) => number <= event) : undefined;
    return html`${this.#renderExcerpt()}${this.#renderRenames()}
    <div class="toolbar replay" role="group" aria-label="Replay of the allocation">
      ${iconButton("back", "Step back", () => this.#goTo(Math.max(0, (step ?? total) - 1)))}
      ${this.player ? iconButton("pause", "Pause", () => this.#pause()) : iconButton("play", "Play", () => this.#play((step ?? -1) + 1, total))}
      ${iconButton("forward", "Step forward", () => this.#goTo((step ?? -1) + 1))}
      <input type="range" aria-label="Step" min="0" max=${total} .value=${live(String(step ?? total))}
        @input=${(event: Event) => this.#goTo(Number(inputText(event)))} />
      <span class="muted">${step === undefined ? counted(total, "step") : `${step + 1} of ${total}`}</span>
    </div>`;
  }

  #renderExcerpt(): unknown {
    const shown = this.#shown;
    if (!shown || (shown.scope === "all" && this.#filter.around === undefined)) return nothing;
    const selected = this.playground.pinned?.selection.values ?? [];
    const isOutside = selected.length > 0 && !selected.some((value) => shown.nodes.includes(value));
    return html`<p class="note muted">
      ${shown.place}: ${shown.nodes.length} of ${counted(shown.total, "value")}${isOutside ? ", without the selection" : ""}.
      <button @click=${() => this.#setScope("all")}>Show all</button>
    </p>`;
  }

  #renderRenames(): unknown {
    const { functionIndex, revision } = this.playground;
    const nodes = this.#shown?.nodes;
    if (!nodes) return nothing;
    const renamed = this.#renamed.ask([revision, functionIndex], () => this.playground.ask("renamed", functionIndex));
    const count = renamed?.filter((node) => nodes.includes(node)).length;
    if (!count) return nothing;
    return html`<p class="note muted">After the last step, later passes rename ${counted(count, "value")}.</p>`;
  }

  /** A step is an event selected like any other, which is how the trace keeps time. Past the last lies the result. */
  #goTo(step: number): void {
    const index = this.#steps.value?.[step];
    this.playground.pin(index === undefined ? undefined : { kind: "event", index }, this);
  }

  #play(first: number, total: number): void {
    const { revision } = this.playground;
    let next = first;
    const advance = () => {
      const isOutdated = revision !== this.playground.revision;
      if (isOutdated || next >= total) this.#pause();
      if (!isOutdated) this.#goTo(next++);
    };
    this.player = setInterval(advance, Math.min(Math.max(REPLAY_MS / total, STEP_MS.least), STEP_MS.most));
    advance();
  }

  #pause(): void {
    clearInterval(this.player);
    this.player = undefined;
  }
}
