/** `widget/v1/regatta.js`: all that a host downloads until a widget nears the viewport. At most 5 kB gzipped. */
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
  // Client-side navigation replaces the content without running this script again.
  new MutationObserver(adoptBlocks).observe(document.documentElement, { childList: true, subtree: true });
}

// Until the page is parsed, a block may hold only the start of its text.
if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
else start();
