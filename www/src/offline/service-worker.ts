/**
 * Keeps the playground and the manual for use offline. Hashed assets never change, so they come from the cache. Pages
 * come from the network whenever it answers soon and well, which is how a new deploy is picked up.
 */

/** Put in front of this script by the build. */
declare const FILES: string[];
/** These are kept only once they have been asked for. */
declare const ON_DEMAND: string[];

const worker = self as unknown as ServiceWorkerGlobalScope;
const { scope } = worker.registration;
const urls = FILES.map((file) => new URL(file, scope).href);
const onDemand = ON_DEMAND.map((file) => new URL(file, scope).href);
const openCache = () => caches.open(`regatta ${scope}`);
const openManual = () => caches.open(`regatta manual ${scope}`);
const clang = `${scope}widget/v1/clang/`;
const manual = `${scope}manual/`;
/** After this, a host that has not answered counts as out of reach. */
const PATIENCE_MS = 3000;
const addressOf = (url: string) => url.replace(/(\/)index\.html(?=[?#]|$)/, "$1").replace(/[?#].*/, "");
const isHashed = (url: string) => url.startsWith(`${scope}assets/`);

async function install(): Promise<void> {
  const cache = await openCache();
  const kept = new Set((await cache.keys()).map((request) => request.url));
  await cache.addAll(urls.filter((url) => !isHashed(url) || !kept.has(url)));
  // The copy in the npm package has no manual.
  await keepManual().catch(() => {});
}

async function keepManual(): Promise<void> {
  const names: string[] = await (await fetch(`${manual}files.json`)).json();
  const files = names.map((name) => addressOf(new URL(name, manual).href));
  const cache = await openManual();
  await cache.addAll(files);
  await dropOthers(cache, files);
}

async function dropOthers(cache: Cache, wanted: string[]): Promise<void> {
  const outdated = (await cache.keys()).filter((request) => !wanted.includes(request.url));
  await Promise.all(outdated.map((request) => cache.delete(request)));
}

/** Runs once no tab of the previous deploy is open, so none loses a file it may yet load. */
async function activate(): Promise<void> {
  await dropOthers(await openCache(), [...urls, ...onDemand]);
  await worker.clients.claim();
}

/** Once the host has let a request down, the files of the same page do not each wait for it in turn. */
let downUntil = 0;

async function fetchAndKeep(request: Request): Promise<Response> {
  const response = await fetch(request);
  if (response.ok && request.method === "GET") (await openCache()).put(request.url, response.clone()).catch(() => {});
  return response;
}

async function respond(request: Request, url: string): Promise<Response> {
  const kept = await (await (url.startsWith(manual) ? openManual() : openCache())).match(url, { ignoreVary: true });
  if (!kept) return onDemand.includes(url) ? fetchAndKeep(request) : fetch(request);
  if (isHashed(url) || (request.mode !== "navigate" && Date.now() < downUntil)) return kept;
  const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
  const fresh = await Promise.race([fetch(request).catch(() => undefined), late]);
  const isDown = !fresh || fresh.status >= 500;
  downUntil = isDown ? Date.now() + 5 * PATIENCE_MS : 0;
  // A response that came by a redirect is refused as the answer to a navigation.
  return isDown ? new Response(kept.body, kept) : fresh;
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const url = addressOf(event.request.url);
  // Clang's worker stores its own files, once the user has asked for them.
  if (url.startsWith(clang))
    event.respondWith(caches.match(url, { ignoreVary: true }).then((kept) => kept ?? fetch(event.request)));
  else if (isHashed(url) || urls.includes(url) || url.startsWith(manual))
    event.respondWith(respond(event.request, url));
});
