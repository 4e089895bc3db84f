import { spawnSync } from "node:child_process";
import { accessSync, constants, mkdtempSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../..");

/** Pinned tools live outside `target/`, so that `cargo clean` and fresh clones keep them. */
export const toolCache =
  process.env.REGATTA_TOOLS ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "regatta-tools");

const searchPath = [join(toolCache, "bin"), join(root, "node_modules/.bin"), process.env.PATH ?? ""].join(delimiter);

/** npm runs scripts at the root, and says where it was started. */
export const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

/** A folder that is removed when the script ends. */
export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "regatta-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

export function say(message: string): void {
  console.error(`regatta: ${message}`);
}

export function fail(message: string): never {
  say(message);
  process.exit(1);
}

/** Runs a command at the repository root, and ends the script if it fails. */
export function run(command: string, args: string[], env: Record<string, string> = {}): void {
  const { status, error } = spawnSync(command, args, {
    cwd: root,
    stdio: "inherit",
    env: { ...process.env, PATH: searchPath, ...env },
  });
  if (error) fail(`cannot run ${command}: ${error.message}`);
  if (status !== 0) fail(`failed: ${command} ${args.join(" ")}`);
}

/** What a command prints, or nothing if it is missing or fails. */
export function output(command: string, args: string[], cwd = root): string | undefined {
  const { status, stdout } = spawnSync(command, args, {
    cwd,
    encoding: "utf8",
    env: { ...process.env, PATH: searchPath },
  });
  return status === 0 ? stdout : undefined;
}

export async function download(url: string): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(60_000) }).catch((error: Error) => {
    throw new Error(`${url} is out of reach (${error.message})`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

/** The full path of the first of these programs that is installed. */
export function which(...names: string[]): string | undefined {
  const folders = searchPath.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
