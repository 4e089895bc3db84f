import type { Options } from "../compiler/types.ts";

/** All that a share link or a draft holds. Stored, so fields may be added but never changed. */
export interface PlaygroundDocument {
  source: string;
  options: Options;
  /** The function on show, when the text has several. */
  kernel?: string;
  /** JSON text, which keeps 64-bit integers exact. */
  launch?: string;
  /** The other side of the comparison. */
  rival?: Options;
  /** The panes in front. */
  panes?: string[];
}

export const ALLOCATORS = ["ssa", "color", "fast"] as const;

type Fields = Record<string, unknown>;

const fields = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});
const text = (value: unknown) => (typeof value === "string" ? value : undefined);
const count = (value: unknown) => (Number.isInteger(value) && Number(value) > 0 ? Number(value) : undefined);
const offSwitch = (value: unknown) => (value === false ? false : undefined);

/** Keeps what this version knows and what differs from the defaults. */
export function readOptions(value: unknown): Options {
  const stored = fields(value);
  const options: Options = {
    allocator: ALLOCATORS.find((name) => name === stored.allocator),
    maxVgprs: count(stored.maxVgprs),
    maxSgprs: count(stored.maxSgprs),
    wavesPerSimd: count(stored.wavesPerSimd),
    workgroupSize: count(stored.workgroupSize),
    dppCombine: offSwitch(stored.dppCombine),
    antiDep: offSwitch(stored.antiDep),
  };
  return Object.fromEntries(Object.entries(options).filter(([, setting]) => setting !== undefined));
}

export function readDocument(value: unknown): PlaygroundDocument {
  const stored = fields(value);
  const source = text(stored.source);
  if (source === undefined) throw new Error("it holds no IR");
  return {
    source,
    options: readOptions(stored.options),
    kernel: text(stored.kernel),
    launch: text(stored.launch),
    rival: stored.rival ? readOptions(stored.rival) : undefined,
    panes: Array.isArray(stored.panes) ? stored.panes.flatMap((name) => text(name) ?? []) : undefined,
  };
}
