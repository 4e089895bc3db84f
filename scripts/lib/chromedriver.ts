/** Finds or fetches a chromedriver for the installed browser. It drives only browsers of its own major version. */
import { copyFileSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { download, output, say, temporaryFolder, toolCache, which } from "./shell.ts";

const DEBIAN_PACKAGE = "chromium-driver";
const GOOGLE_ARCHIVES = "https://storage.googleapis.com/chrome-for-testing-public";
const GOOGLE_PLATFORMS: Record<string, string> = {
  "linux x64": "linux64",
  "darwin x64": "mac-x64",
  "darwin arm64": "mac-arm64",
};

const VERSION = /\d+(\.\d+){3}/;
const versionOf = (program: string) => VERSION.exec(output(program, ["--version"]) ?? "")?.[0];
const major = (version?: string) => version?.split(".")[0];

/** The driver's path, or nothing if no source has one that matches. Nothing is installed outside the tool cache. */
export async function setUpChromedriver(browser: string): Promise<string | undefined> {
  const version = versionOf(browser);
  if (!version) return undefined;
  const matches = (driver?: string) => !!driver && major(versionOf(driver)) === major(version);
  const cached = join(toolCache, `chromedriver-${major(version)}`);
  const present = [which("chromedriver"), cached].find(matches);
  if (present) return present;

  say(`fetching a chromedriver for version ${version} into ${toolCache}`);
  for (const source of [fromDebian, fromGoogle]) {
    const driver = await source(version, temporaryFolder()).catch((error: Error) => say(error.message));
    if (!driver || !matches(driver)) continue;
    mkdirSync(toolCache, { recursive: true });
    copyFileSync(driver, `${cached}.part`);
    renameSync(`${cached}.part`, cached);
    return cached;
  }
  return undefined;
}

/** Debian's package, unpacked and not installed. It needs no library that Debian's Chromium does not. */
async function fromDebian(version: string, folder: string): Promise<string | undefined> {
  if (!which("apt-get")) return undefined;
  const fetchWith = (options: string[]) => {
    const rows = output("apt-cache", [...options, "madison", DEBIAN_PACKAGE])?.split("\n") ?? [];
    const offered = rows.flatMap((row) => row.split("|")[1]?.trim() ?? []);
    const chosen =
      offered.find((each) => VERSION.exec(each)?.[0] === version) ??
      offered.find((each) => major(each) === major(version));
    return chosen && output("apt-get", [...options, "download", `${DEBIAN_PACKAGE}=${chosen}`], folder) !== undefined;
  };
  if (!fetchWith([])) {
    // The system's lists may be old or absent, and only root can renew them. These are ours.
    const lists = join(folder, "lists");
    mkdirSync(join(lists, "partial"), { recursive: true });
    const options = ["-o", `Dir::State::Lists=${lists}`, "-o", `Dir::Cache=${folder}`];
    output("apt-get", [...options, "update"]);
    if (!fetchWith(options)) throw new Error(`apt has no ${DEBIAN_PACKAGE} of version ${major(version)}`);
  }
  const [archive = ""] = readdirSync(folder).filter((name) => name.endsWith(".deb"));
  output("dpkg-deb", ["--extract", archive, "files"], folder);
  return which(join(folder, "files/usr/lib/chromium/chromedriver"), join(folder, "files/usr/bin/chromedriver"));
}

/** Chrome for Testing has a driver for each release of the browser. */
async function fromGoogle(version: string, folder: string): Promise<string | undefined> {
  const platform = GOOGLE_PLATFORMS[`${process.platform} ${process.arch}`];
  if (!platform) return undefined;
  const name = `chromedriver-${platform}`;
  writeFileSync(join(folder, "driver.zip"), await download(`${GOOGLE_ARCHIVES}/${version}/${platform}/${name}.zip`));
  if (output("unzip", ["-q", "driver.zip"], folder) === undefined) throw new Error("Google's chromedriver needs unzip");
  return join(folder, name, "chromedriver");
}
