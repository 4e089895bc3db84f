import examples from "virtual:examples";
import { DEFAULT_GPU } from "../../api/options.ts";
import type { Prebuilt } from "../model/front-end.ts";

/** An example's text needs no clang for as long as it is unchanged and for its own GPU, also in a link or a draft. */
export const prebuilt: Prebuilt = async (source, gpu) => {
  const example = examples.find(({ title, ir }) => ir && source.startsWith(`// ${title}: `));
  if (!example || gpu !== (example.options.target ?? DEFAULT_GPU)) return undefined;
  return (await example.source()) === source ? example.ir?.() : undefined;
};
