/** The IR of the gallery's sources, from the same clang and the same headers as an edit of them gets. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Clang } from "../api/clang/driver.ts";
import { languageOf } from "../api/clang/language.ts";
import { DEFAULT_GPU } from "../api/options.ts";
import { cached } from "./clang-cache.ts";
import { readHeaders } from "./headers.ts";

const driverFolder = join(import.meta.dirname, "../api/clang");

let clang: Clang | undefined;

/** Resolves to the path of the IR. */
export async function prebuild(path: string, gpu = DEFAULT_GPU): Promise<string> {
  const [source, headers, name] = [readFileSync(path, "utf8"), readHeaders(), `${basename(path)}.ll`];
  const driver = readdirSync(driverFolder).map((file) => readFileSync(join(driverFolder, file), "utf8"));
  const folder = await cached("example", [name, source, headers, driver, gpu], async (folder) => {
    const language = languageOf(source);
    if (!language) throw new Error(`the editor would not take ${path} for source`);
    clang ??= new Clang((await import("@yowasp/clang")).runLLVM, headers);
    const { ir, problems } = await clang.lower({ source, language, options: [], gpu });
    if (!ir || problems.length > 0) throw new Error(`${path}:${problems[0]?.line}: ${problems[0]?.message}`);
    writeFileSync(join(folder, name), ir);
  });
  return join(folder, name);
}
