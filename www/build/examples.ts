/** Turns the `examples/` folder into the gallery's module, `virtual:examples`. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Plugin } from "vite";
import type { Options } from "../src/compiler/types.ts";
import { prebuild } from "./prebuilt.ts";

const folder = join(import.meta.dirname, "../../examples");
const SOURCE = /\.(hip|cl)$/;
const MODULE = "virtual:examples";

export interface ExampleFile {
  name: string;
  title: string;
  sentence: string;
  options: Options;
  hasSource: boolean;
  path: string;
  launchPath?: string;
}

/** An example starts with `; Title: sentence`, and may go on with `; Options:` and flags of the command line. Source has `//` for `;`. */
export function readExamples(): ExampleFile[] {
  const names = readdirSync(folder).filter((name) => /\.(ll|rir|s|hip|cl)$/.test(name));
  return names.sort().map((name) => {
    const path = join(folder, name);
    const [first = "", second = ""] = readFileSync(path, "utf8").split(/\r?\n/, 2);
    const [, title, sentence] = /^(?:;|\/\/) (.+?): (.+)$/.exec(first) ?? [];
    if (!title || !sentence) throw new Error(`${path} must start with "; Title: one sentence"`);
    const launchPath = path.replace(/\.\w+$/, ".launch.json");
    const options = parseFlags(/^(?:;|\/\/) Options:(.*)$/.exec(second)?.[1]?.match(/\S+/g) ?? []);
    const hasSource =
      name.endsWith(".ll") && names.some((other) => other.replace(SOURCE, ".ll") === name && other !== name);
    return {
      name,
      title,
      sentence,
      options,
      hasSource,
      path,
      launchPath: existsSync(launchPath) ? launchPath : undefined,
    };
  });
}

function parseFlags(args: string[]): Options {
  const text = { type: "string" } as const;
  const flag = { type: "boolean" } as const;
  const { values } = parseArgs({
    args,
    options: {
      target: text,
      allocator: text,
      "max-vgprs": text,
      "max-sgprs": text,
      "no-dpp-combine": flag,
      "no-anti-dep": flag,
    },
  });
  return {
    target: values.target,
    allocator: values.allocator as Options["allocator"],
    maxVgprs: Number(values["max-vgprs"]) || undefined,
    maxSgprs: Number(values["max-sgprs"]) || undefined,
    dppCombine: values["no-dpp-combine"] ? false : undefined,
    antiDep: values["no-anti-dep"] ? false : undefined,
  };
}

export function examples(): Plugin {
  const loader = (path?: string) =>
    path ? `async () => (await import(${JSON.stringify(`${path}?raw`)})).default` : "undefined";
  return {
    name: "regatta-examples",
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : undefined),
    async load(id) {
      if (id !== `\0${MODULE}`) return;
      const entries = [];
      for (const { path, launchPath, ...example } of readExamples()) {
        const irPath = SOURCE.test(path) ? await prebuild(path, example.options.target) : undefined;
        const texts = `source: ${loader(path)}, launch: ${loader(launchPath)}, ir: ${loader(irPath)}`;
        entries.push(`{ ...${JSON.stringify(example)}, ${texts} }`);
      }
      return `export default [${entries.join(",\n")}];`;
    },
  };
}
