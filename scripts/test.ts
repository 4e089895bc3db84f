import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium, firefox } from "./lib/browsers.ts";
import { setUpChromedriver } from "./lib/chromedriver.ts";
import { setUpPythonTools, setUpRust, setUpTool } from "./lib/setup.ts";
import { fail, output, run, say, temporaryFolder, which } from "./lib/shell.ts";
import { buildSite } from "./lib/site.ts";

/** CI must test in both browsers; elsewhere, those that are installed will do. */
function skip(what: string): void {
  if (process.env.CI) fail(`cannot run ${what}`);
  say(`skipping ${what}`);
}

/** The driver is always named, since wasm-pack would otherwise download one for whatever browser is the newest. */
async function testWasm(driver: string[], capabilities: object): Promise<void> {
  await setUpTool("wasm-pack");
  const settings = join(temporaryFolder(), "webdriver.json");
  writeFileSync(settings, JSON.stringify(capabilities));
  run("wasm-pack", ["test", "--headless", ...driver, "crate", "--test", "web"], {
    WASM_BINDGEN_TEST_TIMEOUT: "120",
    WASM_BINDGEN_TEST_WEBDRIVER_JSON: settings,
  });
}

function testPage(browser: string): void {
  run("playwright", ["test", "--config", "www/playwright.config.ts", "--project", browser]);
}

if (!chromium && !firefox) fail("the tests need Chromium, Chrome or Firefox; install one, or set CHROMIUM to its path");

setUpRust();
say("running the Rust tests");
run("cargo", ["test", "--locked", "--no-fail-fast"]);

await buildSite();

if (chromium) {
  const driver = await setUpChromedriver(chromium);
  if (driver) await testWasm(["--chrome", "--chromedriver", driver], { "goog:chromeOptions": { binary: chromium } });
  else
    skip(`the wasm tests in Chromium: no chromedriver matches ${chromium}; update it, or put its driver on the path`);
} else skip("the wasm tests in Chromium, which is not installed");

if (firefox) {
  await setUpTool("geckodriver");
  await testWasm(["--firefox", "--geckodriver", which("geckodriver") ?? "geckodriver"], {});
} else skip("the wasm tests in Firefox, which is not installed");

if (chromium) {
  if (output("python3", ["-c", "import ensurepip, sys; assert sys.version_info >= (3, 11)"]) !== undefined)
    setUpPythonTools();
  else skip("the Sphinx and MkDocs hosts, which need Python 3.11 or later with venv");
  run("tsx", ["scripts/package.ts"]);
  testPage("chromium");
} else skip("the page's tests in Chromium, which is not installed");

if (firefox) testPage("firefox");
else skip("the page's main tests in Firefox, which is not installed");
