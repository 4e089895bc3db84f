import { defineConfig } from "@playwright/test";
import { launchOptions } from "../scripts/lib/browsers.ts";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/test-results",
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  use: { launchOptions, viewport: { width: 1440, height: 900 }, serviceWorkers: "block" },
});
