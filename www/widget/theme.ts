/** Whether the host page is dark. */
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const ATTRIBUTES = ["data-theme", "data-md-color-scheme", "data-bs-theme", "class"];

/** The markers of mdBook, MkDocs Material, Furo, Docusaurus, Bootstrap and Tailwind, on `html` or `body`. */
const DARK = /^(dark|slate|coal|navy|ayu)$/;
const LIGHT = /^(light|default|rust)$/;

const roots = () => [document.documentElement, document.body];

export function isDark(chosen: string | null): boolean {
  const markers = ATTRIBUTES.flatMap((name) => roots().flatMap((root) => root.getAttribute(name)?.split(/\s+/) ?? []));
  const marker = [chosen ?? "", ...markers].find((word) => DARK.test(word) || LIGHT.test(word));
  return marker ? DARK.test(marker) : prefersDark.matches;
}

/** Calls `changed` whenever `isDark` may have a new answer. Returns the function that ends this. */
export function watchTheme(changed: () => void): () => void {
  const observer = new MutationObserver(changed);
  for (const root of roots()) observer.observe(root, { attributeFilter: ATTRIBUTES });
  prefersDark.addEventListener("change", changed);
  return () => {
    observer.disconnect();
    prefersDark.removeEventListener("change", changed);
  };
}
