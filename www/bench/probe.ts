/** What the benchmark runs inside the page. Each function is sent there as text, so none may use anything outside it. */

export interface Keystroke {
  /** From the key to the moment when every pane has its new content. */
  ready: number;
  /** To the end of the frame that shows it. */
  painted: number;
}

declare global {
  interface Window {
    probe: {
      waiting: number;
      pictures: number;
      longTasks: number[];
      onIdle?: () => void;
      keystroke?: Promise<Keystroke>;
    };
  }
}

/** Counts the requests that the worker has yet to answer, and times each key until there are none. */
export function installProbe(): void {
  const probe: Window["probe"] = { waiting: 0, pictures: 0, longTasks: [] };
  window.probe = probe;
  const afterThisTask = (act: () => void) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      act();
    };
    port2.postMessage(0);
  };
  window.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      super(url, options);
      this.addEventListener("message", ({ data }) => {
        probe.pictures += Number(data.answer instanceof ImageBitmap);
        if (data.id !== undefined && --probe.waiting === 0)
          afterThisTask(() => probe.waiting === 0 && probe.onIdle?.());
      });
    }

    override postMessage(request: { id?: number }): void {
      probe.waiting += Number(request.id !== undefined);
      super.postMessage(request);
    }
  };
  new PerformanceObserver((list) => probe.longTasks.push(...list.getEntries().map(({ duration }) => duration))).observe(
    {
      type: "longtask",
    },
  );
  const time = ({ timeStamp }: Event) => {
    probe.keystroke = new Promise((resolve) => {
      probe.onIdle = () => {
        const ready = performance.now() - timeStamp;
        probe.onIdle = undefined;
        requestAnimationFrame(() => afterThisTask(() => resolve({ ready, painted: performance.now() - timeStamp })));
      };
    });
  };
  addEventListener("keydown", time, { capture: true });
}

/** Pans and zooms a canvas, or scrolls a list, once a frame. Gives frames, and pictures from the worker, per second. */
export async function shake(element: Element): Promise<{ frames: number; pictures: number }> {
  const FRAMES = 180;
  const { x, y, width, height } = element.getBoundingClientRect();
  const [start, pictures] = [performance.now(), window.probe.pictures];
  for (let frame = 0; frame < FRAMES; frame++) {
    await new Promise(requestAnimationFrame);
    const [deltaX, deltaY] = [6 * Math.cos(frame / 10), -20 * Math.sin(frame / 20)];
    element.dispatchEvent(new WheelEvent("wheel", { deltaX, deltaY, clientX: x + width / 2, clientY: y + height / 2 }));
    element.scrollTop += element.scrollHeight / FRAMES;
  }
  const seconds = (performance.now() - start) / 1000;
  return { frames: FRAMES / seconds, pictures: (window.probe.pictures - pictures) / seconds };
}

/** In the worker: notes the size of the wasm memory, of which every string that leaves the compiler is a view. */
export function watchWasmMemory(): void {
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = function (input?: Uint8Array) {
    if (input) Reflect.set(self, "wasmBytes", input.buffer.byteLength);
    return decode.call(this, input);
  };
}
