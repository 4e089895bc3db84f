import { ClangClient } from "../clang/client.ts";
import { CompilerClient } from "../compiler/client.ts";

export const client = new CompilerClient(
  () => new Worker(new URL("../compiler/worker.ts", import.meta.url), { type: "module" }),
);

/** One copy serves the page and the widget. */
export const clang = new ClangClient(new URL("widget/v1/clang/", document.baseURI));
