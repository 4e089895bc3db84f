/** For the npm package: clang from the optional dependency, if the user has installed it. */
import { type Problem, placesInSource } from "../../generated/regatta.js";
import type { InputError } from "../index.ts";
import { Clang, type Job, type RunLlvm } from "./driver.ts";
import { placeInSource } from "./messages.ts";

/** In variables, so that a bundler neither follows them nor misses them. */
const HEADERS = "../../headers.json";
const PACKAGE = "@yowasp/clang";

let clang: Promise<Clang> | undefined;

async function load(): Promise<Clang> {
  const { runLLVM }: { runLLVM: RunLlvm } = await import(/* @vite-ignore */ /* webpackIgnore: true */ PACKAGE).catch(
    (cause) => {
      clang = undefined;
      throw new Error(
        `compiling source needs clang: run \`npm install ${PACKAGE}@22.0.0-git20695-13\`, or give LLVM IR`,
        { cause },
      );
    },
  );
  const headers = await process
    .getBuiltinModule("node:fs/promises")
    .readFile(new URL(HEADERS, import.meta.url), "utf8");
  return new Clang(runLLVM, JSON.parse(headers));
}

export interface FromSource {
  ir: string;
  /** Runs a compile of the IR, and moves its errors and notices to the source. Clang's warnings join them. */
  placing<T extends { notices: Problem[] }>(compile: () => T): T;
}

/** Rejects with clang's errors. */
export async function lower(job: Job): Promise<FromSource> {
  clang ??= load();
  const { ir, problems } = await (await clang).lower(job);
  if (ir === undefined) throw inputError(problems);
  const placed = (found: Problem[]) => [...placeInSource(placesInSource, ir, job.source, found), ...problems];
  return {
    ir,
    placing(compile) {
      try {
        const result = compile();
        return { ...result, notices: placed(result.notices) };
      } catch (error) {
        const { diagnostics } = error as Partial<InputError>;
        throw diagnostics ? inputError(placed(diagnostics)) : error;
      }
    },
  };
}

function inputError(diagnostics: Problem[]): InputError {
  const lines = diagnostics.map(
    ({ line, column, message, remedy }) => `${line}:${column}: ${message}${remedy && `; ${remedy}`}`,
  );
  return Object.assign(new Error(lines.join("\n")), { diagnostics });
}
