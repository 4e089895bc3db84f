import { which } from "./shell.ts";

/** `CHROMIUM` and `FIREFOX` name a browser that is installed somewhere unusual. */
export const chromium =
  process.env.CHROMIUM ??
  which(
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
  );

export const firefox =
  process.env.FIREFOX ?? which("firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox");

/** For Playwright, which is given the installed browser and downloads none. */
export const launchOptions = { executablePath: chromium, args: ["--disable-quic", "--disable-gpu"] };
