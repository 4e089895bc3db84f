import { buildManual } from "./lib/site.ts";

await buildManual();
