import { css } from "lit";

/** The design's colours and type. An outermost element includes these, and sets `color-scheme`. */
export const tokens = css`
  :host {
    --rg-page: light-dark(#f3f4f6, #101318);
    --rg-surface: light-dark(#ffffff, #181c23);
    --rg-raised: light-dark(#f7f8fa, #1e232c);
    --rg-line: light-dark(#dfe3e8, #2c333f);
    --rg-control-line: light-dark(#c3cad4, #414b5b);
    --rg-text: light-dark(#1c2430, #dde3ec);
    --rg-muted: light-dark(#566173, #9ba7b9);
    --rg-accent: light-dark(#1a5fa8, #7db7f2);
    --rg-lit: light-dark(#e2eefc, #203650);
    --rg-bar: light-dark(#8fb8e0, #456f9c);
    --rg-warn: light-dark(#9a4200, #f5ad7a);
    --rg-warn-fill: light-dark(#fdeee2, #38271c);
    --rg-added: light-dark(#e3f3f4, #15323a);
    --rg-value: light-dark(#17599e, #8cc0f5);
    --rg-register: light-dark(#05665c, #6fd0bd);
    --rg-keyword: light-dark(#7239a8, #cdabf3);
    --rg-number: light-dark(#8a4b00, #e8bd7e);
    --rg-sans: system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
    --rg-mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
    color: var(--rg-text);
    font: 13px / 1.4 var(--rg-sans);
  }
`;

/** What every component shares: controls, tables and the colours of code. */
export const base = css`
  * { box-sizing: border-box; scrollbar-width: thin; scrollbar-color: var(--rg-control-line) transparent; }
  [hidden] { display: none !important; }
  :focus-visible { outline: 2px solid var(--rg-accent); outline-offset: -2px; }
  p, h1, h2, h3, ul, pre { margin: 0; padding: 0; }
  ul { list-style: none; }
  a { color: var(--rg-accent); }
  code, pre, .mono { font: 12px / 20px var(--rg-mono); font-variant-ligatures: none; }
  code.inline { font-size: 0.92em; line-height: 1; }
  .muted { color: var(--rg-muted); }
  .warn { color: var(--rg-warn); }
  .spacer { flex: 1; }

  button, select, input, textarea { font: inherit; color: inherit; }
  button, select, input:not([type="checkbox"], [type="range"]), textarea {
    min-height: 26px;
    padding: 2px 8px;
    border: 1px solid var(--rg-control-line);
    border-radius: 5px;
    background: var(--rg-surface);
  }
  select { padding-inline: 4px; }
  input { min-width: 0; accent-color: var(--rg-accent); }
  progress { width: 90px; accent-color: var(--rg-accent); }
  input::placeholder { color: var(--rg-muted); opacity: 1; }
  button { cursor: pointer; white-space: nowrap; }
  button:hover:enabled { background: var(--rg-lit); }
  button:disabled { opacity: 0.5; cursor: default; }
  button.quiet { border-color: transparent; background: none; color: var(--rg-muted); }
  button.icon { display: inline-grid; place-items: center; flex: none; width: 26px; padding: 0; }
  button[aria-pressed="true"] { background: var(--rg-lit); color: var(--rg-accent); }
  button.primary, button.primary:hover:enabled {
    border-color: var(--rg-accent);
    background: var(--rg-accent);
    color: var(--rg-surface);
    font-weight: 600;
  }
  button.link { min-height: 24px; padding: 0 2px; border: 0; background: none; color: var(--rg-accent); }
  label { display: inline-flex; align-items: center; gap: 5px; white-space: nowrap; }
  svg.glyph { width: 15px; height: 15px; fill: none; stroke: currentColor; stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round; }

  table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
  th, td { padding: 1px 14px 1px 0; text-align: left; vertical-align: baseline; }
  th { color: var(--rg-muted); font-weight: 500; }
  .figure { text-align: right; }

  .toolbar {
    contain: paint;
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 6px;
    padding: 4px 8px;
    border-bottom: 1px solid var(--rg-line);
    font-size: 12px;
  }
  .empty { padding: 20px; color: var(--rg-muted); text-align: center; }
  .tag { padding: 0 5px; border-radius: 4px; background: var(--rg-raised); color: var(--rg-muted); font: 11px / 16px var(--rg-sans); }
  .tag.warn { background: var(--rg-warn-fill); color: var(--rg-warn); }

  .t-comment { color: var(--rg-muted); }
  .t-value { color: var(--rg-value); }
  .t-register { color: var(--rg-register); }
  .t-keyword { color: var(--rg-keyword); }
  .t-number, .t-string { color: var(--rg-number); }
  .t-label { font-weight: 700; }
`;

/** A pane is a column that fills its frame. */
export const pane = css`
  :host { display: flex; flex-direction: column; min-width: 0; min-height: 0; height: 100%; container-type: inline-size; }
`;
