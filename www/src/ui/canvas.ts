import { type CSSResultGroup, css, html, nothing, type TemplateResult } from "lit";
import { query, state } from "lit/decorators.js";
import type { FileName, Target, Viewport } from "../compiler/types.ts";
import { Latest } from "../model/latest.ts";
import type { PaneName } from "../panes/registry.ts";
import { download, iconButton, iconToggle, OUTDATED } from "./controls.ts";
import { base, pane } from "./styles.ts";
import { Query, View } from "./view.ts";

/** The picture is fitted to the canvas, magnified about its centre, then moved by some pixels. */
interface Camera {
  zoom: number;
  x: number;
  y: number;
}

interface Point {
  x: number;
  y: number;
}

const FITTED: Camera = { zoom: 1, x: 0, y: 0 };
const MAX_ZOOM = 2000;
const KEY_STEP = 40;
const CLICK_SLOP = 4;

/** A pane whose picture Rust draws in the worker. It pans and zooms, and has a table as its twin. */
export abstract class CanvasView extends View {
  static override styles: CSSResultGroup = [
    base,
    pane,
    css`
      .stage { position: relative; flex: 1; min-height: 0; overflow: hidden; }
      canvas { position: absolute; width: 100%; height: 100%; cursor: grab; touch-action: pan-y; }
      .elsewhere { position: absolute; top: 6px; right: 8px; font-size: 12px; }
      canvas:focus { touch-action: none; }
    `,
  ];

  @state() private camera = FITTED;
  @state() private size = { width: 0, height: 0 };
  @query("canvas") private canvas!: HTMLCanvasElement;

