import { serve } from "./lib/server.ts";
import { fail } from "./lib/shell.ts";
import { buildSite, dist } from "./lib/site.ts";

const port = Number(process.env.PORT ?? 8080);
if (!Number.isInteger(port) || port < 0 || port > 65535) fail("PORT must be a number from 0 to 65535");

await buildSite();
const { url } = await serve(dist, port).catch((error: Error) =>
  fail(`cannot serve on port ${port} (${error.message}); set PORT to another`),
);
console.log(`Regatta's playground is at ${url}`);
