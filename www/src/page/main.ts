import "./app.ts";
import { client } from "./client.ts";

client.warmUp();

// The first result comes first; storing the rest for use offline can wait.
addEventListener("load", () =>
  setTimeout(() => navigator.serviceWorker?.register("./service-worker.js").catch(() => {}), 1000),
);
