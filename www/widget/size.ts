/** The widget's heights in pixels, which are known before it loads so that the page around it holds still. */
export const PANE_HEIGHT = 320;
export const PANE_MIN_WIDTH = 340;

/** The toolbar, the figures, the status line and the borders. */
const BARS_HEIGHT = 120;
const LINE_HEIGHT = 20;

export function editorHeight(source: string): number {
  return LINE_HEIGHT * Math.min(Math.max(source.split("\n", 18).length + 1, 6), 18);
}

export function widgetHeight(source: string, groups: number, width: number): number {
  const columns = Math.max(1, Math.floor(width / PANE_MIN_WIDTH));
  return BARS_HEIGHT + editorHeight(source) + PANE_HEIGHT * Math.max(1, Math.ceil(groups / columns));
}
