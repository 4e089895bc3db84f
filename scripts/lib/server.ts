/** A static server that sends the headers of netlify.toml, so that local runs meet the deployed policy. */
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import sirv from "sirv";
import { parse } from "smol-toml";
import { root } from "./shell.ts";

interface HeaderRule {
  for: string;
  values: Record<string, string>;
}

/** Netlify's path patterns: a star stands for any text. */
function matches(pattern: string, path: string): boolean {
  const literals = pattern.split("*").map((text) => text.replace(/[^\w/]/g, "\\$&"));
  return new RegExp(`^${literals.join(".*")}$`).test(path);
}

export interface Site {
  url: string;
  server: Server;
}

/** Serves a folder on the loopback interface, under a prefix that starts and ends with a slash. Port 0 is any free one. */
export async function serve(folder: string, port: number, prefix = "/"): Promise<Site> {
  const rules = parse(readFileSync(join(root, "netlify.toml"), "utf8")).headers as unknown as HeaderRule[];
  const files = sirv(folder, { dev: true, etag: true });
  const server = createServer((request, response) => {
    if (!request.url?.startsWith(prefix)) return void response.writeHead(404).end();
    request.url = request.url.slice(prefix.length - 1);
    const [path = "/"] = request.url.split("?");
    // As static hosts do, since the links in a folder's page are relative to the folder.
    if (/^(\/\w+)+$/.test(path) && existsSync(join(folder, path, "index.html"))) {
      return void response.writeHead(301, { Location: `${prefix}${path.slice(1)}/` }).end();
    }
    for (const rule of rules.filter((rule) => matches(rule.for, path))) {
      for (const [name, value] of Object.entries(rule.values)) response.setHeader(name, value);
    }
    files(request, response);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { url: `http://localhost:${(server.address() as AddressInfo).port}${prefix}`, server };
}
