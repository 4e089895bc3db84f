/**
 * Cuts the compiler's module in two, so that a first result does not wait for the simulator, the other GPUs and the
 * many paths that are seldom taken.
 *
 * The first half is the module with zeros in the bodies of the functions that a few short examples do not call. A zero is
 * `unreachable`, so it is valid, and traps where it needs more. The second has those bodies, and zeros elsewhere. Zeros take no room
 * once compressed, and a bitwise or of the halves gives the module back, byte for byte.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import type * as Glue from "../generated/regatta.js";
import { readOptions } from "../src/model/document.ts";
import { FIRST_EXAMPLE } from "../src/page/first-example.ts";
import { readExamples } from "./examples.ts";

/** The first half has what these need: the page's first example, and the simplest of each kind that widgets show. */
const FIRST_EXAMPLES = [FIRST_EXAMPLE, "saxpy.ll", "ssa-loop.rir", "color-spill.rir"];
const CODE_SECTION = 10;
const HEADER_BYTES = 8;
const [I32_CONST, I32_STORE8] = [0x41, 0x3a];
const VIEWPORT = { width: 400, height: 300, density: 1, zoom: 1, x: 0, y: 0, dark: false };
const BLIND_CANVAS = new Proxy({}, { get: () => () => {} }) as OffscreenCanvasRenderingContext2D;

/** Offsets in the module. The code lies between the locals and the final `end`. */
interface Body {
  start: number;
  code: number;
  end: number;
}

interface CodeSection {
  start: number;
  end: number;
  bodies: Body[];
}

/** `isWhole` leaves everything in the first half, for a build that must be quick. */
export async function writeHalves(generated: string, isWhole: boolean): Promise<void> {
  const module = readFileSync(join(generated, "regatta_bg.wasm"));
  const section = codeSection(module);
  const isCalled = isWhole ? undefined : await calledByExamples(generated, withMarks(module, section));
  const [first, second] = [Buffer.from(module), Buffer.alloc(module.length)];
  for (const { code, end } of section.bodies.filter((_, index) => isCalled && !isCalled[index])) {
    module.copy(second, code, code, end - 1);
    first.fill(0, code, end - 1);
  }
  writeFileSync(join(generated, "regatta_first.wasm"), first);
  // Servers do not compress a file of an unknown type.
  writeFileSync(join(generated, "regatta_second.bin"), gzipSync(second, { level: 9 }));
}

function codeSection(module: Buffer): CodeSection {
  let at = HEADER_BYTES;
  const number = () => {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte & 0x80; shift += 7) {
      byte = module.readUInt8(at++);
      value += (byte & 0x7f) * 2 ** shift;
    }
    return value;
  };
  const endOfSized = () => number() + at;
  while (module.readUInt8(at++) !== CODE_SECTION) at = endOfSized();
  const [start, end] = [at - 1, endOfSized()];
  const bodies = Array.from({ length: number() }, () => {
    const [end, start] = [endOfSized(), at];
    // Each group of locals is a count and a type.
    for (let fields = 2 * number(); fields > 0; fields--) number();
    const code = at;
    at = end;
    return { start, code, end };
  });
  return { start, end, bodies };
}

/** A number that is not negative, in the five bytes that signed and unsigned LEB128 both allow. */
const padded = (value: number) =>
  Buffer.from([0, 1, 2, 3, 4].map((group) => ((value >>> (7 * group)) & 0x7f) | (group < 4 ? 0x80 : 0)));

/** Each function first sets the byte whose address is its index. Those lie at the far end of the stack. */
function withMarks(module: Buffer, { start, end, bodies }: CodeSection): Buffer {
  const sized = (parts: Buffer[]) => [padded(parts.reduce((sum, part) => sum + part.length, 0)), ...parts];
  const marked = bodies.flatMap((body, index) => {
    const mark = Buffer.from([I32_CONST, ...padded(index), I32_CONST, 1, I32_STORE8, 0, 0]);
    return sized([module.subarray(body.start, body.code), mark, module.subarray(body.code, body.end)]);
  });
  const section = sized([padded(bodies.length), ...marked]);
  return Buffer.concat([module.subarray(0, start + 1), ...section, module.subarray(end)]);
}

/** By function: whether it runs when the page opens one of the first examples, under the default allocator. */
async function calledByExamples(generated: string, marked: Buffer): Promise<Uint8Array> {
  const glue: typeof Glue = await import(`${pathToFileURL(join(generated, "regatta.js"))}?marked`);
  const { memory } = glue.initSync({ module: marked as BufferSource });
  for (const { path, options } of readExamples().filter(({ name }) => FIRST_EXAMPLES.includes(name))) {
    const source = readFileSync(path, "utf8");
    glue.Library.of(source)?.free();
    const session = new glue.Session();
    show(session, source, { ...readOptions({ ...options, allocator: undefined }), trace: "step" });
    session.free();
  }
  return new Uint8Array(memory.buffer);
}

/** Asks what the panes that are in front at first do. */
function show(session: Glue.Session, source: string, options: Glue.Options): void {
  const { report } = session.update(source, options);
  session.tour();
  const { total } = session.assemblyRows(0, 100);
  for (const [index, { line, assemblyLine }] of report?.functions.entries() ?? []) {
    const filter = { function: index, file: "vgprs", around: undefined, scope: "auto", isFolded: false } as const;
    session.traceRows({ function: index, level: "step", pass: undefined, search: "", folded: [] }, 0, 1000);
    for (const step of [1, 3, 9]) {
      session.select({ kind: "source", line: line + step });
      session.select({ kind: "assembly", line: Math.min(assemblyLine + step, total) });
    }
    const view = { viewport: VIEWPORT, filter, lit: [], event: undefined };
    session.excerpt(filter);
    session.steps(filter);
    session.renamed(index);
    session.drawGraph(BLIND_CANVAS, view);
    session.pickNode(view, 0, 0);
  }
}
