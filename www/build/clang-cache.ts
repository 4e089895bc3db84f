/** What the build makes with clang or of it is slow to make, and is kept beside the tools. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, toolCache } from "../../scripts/lib/shell.ts";

export const clangFolder = join(root, "node_modules/@yowasp/clang");

export const digest = (content: string | Uint8Array): string =>
  createHash("sha256").update(content).digest("hex").slice(0, 16);

/** The folder that `fill` makes, for these inputs and this version of clang. It appears whole or not at all. */
export async function cached(
  kind: string,
  inputs: unknown,
  fill: (folder: string) => void | Promise<void>,
): Promise<string> {
  const { version } = JSON.parse(readFileSync(join(clangFolder, "package.json"), "utf8"));
  const folder = join(toolCache, "clang", `${kind}-${digest(JSON.stringify([version, inputs]))}`);
  if (existsSync(folder)) return folder;
  mkdirSync(join(toolCache, "clang"), { recursive: true });
  const unfinished = mkdtempSync(`${folder}-`);
  try {
    await fill(unfinished);
    // Another build may have been quicker.
    if (!existsSync(folder)) renameSync(unfinished, folder);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return folder;
}
