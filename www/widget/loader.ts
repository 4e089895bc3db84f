/** `widget/v1/regatta.js`: all that a host downloads until a widget nears the viewport. At most 5 kB gzipped. */
import { orElse } from "../src/model/storage.ts";
import { TAG } from "./attributes.ts";
import { adoptBlocks } from "./blocks.ts";
import { RegattaPlayground } from "./element.ts";
import { origin } from "./origin.ts";
import { watchPolicy } from "./policy.ts";

function start(): void {
  if (customElements.get(TAG)) return;
  watchPolicy(origin);
  customElements.define(TAG, RegattaPlayground);
  adoptBlocks();
  returnToAnchor();
  // Client-side navigation replaces the content without running this script again.
  new MutationObserver(adoptBlocks).observe(document.documentElement, { childList: true, subtree: true });
}

/** The browser goes to the address's anchor before the widgets above it take their room, which they do in the next frame. */
function returnToAnchor(): void {
  // A deferred script runs before `:target` is set.
  const target = document.getElementById(orElse("", () => decodeURIComponent(location.hash.slice(1))));
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  // A reload or Back restores the reader's own place, and a reader who has scrolled away is left there.
  if (!target || arrival?.type !== "navigate" || !document.querySelector(TAG)) return;
  const { top } = target.getBoundingClientRect();
  if (scrollY > 0 && (top < -innerHeight || top > innerHeight)) return;
  requestAnimationFrame(() => target.scrollIntoView({ behavior: "instant" }));
}

// Until the page is parsed, a block may hold only the start of its text.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else start();
