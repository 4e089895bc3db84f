import { defineConfig } from "@playwright/test";
import { launchOptions } from "../scripts/lib/browsers.ts";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/test-results",
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  // A test that passes only on its second try is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  forbidOnly: Boolean(process.env.CI),
  use: { launchOptions, viewport: { width: 1440, height: 900 }, serviceWorkers: "block" },
});
