/** The page for an iframe: one widget, with its document in the fragment and its look in the query. */
import { decodeLink, isLink } from "../src/model/link.ts";
import { attributesOf, LOOK_ATTRIBUTES, TAG } from "./attributes.ts";

const widget = document.createElement(TAG);

async function show(): Promise<void> {
  if (!isLink(location.hash)) throw new Error("This frame's address holds no example. The Embed button makes one.");
  const { source, options, clangOptions, kernel, launch } = await decodeLink(location.hash);
  const look = [...new URLSearchParams(location.search)].filter(([name]) => LOOK_ATTRIBUTES.includes(name));
  for (const [name, value] of [
    ...attributesOf(options),
    ...look,
    ...Object.entries({ kernel, launch, "clang-options": clangOptions }),
  ]) {
    if (value !== undefined) widget.setAttribute(name, value);
  }
  widget.append(Object.assign(document.createElement("pre"), { textContent: source }));
  document.body.append(widget, Object.assign(document.createElement("script"), { src: "./regatta.js" }));
}

show().catch((error: Error) => document.body.append(error.message));
addEventListener("hashchange", () => location.reload());

addEventListener("message", ({ source, data }) => {
  if (source === parent && data?.type === "regatta-theme") widget.setAttribute("theme", String(data.theme));
});

// A height is no secret, and the host's origin is not known here.
new ResizeObserver(() => parent.postMessage({ type: "regatta-height", height: widget.offsetHeight }, "*")).observe(
  widget,
);
