/**
 * Sends damaged share links and examples through the wasm build, in Node. For a long run, set `FUZZ_CASES=0..100000`.
 * Each find is saved as a document among the test's results.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { ALLOCATORS } from "../../api/options.ts";
import { readExamples } from "../../build/examples.ts";
import { type PlaygroundDocument, readOptions } from "../../src/model/document.ts";
import { decodeLink } from "../../src/model/link.ts";
import { exercise } from "./exercise.ts";
import { mutateJson, mutateText, Random } from "./mutate.ts";

const [FIRST = 0, END = 0] = (process.env.FUZZ_CASES ?? "0..200").split("..").map(Number);

const examples = readExamples().map(({ path, launchPath, options }) => ({
  source: readFileSync(path, "utf8"),
  launch: launchPath && readFileSync(launchPath, "utf8"),
  options,
}));

/** `make` gives nothing for an input that was rightly refused. */
async function fuzz(make: (random: Random) => Promise<PlaygroundDocument | undefined>): Promise<void> {
  if (process.env.FUZZ_CASES) test.setTimeout(0);
  const finds: string[] = [];
  let [opened, compiled] = [0, 0];
  for (let seed = FIRST; seed < END; seed++) {
    const random = new Random(seed);
    const document = await make(random);
    if (!document) continue;
    opened++;
    try {
      compiled += Number(exercise(document, random));
    } catch (error) {
      writeFileSync(test.info().outputPath(`${seed}.json`), JSON.stringify(document));
      finds.push(`${seed}: ${error}`);
    }
  }
  if (process.env.FUZZ_CASES) console.log(`${END - FIRST} cases, ${opened} opened, ${compiled} compiled`);
  expect(finds).toEqual([]);
  expect(compiled).toBeGreaterThan((END - FIRST) / 10);
}

function someDocument(random: Random): PlaygroundDocument {
  const example = random.pick(examples);
  const maxVgprs = random.pick([example.options.maxVgprs, 4 + random.below(28)]);
  return { ...example, options: readOptions({ ...example.options, allocator: random.pick(ALLOCATORS), maxVgprs }) };
}

test("a damaged link is refused in plain words, or opens and goes through the compiler", () =>
  fuzz(async (random) => {
    let stored: unknown = {
      ...someDocument(random),
      kernel: "k",
      rival: { maxSgprs: 20, wavesPerSimd: 4, workgroupSize: 64, antiDep: false },
      panes: ["run"],
      view: { pass: 5, traceLevel: "summary", tracePass: "ssa", traceSearch: "v1" },
      selected: {
        kind: random.pick(["source", "assembly", "event", "value", "block"]),
        line: 12,
        index: 3,
        function: 0,
        id: 2,
      },
    };
    const { options, rival } = stored as PlaygroundDocument;
    if (random.below(2)) Object.assign(options, rival);
    for (let left = 1 + random.below(4); left > 0; left--) stored = mutateJson(stored, random);
    const sometimesMutate = (text: string) => (random.below(5) ? text : mutateText(text, random));
    const link = `#v1.${deflateSync(sometimesMutate(JSON.stringify(stored))).toString("base64url")}`;
    return decodeLink(sometimesMutate(link)).catch((error: Error) => {
      expect(error.message).toMatch(/^This link /);
      return undefined;
    });
  }));

test("a mutated example gives a result or a diagnostic", () =>
  fuzz(async (random) => {
    const document = someDocument(random);
    for (let left = 1 + random.below(2); left > 0; left--) document.source = mutateText(document.source, random);
    if (document.launch && !random.below(4)) document.launch = mutateText(document.launch, random);
    return { ...document, view: { pass: random.below(9) } };
  }));
