import { buildSite } from "./lib/site.ts";

await buildSite();
