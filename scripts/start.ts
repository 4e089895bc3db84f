import { fork } from "node:child_process";
import { serve } from "./lib/server.ts";
import { fail } from "./lib/shell.ts";
import { buildApps, dist } from "./lib/site.ts";

const port = Number(process.env.PORT ?? 8080);
if (!Number.isInteger(port) || port < 0 || port > 65535) fail("PORT must be a number from 0 to 65535");

await buildApps(dist);
const { url } = await serve(dist, port).catch((error: Error) =>
  fail(`cannot serve on port ${port} (${error.message}); set PORT to another`),
);
console.log(`Regatta's playground is at ${url}`);

// On a first run mdBook may have to be built, which the playground need not wait for.
fork(new URL("./manual.ts", import.meta.url)).on("exit", (status) => {
  if (status === 0) console.log(`The manual is at ${url}manual/`);
});
