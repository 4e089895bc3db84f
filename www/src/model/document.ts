import { ALLOCATORS, FP_CONTRACTS, MOST, MOST_LDS_BYTES } from "../../api/options.ts";
import type { FileName, Level, Options, Scope, Target } from "../compiler/types.ts";
import { MEASURES, type Measure } from "./heat.ts";

/** All that a share link or a draft holds. Stored, so fields may be added but never changed. */
export interface PlaygroundDocument {
  source: string;
  options: Options;
  /** For a text that is source, as on a command line. */
  clangOptions?: string;
  /** The function on show, when the text has several. */
  kernel?: string;
  /** Of the kernel on show. JSON text, which keeps 64-bit integers exact. */
  launch?: string;
  /** Those of the other kernels, by name. */
  parkedLaunches?: Record<string, string>;
  /** The settings of the other side of the comparison. */
  rival?: Options;
  /** Its text, unless that is the same. */
  rivalText?: RivalText;
  /** The panes in front. */
  panes?: string[];
  view?: ViewState;
  /** What was selected when a link was made. */
  selected?: Target;
  /** The level at which the trace was recorded then, by which its events are numbered. */
  recordedAt?: Level;
}

export interface RivalText {
  source: string;
  clangOptions?: string;
  /** Where it came from, for the user. */
  name: string;
  /** Changes are counted from this text to the editor's, and not the other way. */
  isBaseline: boolean;
}

const TOPICS = ["registers", "occupancy", "pressure", "spills", "inserted", "findings"] as const;
export type Topic = (typeof TOPICS)[number];

/** What the user has chosen within the summary and the panes. */
export interface ViewState {
  card?: Topic;
  pressureFile?: FileName;
  /** What the heat columns show after a run. */
  heat?: Measure;
  /** An index into the passes. */
  pass?: number;
  graphFile?: FileName | "both";
  neighbourhood?: boolean;
  graphScope?: Scope;
  /** The line of the source at which the graph's scope lies, if that is the cursor or a loop. */
  graphLine?: number;
  graphFolded?: boolean;
  rangesFile?: FileName;
  traceLevel?: Level;
  tracePass?: string;
  traceSearch?: string;
  traceFolded?: string[];
  /** The row of tabs that has the room of all. */
  widened?: "code" | "pictures" | "trace" | "none";
  /** The panes that show their table in place of their picture. */
  tables?: string[];
}

const LONGEST_GPU_NAME = 40;

type Fields = Record<string, unknown>;

const fields = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});
const text = (value: unknown) => (typeof value === "string" ? value : undefined);
const texts = (value: unknown) => (Array.isArray(value) ? value.flatMap((each) => text(each) ?? []) : undefined);
const count = (value: unknown, most: number) =>
  Number.isInteger(value) && Number(value) > 0 ? Math.min(Number(value), most) : undefined;
const oneOf = <const T>(value: unknown, choices: readonly T[]) => choices.find((choice) => choice === value);
const offSwitch = (value: unknown) => (value === false ? false : undefined);

/** Keeps what this version knows and what differs from the defaults. */
export function readOptions(value: unknown): Options {
  const stored = fields(value);
  const options: Options = {
    // One that this version lacks is kept, so that it is refused by name.
    target: text(stored.target)?.slice(0, LONGEST_GPU_NAME) || undefined,
    allocator: oneOf(stored.allocator, ALLOCATORS),
    maxVgprs: count(stored.maxVgprs, MOST.maxVgprs),
    maxSgprs: count(stored.maxSgprs, MOST.maxSgprs),
    wavesPerSimd: count(stored.wavesPerSimd, MOST.wavesPerSimd),
    workgroupSize: count(stored.workgroupSize, MOST.workgroupSize),
    dynamicLds: stored.dynamicLds === 0 ? 0 : count(stored.dynamicLds, MOST_LDS_BYTES),
    fpContract: stored.fpContract === "on" ? undefined : oneOf(stored.fpContract, FP_CONTRACTS),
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
    heat: oneOf(stored.heat, Object.keys(MEASURES) as Measure[]),
    pass: count(stored.pass, 99),
    graphFile: oneOf(stored.graphFile, [...files, "both"]),
    neighbourhood: oneOf(stored.neighbourhood, [true]),
    graphScope: oneOf(stored.graphScope, ["auto", "peak", "cursor", "loop", "all"]),
    graphLine: count(stored.graphLine, 2 ** 31),
    graphFolded: oneOf(stored.graphFolded, [true]),
    rangesFile: oneOf(stored.rangesFile, files),
    traceLevel: oneOf(stored.traceLevel, ["summary", "step", "detail"]),
    tracePass: text(stored.tracePass),
    traceSearch: text(stored.traceSearch),
    traceFolded: texts(stored.traceFolded),
    widened: oneOf(stored.widened, ["code", "pictures", "trace", "none"]),
    tables: texts(stored.tables),
  };
}

function readLaunches(value: unknown): Record<string, string> {
  const entries = Object.entries(fields(value));
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

function readRivalText(value: unknown): RivalText | undefined {
  const stored = fields(value);
  const source = text(stored.source);
  return source === undefined
    ? undefined
    : {
        source,
        clangOptions: text(stored.clangOptions),
        name: text(stored.name) ?? "",
        isBaseline: !!stored.isBaseline,
      };
}

export function readDocument(value: unknown): PlaygroundDocument {
  const stored = fields(value);
  const source = text(stored.source);
  if (source === undefined) throw new Error("it holds no IR");
  return {
    source,
    options: readOptions(stored.options),
    clangOptions: text(stored.clangOptions),
    kernel: text(stored.kernel),
    launch: text(stored.launch),
    parkedLaunches: stored.parkedLaunches ? readLaunches(stored.parkedLaunches) : undefined,
    rival: stored.rival ? readOptions(stored.rival) : undefined,
    rivalText: readRivalText(stored.rivalText),
    panes: texts(stored.panes),
    view: stored.view ? readView(stored.view) : undefined,
    // The compiler refuses a target that it does not know.
    selected: text(fields(stored.selected).kind) ? (stored.selected as Target) : undefined,
    recordedAt: oneOf(stored.recordedAt, ["step", "detail"]),
  };
}

/** Whether two documents hold the same of what a user writes: the texts and the launches. */
export function sameWriting(a: PlaygroundDocument, b: PlaygroundDocument): boolean {
  const launches = ({ launch, parkedLaunches = {} }: PlaygroundDocument) =>
    JSON.stringify([...(launch === undefined ? [] : [launch]), ...Object.values(parkedLaunches)].sort());
  return (
    a.source === b.source &&
    a.clangOptions === b.clangOptions &&
    a.rivalText?.source === b.rivalText?.source &&
    launches(a) === launches(b)
  );
}

/** Fewer characters than this are no text to miss. */
const LEAST_WORTH_KEEPING = 8;

/** Whether a stroke that removes so many characters does away with a text, as opposed to editing it. */
export const replacesMost = (removed: number, length: number): boolean =>
  removed >= LEAST_WORTH_KEEPING && removed > length / 2;
