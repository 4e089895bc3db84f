/** The HTML that puts a document in someone else's page. */
import type { PlaygroundDocument } from "../src/model/document.ts";
import { encodeLink } from "../src/model/link.ts";
import { attributesOf, TAG } from "./attributes.ts";
import { widgetHeight } from "./size.ts";

const TEXT_COLUMN_WIDTH = 700;

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const attribute = ([name, value]: [string, string]) =>
  value ? ` ${name}="${escaped(value).replaceAll('"', "&quot;")}"` : ` ${name}`;

/** `site` is the playground's address. */
export function scriptSnippet(
  { source, options, clangOptions, kernel, launch }: PlaygroundDocument,
  site: string,
): string {
  const attributes = attributesOf(options);
  if (clangOptions) attributes.set("clang-options", clangOptions);
  if (kernel) attributes.set("kernel", kernel);
  if (launch) attributes.set("launch", launch.replace(/\s*\n\s*/g, " ").trim());
  // In Markdown, a blank line would end the HTML, and an element that it does not know would end at the `pre`.
  const text = escaped(source.trimEnd().replaceAll("\r\n", "\n")).replace(/\n(?=[ \t]*\n)/g, "&#10;");
  return `<script src="${new URL("widget/v1/regatta.js", site)}" defer></script>
<div><${TAG}${[...attributes].map(attribute).join("")}>
<pre><code>${text}</code></pre>
</${TAG}></div>`;
}

export async function frameSnippet(document: PlaygroundDocument, site: string): Promise<string> {
  const address = new URL(`widget/v1/embed.html${await encodeLink(document)}`, site);
  const height = widgetHeight(document.source, 1, TEXT_COLUMN_WIDTH);
  return `<iframe src="${address}" title="Regatta example" loading="lazy" allow="clipboard-write" width="100%" height="${height}" frameborder="0"></iframe>`;
}
