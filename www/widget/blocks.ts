/** Code blocks, as documentation tools write them. */
import { LOOK_ATTRIBUTES, OPTION_ATTRIBUTES, TAG } from "./attributes.ts";

/** Sphinx and MkDocs put the classes of a fenced block on a `div` around it, and mdBook on its `code`. */
const MARKED = ":is(div, pre, pre > code):is(.regatta, .language-regatta, .highlight-regatta)";

/** A class such as `max-vgprs=8`, or `max-vgprs-8` where the tool allows no equals sign. */
const SETTING = new RegExp(`^(${[...OPTION_ATTRIBUTES, ...LOOK_ATTRIBUTES].join("|")})(?:[=-](.+))?$`);

/** Puts a widget around each marked block that has none. */
export function adoptBlocks(): void {
  for (const marked of document.querySelectorAll(MARKED)) {
    const block = marked.closest("pre") ?? marked;
    const isCode = block.matches("pre") || (block.querySelector("pre") && !block.querySelector(`p, ${TAG}`));
    if (!isCode || block.closest(TAG)) continue;
    const widget = document.createElement(TAG);
    for (const word of marked.classList) {
      const [, name, value = ""] = SETTING.exec(word) ?? [];
      if (name) widget.setAttribute(name, value);
    }
    block.replaceWith(widget);
    widget.append(block);
  }
}

/** The text of the code in an element, without the line numbers and buttons that a theme adds. */
export function sourceIn(element: Element): string {
  const code = element.querySelector("pre code") ?? element.querySelector("pre:not(.linenos pre)");
  const copy = code?.cloneNode(true) as Element | undefined;
  for (const extra of copy?.querySelectorAll(".linenos, button") ?? []) extra.remove();
  for (const lineBreak of copy?.querySelectorAll("br") ?? []) lineBreak.replaceWith("\n");
  return (copy ?? element).textContent.trimEnd();
}
