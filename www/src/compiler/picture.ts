import type { Viewport } from "./types.ts";

/**
 * One canvas serves all pictures. It only grows, and they are copied from it: to replace its pixels, as a resize or a
 * transfer does, Chromium may make the worker wait for the page's thread, which is busy with the keystroke.
 */
let canvas: OffscreenCanvas | undefined;

export function picture(
  viewport: Viewport,
  draw: (context: OffscreenCanvasRenderingContext2D) => void,
): Promise<ImageBitmap> {
  const width = Math.max(1, Math.round(viewport.width * viewport.density));
  const height = Math.max(1, Math.round(viewport.height * viewport.density));
  canvas ??= new OffscreenCanvas(width, height);
  if (canvas.width < width) canvas.width = width;
  if (canvas.height < height) canvas.height = height;
  // This asks for drawing in software, so that the first picture need not wait for a GPU context.
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  if (!context) throw new Error("this browser cannot draw on an offscreen canvas");
  context.reset();
  draw(context);
  return createImageBitmap(canvas, 0, 0, width, height);
}
