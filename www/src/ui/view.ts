import { LitElement, type PropertyValues, type ReactiveControllerHost } from "lit";
import { property } from "lit/decorators.js";
import { Interruption } from "../compiler/client.ts";
import type { Selection } from "../compiler/types.ts";
import { Latest } from "../model/latest.ts";
import type { Pin, Playground } from "../model/playground.ts";

/** Like `customElement`, but harmless when a page loads the script twice. */
export function element(name: string) {
  return (type: CustomElementConstructor): void => {
    if (!customElements.get(name)) customElements.define(name, type);
  };
}

/** An element that shows a playground, and is redrawn when that changes. */
export abstract class View extends LitElement {
  @property({ attribute: false }) playground!: Playground;

  #watched?: Playground;
  #revealed?: Pin;
  #redraw = () => this.requestUpdate();

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#watch(undefined);
  }

  /** Out of the document, a view must ask nothing: that would bring back a compilation that was freed. */
  protected override shouldUpdate(): boolean {
    return this.isConnected;
  }

  protected override update(changes: PropertyValues): void {
    this.#watch(this.playground);
    super.update(changes);
    const { pinned } = this.playground;
    if (pinned === this.#revealed || !this.canReveal()) return;
    this.#revealed = pinned;
    // After `updated`, in which a view may first make what it scrolls.
    if (pinned && pinned.origin !== this) queueMicrotask(() => this.reveal(pinned.selection));
  }

  /** Whether the view has what it needs to find the selection in. If not, it is asked again after its next update. */
  protected canReveal(): boolean {
    return true;
  }

  /** For a view whose content has changed under the selection. */
  protected revealAgain(): void {
    this.#revealed = undefined;
  }

  /** Brings into sight what was pinned in another view. */
  protected reveal(_selection: Selection): void {}

  #watch(playground?: Playground): void {
    if (playground === this.#watched) return;
    this.#watched?.removeEventListener("change", this.#redraw);
    playground?.addEventListener("change", this.#redraw);
    this.#watched = playground;
  }
}

/** An answer from the compiler that is fetched again when its key changes. The old one stays until the new one comes. */
export class Query<T> {
  value?: T;
  error?: string;

  #host: ReactiveControllerHost;
  #key?: string;
  #latest = new Latest();

  constructor(host: ReactiveControllerHost) {
    this.#host = host;
  }

  ask(key: unknown, fetch: () => Promise<T>): T | undefined {
    const text = JSON.stringify(key);
    if (text !== this.#key) {
      this.#key = text;
      this.#latest.run(async () => {
        try {
          this.value = await fetch();
          this.error = undefined;
        } catch (error) {
          // The playground itself tells of interruptions.
          if (!(error instanceof Interruption)) this.error = (error as Error).message;
        }
        this.#host.requestUpdate();
      });
    }
    return this.value;
  }
}
