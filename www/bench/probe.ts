/** What the benchmark runs inside the page. Each function is sent there as text, so none may use anything outside it. */

import type { App } from "../src/page/app.ts";

/** Milliseconds from the browser's own time stamp of an input. A frame ends when the main thread has painted it. */
export interface Timing {
  /** To the end of the first frame, which shows the input itself. */
  echoed: number;
  /** To the last answer from the compiler. */
  answered: number;
  /** To the end of the first frame in which every pane has its new content. */
  painted: number;
  /** To the end of the first frame that shows any answer. */
  first: number;
}

declare global {
  interface Window {
    probe: { waiting: number; pictures: number; longTasks: number; timings: Timing[] };
  }
}

/** Counts the requests that the worker has yet to answer, and times each key or choice until there are none. */
export function installProbe(): void {
  const probe: Window["probe"] = { waiting: 0, pictures: 0, longTasks: 0, timings: [] };
  window.probe = probe;
  let input: { at: number; timing: Partial<Timing> } | undefined;

  const { port1, port2 } = new MessageChannel();
  const afterFrame: (() => void)[] = [];
  port1.onmessage = () => afterFrame.shift()?.();
  const noteEndOfFrame = ({ at, timing }: NonNullable<typeof input>, moment: keyof Timing) => {
    afterFrame.push(() => {
      timing[moment] ??= performance.now() - at;
    });
    port2.postMessage(0);
  };

  window.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      this.addEventListener("message", ({ data }) => {
        if (data.id === undefined) return;
        probe.pictures += Number(data.answer instanceof ImageBitmap);
        probe.waiting--;
        const current = input;
        if (!current) return;
        current.timing.answered = performance.now() - current.at;
        requestAnimationFrame(() => {
          noteEndOfFrame(current, "first");
          if (probe.waiting > 0 || input !== current) return;
          noteEndOfFrame(current, "painted");
          probe.timings.push(current.timing as Timing);
          input = undefined;
        });
      });
    }

    /** What it had been asked goes to the next. */
    override terminate(): void {
      probe.waiting = 0;
      super.terminate();
    }

    override postMessage(request: { id?: number }): void {
      probe.waiting += Number(request.id !== undefined);
      super.postMessage(request);
    }
  };
  new PerformanceObserver((list) => {
    probe.longTasks += list.getEntries().length;
  }).observe({ type: "longtask" });

  const begin = ({ type, timeStamp }: Event) => {
    // Text that a key has typed is timed from the key.
    if (type === "input" && input && !input.timing.answered && timeStamp - input.at < 50) return;
    const current = { at: timeStamp, timing: {} };
    input = current;
    requestAnimationFrame(() => noteEndOfFrame(current, "echoed"));
  };
  for (const type of ["keydown", "input"]) addEventListener(type, begin, { capture: true });
}

/** Pans and zooms a canvas once a frame. Gives frames, and pictures from the worker, per second. */
export async function shake(canvas: Element): Promise<{ frames: number; fresh: number }> {
  const FRAMES = 180;
  const { x, y, width, height } = canvas.getBoundingClientRect();
  const [start, pictures] = [performance.now(), window.probe.pictures];
  for (let frame = 0; frame < FRAMES; frame++) {
    await new Promise(requestAnimationFrame);
    const [deltaX, deltaY] = [6 * Math.cos(frame / 10), -20 * Math.sin(frame / 20)];
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaX, deltaY, clientX: x + width / 2, clientY: y + height / 2 }));
  }
  const seconds = (performance.now() - start) / 1000;
  return { frames: FRAMES / seconds, fresh: (window.probe.pictures - pictures) / seconds };
}

/** Scrolls a list once a frame, by some pixels or else through all of it. Gives frames per second, and those that moved. */
export async function scroll(list: Element, pixels?: number): Promise<{ frames: number; fresh: number }> {
  const FRAMES = 180;
  const { x, y } = list.getBoundingClientRect();
  const rowAtTop = () => (list.getRootNode() as ShadowRoot).elementFromPoint(x + 20, y + 10)?.closest("[role=row]");
  const shown = new Set<unknown>([undefined, null]);
  const start = performance.now();
  for (let frame = 0; frame < FRAMES; frame++) {
    await new Promise(requestAnimationFrame);
    shown.add(rowAtTop()?.ariaRowIndex);
    list.scrollTop += pixels ?? list.scrollHeight / FRAMES;
  }
  const seconds = (performance.now() - start) / 1000;
  return { frames: FRAMES / seconds, fresh: (shown.size - 2) / seconds };
}

/** From the next choice of a file until it shows as a build, and no pane waits for an answer. */
export async function timeOfBuild({ playground }: App): Promise<{ milliseconds: number; instructions?: number }> {
  const { timeStamp } = await new Promise<Event>((resolve) => addEventListener("input", resolve, { capture: true }));
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  while (!playground.isBuild) await frame();
  do await frame();
  while (window.probe.waiting > 0);
  return { milliseconds: performance.now() - timeStamp, instructions: playground.function?.instructions };
}

/** From the next choice of a file until one of its kernels shows, and until all have their figures. */
export async function timeOfLibrary({ playground }: App): Promise<{ first: number; all: number; kernels: number }> {
  const { timeStamp } = await new Promise<Event>((resolve) => addEventListener("input", resolve, { capture: true }));
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const [{ library }, opening] = [playground, playground.compiledOpening];
  while (playground.compiledOpening === opening) await frame();
  do await frame();
  while (window.probe.waiting > 0);
  const [first, kernels] = [performance.now() - timeStamp, library?.kernels?.length ?? 0];
  while (library && library.surveyed.length < kernels) await frame();
  return { first, all: performance.now() - timeStamp, kernels };
}

/** In the worker: notes the size of the wasm memory, of which every string that leaves the compiler is a view. */
export function watchWasmMemory(): void {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = function (input?: Uint8Array) {
    if (input) Reflect.set(self, "wasmBytes", input.buffer.byteLength);
    return decode.call(this, input);
  };
}

/** From the next key to the end of the frame that shows its result. Clang has a worker of its own, so answers don't tell. */
export function timeOfSourceEdit({ playground }: App): Promise<{ echoed: number; painted: number }> {
  const endOfFrame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return new Promise((resolve) => {
    const timeFrom = async ({ timeStamp }: Event) => {
      const result = new Promise((shown) => playground.addEventListener("result", shown, { once: true }));
      await endOfFrame();
      const echoed = performance.now() - timeStamp;
      await result;
      do await endOfFrame();
      while (window.probe.waiting > 0);
      resolve({ echoed, painted: performance.now() - timeStamp });
    };
    addEventListener("keydown", timeFrom, { capture: true, once: true });
  });
}
