/** Other people's tools, run side by side. */
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fail, say, temporaryFolder } from "../lib/shell.ts";

export class ToolError extends Error {}

interface Options {
  input?: string | Buffer;
  cwd?: string;
  /** In milliseconds. */
  timeout?: number;
}

export function tool(program: string, args: string[], { input, ...options }: Options = {}) {
  return new Promise<{ stdout: string; stderr: string }>((resolve, reject) => {
    const child = execFile(program, args, { ...options, maxBuffer: 2 ** 30 }, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") fail(`${program} is not installed; docs/performance.md lists what the suites need`);
      if (error) reject(new ToolError(`${program} ${args.join(" ")}\n${stderr}`));
      else resolve({ stdout, stderr });
    });
    // A tool that fails before it has read its input is reported above.
    child.stdin?.on("error", () => {}).end(input);
  });
}

/** Works through the items, as many at once as there are processors. */
export async function inParallel<Item>(items: Item[], work: (item: Item) => Promise<void>): Promise<void> {
  const waiting = items.values();
  const worker = async () => {
    for (const item of waiting) await work(item);
  };
  await Promise.all(Array.from({ length: availableParallelism() }, worker));
}

/** Downloads Python packages, given as `name==version`, for their files. Nothing in them is installed. */
export async function unpackWheels(wheels: string[], into: string): Promise<void> {
  say(`downloading ${wheels.join(", ")}`);
  // The system's Python may have no pip, but a new environment has.
  const [environment, downloads] = [temporaryFolder(), temporaryFolder()];
  await tool("python3", ["-m", "venv", environment]);
  await tool(join(environment, "bin/pip"), [
    "download",
    "--no-deps",
    "--only-binary",
    ":all:",
    "-d",
    downloads,
    ...wheels,
  ]);
  for (const wheel of readdirSync(downloads))
    await tool("python3", ["-m", "zipfile", "-e", join(downloads, wheel), into]);
}
