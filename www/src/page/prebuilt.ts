import examples from "virtual:examples";
import type { Prebuilt } from "../model/front-end.ts";

/** An example's text needs no clang for as long as it is unchanged, also in a link or a draft. */
export const prebuilt: Prebuilt = async (source) => {
  const example = examples.find(({ title, ir }) => ir && source.startsWith(`// ${title}: `));
  return example && (await example.source()) === source ? example.ir?.() : undefined;
};
