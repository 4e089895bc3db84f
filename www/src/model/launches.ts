/** Each kernel has a launch of its own. A document's `launch` is that of the kernel on show; the others are parked. */
import { kernelNamedIn } from "../../api/launch.ts";
import type { PlaygroundDocument } from "./document.ts";

/**
 * Brings out the launch of the function on show, which was `before` until now.
 * A launch that belongs to none of the text's functions stays in view, where Run says what is wrong with it.
 */
export function withLaunchOf(
  document: PlaygroundDocument,
  functions: string[],
  shown: string,
  before: string,
): PlaygroundDocument {
  const parked = new Map(Object.entries(document.parkedLaunches ?? {}));
  const named = kernelNamedIn(document.launch);
  const owner = functions.find((name) => name === named) ?? before;
  if (document.launch === undefined) {
    if (!parked.has(shown)) return document;
  } else {
    if (owner === shown || (!functions.includes(owner) && !parked.has(shown))) return document;
    // A launch that names a kernel which already has one was written for the kernel that was on show.
    const place = parked.has(owner) ? before : owner;
    if (place === shown) return document;
    parked.set(place, document.launch);
  }
  const launch = parked.get(shown);
  parked.delete(shown);
  return { ...document, launch, parkedLaunches: parked.size ? Object.fromEntries(parked) : undefined };
}
