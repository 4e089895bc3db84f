/** The attributes of `<regatta-playground>`. Published pages rely on them, so more may come but none may change. */
import type { Options } from "../src/compiler/types.ts";
import { readOptions } from "../src/model/document.ts";

export const TAG = "regatta-playground";

const COUNTS = {
  "max-vgprs": "maxVgprs",
  "max-sgprs": "maxSgprs",
  "waves-per-simd": "wavesPerSimd",
  "workgroup-size": "workgroupSize",
  "dynamic-lds": "dynamicLds",
} as const;
const CHOICES = { target: "target", allocator: "allocator", "fp-contract": "fpContract" } as const;
const OFF_SWITCHES = { "no-dpp-combine": "dppCombine", "no-anti-dep": "antiDep" } as const;

/** The option that each attribute sets. */
export const OPTION_OF: Record<string, keyof Options> = { ...CHOICES, ...COUNTS, ...OFF_SWITCHES };
export const OPTION_ATTRIBUTES = Object.keys(OPTION_OF);
export const LOOK_ATTRIBUTES = ["panes", "theme", "readonly"];

export function optionsOf(element: Element): Options {
  return readOptions(
    Object.fromEntries([
      ...Object.entries(CHOICES).map(([name, option]) => [option, element.getAttribute(name)]),
      ...Object.entries(COUNTS).map(([name, option]) => [option, Number(element.getAttribute(name) || Number.NaN)]),
      ...Object.entries(OFF_SWITCHES).map(([name, option]) => [option, !element.hasAttribute(name)]),
    ]),
  );
}

/** The attributes that `optionsOf` turns back into these options. */
export function attributesOf(options: Options): Map<string, string> {
  const attributes = new Map<string, string>();
  for (const [name, option] of Object.entries({ ...CHOICES, ...COUNTS })) {
    if (options[option] !== undefined) attributes.set(name, `${options[option]}`);
  }
  for (const [name, option] of Object.entries(OFF_SWITCHES)) if (options[option] === false) attributes.set(name, "");
  return attributes;
}

/** Groups of panes stand side by side; the names within a group, joined by slashes, are its tabs. */
export function paneGroups(attribute: string | null): string[][] {
  return (attribute?.match(/[a-z/]+/g) ?? []).map((group) => group.split("/"));
}
