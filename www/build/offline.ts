/** Writes the service worker, with the list of this build's files in it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Plugin, transformWithOxc } from "vite";

const source = join(import.meta.dirname, "../src/offline/service-worker.ts");

/** Files that most visitors never need. They are kept once they have been used. */
const ON_DEMAND = /^assets\/(regatta_objects|binaries)/;

export function offline(): Plugin {
  return {
    name: "regatta-offline",
    enforce: "post",
    async generateBundle(_, bundle) {
      const assets = Object.keys(bundle).filter((name) => name.startsWith("assets/"));
      const { code } = await transformWithOxc(readFileSync(source, "utf8"), source);
      const files = JSON.stringify(["./", "icon.svg", ...assets.filter((name) => !ON_DEMAND.test(name)).sort()]);
      const onDemand = JSON.stringify(assets.filter((name) => ON_DEMAND.test(name)).sort());
      this.emitFile({
        type: "asset",
        fileName: "service-worker.js",
        source: `const FILES = ${files};\nconst ON_DEMAND = ${onDemand};\n${code}`,
      });
    },
  };
}
