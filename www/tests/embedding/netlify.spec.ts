import { readdirSync } from "node:fs";
import { join } from "node:path";
import { resolveConfig } from "@netlify/config";
import { root } from "../../../scripts/lib/shell.ts";
import { dist } from "../fixtures.ts";
import { expect, test } from "./fixtures.ts";

test("Netlify reads its file without a warning", async () => {
  const { config, logs } = await resolveConfig({ cwd: root, repositoryRoot: root, offline: true, buffer: true });
  expect(logs).toMatchObject({ stderr: [] });
  // A misspelt key is no error to Netlify, so the values are checked too.
  expect(config.build).toMatchObject({ command: "npm run build", publish: dist, environment: { NODE_VERSION: "22" } });
  expect(config.headers).toContainEqual({
    for: "/widget/*",
    values: expect.objectContaining({ "Access-Control-Allow-Origin": "*" }),
  });
  expect(config.redirects).toEqual([]);
});

test("only files with a hash in their name are cached for good", async ({ request }) => {
  const headers = async (path: string) => (await request.head(path)).headers();
  const wasm = readdirSync(join(dist, "widget/v1/assets")).find((name) => name.endsWith(".wasm"));
  expect(await headers(`widget/v1/assets/${wasm}`)).toMatchObject({
    "cache-control": expect.stringContaining("immutable"),
    "content-type": "application/wasm",
  });
  for (const path of ["./", "manual/", "widget/v1/regatta.js", "widget/v1/embed.html"]) {
    const { "cache-control": caching, "content-security-policy": policy } = await headers(path);
    expect(caching, path).not.toContain("immutable");
    expect(policy, path).toContain("'wasm-unsafe-eval'");
  }
});