  #frame = new Query<void>(this);
  #picture?: { bitmap: ImageBitmap; camera: Camera };
  #elsewhere = new Query<string | undefined>(this);
  #picks = new Latest();
  #pointers = new Map<number, Point>();
  #dragged = 0;
  #resizes = new ResizeObserver(([entry]) => {
    if (entry?.contentRect.width) this.size = { width: entry.contentRect.width, height: entry.contentRect.height };
  });

  protected abstract readonly pane: PaneName;
  protected abstract readonly pictureName: string;
  /** Whether the last picture may be moved and scaled while the next is drawn. One with axes may not. */
  protected abstract readonly isRigid: boolean;
  /** Whatever the picture depends on, apart from the compilation and the viewport. */
  protected abstract pictureKey(): unknown;
  protected abstract draw(viewport: Viewport): Promise<ImageBitmap>;
  protected abstract pick(viewport: Viewport, x: number, y: number): Promise<Target | undefined>;
  protected abstract renderTools(): unknown;
  /** Lies over the picture. */
  protected abstract renderNote(): unknown;
  protected abstract renderTable(): TemplateResult;

  protected renderFooter(): unknown {
    return nothing;
  }

  protected fit(): void {
    this.camera = FITTED;
  }

  protected get isZoomed(): boolean {
    return this.camera.zoom > 1;
  }

  /** Pans a picture with axes to a point of it, each from 0 to 1, along the axes on which that is out of sight. */
  protected panTo(point: Partial<Point>): void {
    const { zoom } = this.camera;
    const along = (axis: "x" | "y", extent: number) => {
      const place = point[axis];
      const reach = (extent * (zoom - 1)) / 2;
      const start = (reach - this.camera[axis]) / (extent * zoom);
      if (place === undefined || (place > start && place < start + 1 / zoom)) return this.camera[axis];
      return Math.min(Math.max((0.5 - place) * extent * zoom, -reach), reach);
    };
    this.camera = { zoom, x: along("x", this.size.width), y: along("y", this.size.height) };
  }

  /** Says so when the selection is in the other register file, where this picture has nothing to mark. */
  protected renderElsewhere(file: FileName | undefined, show: (file: FileName) => void): unknown {
    const { pinned, revision, functionIndex } = this.playground;
    const values = pinned?.selection.values ?? [];
    if (!file || values.length === 0) return nothing;
    const other = file === "vgprs" ? "sgprs" : "vgprs";
    const key = JSON.stringify([revision, functionIndex, file, values]);
    const elsewhere = this.#elsewhere.ask(key, async () => {
      const has = async (file: FileName) =>
        (await this.playground.ask("graphRowOf", { function: functionIndex, file, around: undefined }, values)) >= 0;
      return !(await has(file)) && (await has(other)) ? key : undefined;
    });
    if (elsewhere !== key) return nothing;
    const name = other === "sgprs" ? "SGPRs" : "VGPRs";
    return html`<button class="elsewhere" @click=${() => show(other)}>The selection is in ${name}. Show them</button>`;
  }

  #fit = () => this.fit();

  override async connectedCallback(): Promise<void> {
    super.connectedCallback();
    await this.updateComplete;
    if (!this.isConnected) return;
    this.playground.addEventListener("open", this.#fit);
    this.#resizes.observe(this.canvas);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.playground.removeEventListener("open", this.#fit);
    this.#resizes.disconnect();
  }

  private get showsTable(): boolean {
    return this.playground.showsTable(this.pane);
  }

  get #viewport(): Viewport {
    return { ...this.size, ...this.camera, density: devicePixelRatio, dark: this.playground.isDark };
  }

  protected override render(): TemplateResult {
    return html`
      <div class="toolbar">
        ${this.renderTools()}
        <span class="spacer"></span>
        ${iconButton("fit", "Fit to the pane", this.#fit)}
        ${iconButton("download", "Export as PNG", () => this.#export(), this.playground.isStale ? OUTDATED : undefined)}
        ${iconToggle("table", "Show as a table", this.showsTable, (isOn) => this.playground.showTable(this.pane, isOn))}
      </div>
      <div class="stage">
        <canvas
          role="img"
          tabindex="0"
          aria-label="${this.pictureName}. Arrow keys pan, plus and minus zoom, and the table has the same data."
          ?hidden=${this.showsTable}
          @pointerdown=${this.#pointerDown}
          @pointermove=${this.#pointerMove}
          @pointerup=${this.#pointerUp}
          @pointercancel=${(event: PointerEvent) => this.#pointers.delete(event.pointerId)}
          @pointerleave=${() => this.#picks.run(async () => this.playground.hover())}
          @wheel=${{ handleEvent: (event: WheelEvent) => this.#wheel(event), passive: false }}
          @keydown=${this.#keyDown}
        ></canvas>
        ${this.showsTable ? this.renderTable() : nothing}
        ${this.renderNote()}
      </div>
      ${this.renderFooter()}
    `;
  }

  protected override updated(changes: Map<PropertyKey, unknown>): void {
    if (!this.playground.function || !this.size.width || this.showsTable) return;
    if (changes.has("camera") && this.isRigid) this.#paint();
    const { camera } = this;
    const viewport = this.#viewport;
    this.#frame.ask([this.playground.revision, viewport, this.pictureKey()], async () => {
      const bitmap = await this.draw(viewport);
      this.#picture?.bitmap.close();
      this.#picture = { bitmap, camera };
      this.#paint();
    });
  }

  /** Shows the last picture where the camera now puts it, so that panning never waits for the worker. */
  #paint(): void {
    const context = this.canvas.getContext("2d");
    if (!this.#picture || !context) return;
    const { bitmap, camera: then } = this.#picture;
    const now = this.isRigid ? this.camera : then;
    const { width, height } = bitmap;
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    const scale = now.zoom / then.zoom;
    const left = (width * (1 - scale)) / 2 + (now.x - then.x * scale) * devicePixelRatio;
    const top = (height * (1 - scale)) / 2 + (now.y - then.y * scale) * devicePixelRatio;
    context.clearRect(0, 0, width, height);
    context.drawImage(bitmap, left, top, width * scale, height * scale);
  }

  async #export(): Promise<void> {
    if (!(await this.playground.settled())) return;
    const bitmap = await this.draw({ ...this.#viewport, density: Math.max(2, devicePixelRatio) });
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
    canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(bitmap);
    download(`${this.playground.function?.name} ${this.pictureName.toLowerCase()}.png`, await canvas.convertToBlob());
  }

  /** Zooms about a point of the canvas, then pans. */
  #move(factor: number, about: Point, by: Point = { x: 0, y: 0 }): void {
    const zoom = Math.min(Math.max(this.camera.zoom * factor, this.isRigid ? 0.5 : 1), MAX_ZOOM);
    const along = (axis: "x" | "y", extent: number) => {
      const fromCentre = about[axis] - extent / 2;
      const moved = fromCentre + ((this.camera[axis] - fromCentre) * zoom) / this.camera.zoom + by[axis];
      const reach = (extent * (this.isRigid ? zoom + 0.5 : zoom - 1)) / 2;
      return Math.min(Math.max(moved, -reach), reach);
    };
    this.camera = { zoom, x: along("x", this.size.width), y: along("y", this.size.height) };
  }

  #pointerDown(event: PointerEvent): void {
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, pointOf(event));
    this.#dragged = 0;
  }

  #pointerMove(event: PointerEvent): void {
    const point = pointOf(event);
    const last = this.#pointers.get(event.pointerId);
    if (!last) {
      this.#pickAt(point, (target) => this.playground.hover(target));
      return;
    }
    const other = [...this.#pointers.values()].find((candidate) => candidate !== last);
    this.#pointers.set(event.pointerId, point);
    this.#dragged += distance(point, last);
    if (other) this.#move(distance(point, other) / (distance(last, other) || 1), other);
    else this.#move(1, point, { x: point.x - last.x, y: point.y - last.y });
  }

  #pointerUp(event: PointerEvent): void {
    this.#pointers.delete(event.pointerId);
    if (this.#dragged < CLICK_SLOP) this.#pickAt(pointOf(event), (target) => this.playground.pin(target, this));
  }

  #pickAt({ x, y }: Point, use: (target?: Target) => void): void {
    if (this.playground.function) this.#picks.run(async () => use(await this.pick(this.#viewport, x, y)));
  }

  #wheel(event: WheelEvent): void {
    // In a page that scrolls, the wheel is the page's until the reader has turned to the picture.
    const pageScrolls = document.documentElement.scrollHeight > innerHeight;
    if (pageScrolls && !event.ctrlKey && !this.canvas.matches(":focus")) return;
    event.preventDefault();
    this.#move(2 ** (-event.deltaY / (event.ctrlKey ? 100 : 400)), pointOf(event), { x: -event.deltaX, y: 0 });
  }

  #keyDown(event: KeyboardEvent): void {
    const centre = { x: this.size.width / 2, y: this.size.height / 2 };
    const pan = (x: number, y: number) => () => this.#move(1, centre, { x: x * KEY_STEP, y: y * KEY_STEP });
    const zoom = (factor: number) => () => this.#move(factor, centre);
    const actions: Record<string, () => void> = {
      ArrowLeft: pan(1, 0),
      ArrowRight: pan(-1, 0),
      ArrowUp: pan(0, 1),
      ArrowDown: pan(0, -1),
      "+": zoom(1.25),
      "=": zoom(1.25),
      "-": zoom(0.8),
      "0": this.#fit,
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
}

const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);
