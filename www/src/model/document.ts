import { ALLOCATORS, MOST } from "../../api/options.ts";
import type { FileName, Level, Options, Target } from "../compiler/types.ts";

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
  view?: ViewState;
  /** What was selected when a link was made. */
  selected?: Target;
}

const TOPICS = ["registers", "occupancy", "pressure", "spills", "inserted"] as const;
export type Topic = (typeof TOPICS)[number];

/** What the user has chosen within the summary and the panes. */
export interface ViewState {
  card?: Topic;
  pressureFile?: FileName;
  /** An index into the passes. */
  pass?: number;
  graphFile?: FileName | "both";
  neighbourhood?: boolean;
  rangesFile?: FileName;
  traceLevel?: Level;
  tracePass?: string;
  traceSearch?: string;
}

type Fields = Record<string, unknown>;

const fields = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});
const text = (value: unknown) => (typeof value === "string" ? value : undefined);
const count = (value: unknown, most: number) =>
  Number.isInteger(value) && Number(value) > 0 ? Math.min(Number(value), most) : undefined;
const oneOf = <const T>(value: unknown, choices: readonly T[]) => choices.find((choice) => choice === value);
const offSwitch = (value: unknown) => (value === false ? false : undefined);

/** Keeps what this version knows and what differs from the defaults. */
export function readOptions(value: unknown): Options {
  const stored = fields(value);
  const options: Options = {
    allocator: oneOf(stored.allocator, ALLOCATORS),
    maxVgprs: count(stored.maxVgprs, MOST.maxVgprs),
    maxSgprs: count(stored.maxSgprs, MOST.maxSgprs),
    wavesPerSimd: count(stored.wavesPerSimd, MOST.wavesPerSimd),
    workgroupSize: count(stored.workgroupSize, MOST.workgroupSize),
    dppCombine: offSwitch(stored.dppCombine),
    antiDep: offSwitch(stored.antiDep),
  };
  return Object.fromEntries(Object.entries(options).filter(([, setting]) => setting !== undefined));
}

function readView(value: unknown): ViewState {
  const stored = fields(value);
  const files = ["vgprs", "sgprs"] as const;
  return {
    card: oneOf(stored.card, TOPICS),
    pressureFile: oneOf(stored.pressureFile, files),
    pass: count(stored.pass, 99),
    graphFile: oneOf(stored.graphFile, [...files, "both"]),
    neighbourhood: oneOf(stored.neighbourhood, [true]),
    rangesFile: oneOf(stored.rangesFile, files),
    traceLevel: oneOf(stored.traceLevel, ["summary", "step", "detail"]),
    tracePass: text(stored.tracePass),
    traceSearch: text(stored.traceSearch),
  };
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
    view: stored.view ? readView(stored.view) : undefined,
    // The compiler refuses a target that it does not know.
    selected: text(fields(stored.selected).kind) ? (stored.selected as Target) : undefined,
  };
}
