import { chromium, firefox } from "./lib/browsers.ts";
import { setUpPythonTools, setUpRust, setUpTool } from "./lib/setup.ts";
import { fail, output, run, say, which } from "./lib/shell.ts";
import { buildSite } from "./lib/site.ts";

/** CI must test in both browsers; elsewhere, those that are installed will do. */
function skip(what: string): void {
  if (process.env.CI) fail(`cannot run ${what}`);
  say(`skipping ${what}`);
}

async function testWasm(...browser: string[]): Promise<void> {
  await setUpTool("wasm-pack");
  run("wasm-pack", ["test", "--headless", ...browser, "crate", "--test", "web"], { WASM_BINDGEN_TEST_TIMEOUT: "120" });
}

if (!chromium && !firefox) fail("the tests need Chromium, Chrome or Firefox; install one, or set CHROMIUM to its path");

setUpRust();
say("running the Rust tests");
run("cargo", ["test", "--locked", "--no-fail-fast"]);

await buildSite();

if (chromium) {
  // Without a driver on the path, wasm-pack downloads one.
  const driver = which("chromedriver");
  await testWasm("--chrome", ...(driver ? ["--chromedriver", driver] : []));
} else skip("the wasm tests in Chromium, which is not installed");

if (firefox) {
  await setUpTool("geckodriver");
  await testWasm("--firefox");
} else skip("the wasm tests in Firefox, which is not installed");

if (chromium) {
  if (output("python3", ["-c", "import ensurepip, sys; assert sys.version_info >= (3, 11)"]) !== undefined)
    setUpPythonTools();
  else skip("the Sphinx and MkDocs hosts, which need Python 3.11 or later with venv");
  run("tsx", ["scripts/package.ts"]);
  run("playwright", ["test", "--config", "www/playwright.config.ts"]);
} else skip("the page's tests, which need Chromium or Chrome");
