import { defineConfig } from "@playwright/test";
import { firefox, launchOptions } from "../scripts/lib/browsers.ts";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/test-results",
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  // A test that passes only on its second try is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  forbidOnly: Boolean(process.env.CI),
  use: { viewport: { width: 1440, height: 900 }, serviceWorkers: "block" },
  projects: [
    { name: "chromium", use: { launchOptions } },
    // This channel drives an ordinary Firefox, through WebDriver BiDi. Playwright is held at 1.64, since later
    // versions need the command `emulation.setMediaFeaturesOverride`, which Firefox ESR 153 lacks.
    {
      name: "firefox",
      grep: /@main/,
      use: { browserName: "firefox", channel: "moz-firefox", launchOptions: { executablePath: firefox } },
    },
  ],
});
