import { defineConfig } from "vite";
import { examples } from "./build/examples.ts";
import { offline } from "./build/offline.ts";

export default defineConfig({
  root: import.meta.dirname,
  base: "./",
  plugins: [examples(), offline()],
  worker: { format: "es" },
  // Inlined assets would be data: URLs, which the content security policy forbids for all but images.
  build: { target: "es2022", assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});
