/**
 * Keeps the playground for use offline. Hashed assets never change, so they come from the cache; the page itself
 * comes from the network whenever there is one, which is how a new deploy is picked up.
 */

/** Put in front of this script by the build. */
declare const FILES: string[];

const worker = self as unknown as ServiceWorkerGlobalScope;
const { scope } = worker.registration;
const urls = FILES.map((file) => new URL(file, scope).href);
const openCache = () => caches.open(`regatta ${scope}`);
const isHashed = (url: string) => url.startsWith(`${scope}assets/`);

async function install(): Promise<void> {
  const cache = await openCache();
  const kept = new Set((await cache.keys()).map((request) => request.url));
  await cache.addAll(urls.filter((url) => !isHashed(url) || !kept.has(url)));
}

/** Runs once no tab of the previous deploy is open, so none loses a file it may yet load. */
async function activate(): Promise<void> {
  const cache = await openCache();
  const outdated = (await cache.keys()).filter((request) => !urls.includes(request.url));
  await Promise.all(outdated.map((request) => cache.delete(request)));
  await worker.clients.claim();
}

async function respond(request: Request, url: string): Promise<Response> {
  const kept = await (await openCache()).match(url, { ignoreVary: true });
  if (!kept) return fetch(request);
  return isHashed(url) ? kept : fetch(request).catch(() => kept);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/(index\.html)?([?#].*)?$/, "");
  if (isHashed(url) || urls.includes(url)) event.respondWith(respond(event.request, url));
});
