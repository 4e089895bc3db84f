/** Does with a document what the page would, on the wasm build. Throws on a trap, a hang or a fault of the compiler's. */
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { DEFAULT_GPU, GPUS } from "../../api/options.ts";
import { isTrap } from "../../api/trap.ts";
import { initSync, __wbg_reset_state as reinstantiate, Session } from "../../generated/regatta.js";
import type { PlaygroundDocument } from "../../src/model/document.ts";
import type { Random } from "./mutate.ts";

/** As long as the page waits. */
const HANG_MS = 30_000;
const MAX_STEPS = 5000;
const VIEWPORT = { width: 400, height: 300, density: 1, zoom: 1, x: 0, y: 0, dark: false };
const BLIND_CANVAS = new Proxy({}, { get: () => () => {} }) as OffscreenCanvasRenderingContext2D;

initSync({ module: readFileSync(new URL("../../generated/regatta_bg.wasm", import.meta.url)) });

/** Says whether the text compiled. */
export function exercise(document: PlaygroundDocument, random: Random): boolean {
  // The page refuses such a name before it asks the compiler.
  if (!GPUS.includes(document.options.target ?? DEFAULT_GPU)) return false;
  const session = new Session();
  try {
    const compiled = runInNewContext("use()", { use: () => use(session, document, random) }, { timeout: HANG_MS });
    session.free();
    return compiled;
  } catch (error) {
    reinstantiate();
    throw error;
  }
}

function use(session: Session, { source, options, launch, selected, view }: PlaygroundDocument, random: Random) {
  const { report, diagnostics } = session.update(source, options);
  const bug = diagnostics.find(({ message }) => message.startsWith("internal error"));
  if (bug) throw new Error(bug.message);
  if (!report && diagnostics.length === 0) throw new Error("neither a result nor a diagnostic");
  if (!report?.functions.length) return !!report;

  const index = random.below(report.functions.length);
  const { total } = session.assemblyRows(0, 200);
  const filter = { function: index, file: undefined, around: undefined };
  const { traceLevel: level = "step", tracePass: pass, traceSearch: search = "" } = view ?? {};
  if (report.allocator) session.traceRows({ function: index, level, pass, search, folded: [] }, random.below(200), 40);
  const event = random.pick([...session.steps(filter)]);
  const lit = session.select({ kind: "assembly", line: 1 + random.below(total) })?.values ?? [];
  session.select({ kind: "source", line: random.below(60) });
  session.select({ kind: "event", index: random.below(200) });
  session.drawGraph(BLIND_CANVAS, { viewport: VIEWPORT, filter, lit, event });
  session.drawRanges(BLIND_CANVAS, { viewport: VIEWPORT, function: index, file: "vgprs", lit, line: undefined });
  session.graphRows(filter, 0, 20);
  session.flow(index);
  mayRefuse(() => session.passLines(index, view?.pass ?? 0));
  if (selected) mayRefuse(() => session.select(selected));
  mayRefuse(() => session.launchForm(index, launch));
  if (launch) mayRefuse(() => session.runWatched(index, launch.replace("{", `{"max_steps": ${MAX_STEPS},`), () => {}));
  return true;
}

function mayRefuse(ask: () => unknown): void {
  try {
    ask();
  } catch (error) {
    if (isTrap(error)) throw error;
  }
}
