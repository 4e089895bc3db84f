/** From the Run pane's form to a launch. Numbers stay text all the way, so that 64-bit integers stay exact. */
import type { ArgumentForm, LaunchForm } from "../compiler/types.ts";

export const GRID_FIELDS = { groups: "Groups", block: "Block", dynamicLds: "Dynamic LDS" };

const words = (text: string): string[] => text.match(/[^\s,[\]]+/g) ?? [];

/** A number as people and C write it, in JSON's stricter spelling. */
function jsonNumber(word: string): string | undefined {
  const [, sign = "", digits = ""] = /^([+-]?)(.*)$/.exec(word.toLowerCase()) ?? [];
  const minus = sign === "-" ? "-" : "";
  if (digits === "nan") return '"nan"';
  if (digits === "inf" || digits === "infinity") return `"${minus}inf"`;
  if (/^(0x[\da-f]+|0b[01]+)$/.test(digits)) return `${minus}${BigInt(digits)}`;
  const decimal = /^(?=\.?\d)0*(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/.exec(digits);
  if (!decimal) return undefined;
  const [, whole, fraction, exponent = ""] = decimal;
  return `${minus}${whole || 0}${fraction ? `.${fraction}` : ""}${exponent}`;
}

/** What is no number goes in as a string, so that a half-typed field is kept. */
const numbers = (text: string) => words(text).map((word) => jsonNumber(word) ?? JSON.stringify(word));
const list = (items: string[]) => `[${items.join(", ")}]`;
const oneOrList = (items: string[]) => (items.length === 1 ? items[0] : list(items));

/** Axes that are left out have size 1. */
function axes(text: string): string {
  const sizes = numbers(text);
  return list([...sizes, ...["1", "1", "1"].slice(sizes.length)]);
}

function argumentText({ kind, type, text }: ArgumentForm): string {
  if (kind === "json") return text;
  const content = kind === "data" ? list(numbers(text)) : oneOrList(numbers(text));
  return kind === "lds" ? `{"lds": ${content}}` : `{"type": "${type}", "${kind}": ${content}}`;
}

export function launchText({ kernel, groups, block, dynamicLds, others, args }: LaunchForm): string {
  const settings = [
    `"kernel": ${JSON.stringify(kernel)}`,
    `"groups": ${axes(groups)}`,
    `"block": ${axes(block)}`,
    `"dynamic_lds": ${oneOrList(numbers(dynamicLds.trim() || "0"))}`,
    ...others.map(({ key, json }) => `${JSON.stringify(key)}: ${json}`),
  ];
  return `{${settings.join(", ")},\n "args": [${args.map((each) => `\n  ${argumentText(each)}`).join(",")}]}`;
}

function faultInCounts(text: string, most: number): string | undefined {
  const wrong = words(text).find((word) => !/^\d+$/.test(jsonNumber(word) ?? "") || Number(word) >= 2 ** 32);
  if (wrong) return `\`${wrong}\` is not a whole number from 0 to 4294967295`;
  return words(text).length > most ? `it takes ${most === 1 ? "one number" : `at most ${most} numbers`}` : undefined;
}

function faultInArgument({ kind, text }: ArgumentForm): string | undefined {
  if (kind === "json") return undefined;
  if (kind !== "data" && words(text).length === 0) return "it needs a number";
  if (kind === "lds") return faultInCounts(text, 1);
  const wrong = words(text).find((word) => !jsonNumber(word));
  return wrong && `\`${wrong}\` is not a number`;
}

/** A sentence on the first field that cannot be read. Whether a number fits its type is for the simulator to say. */
export function faultIn(form: LaunchForm): string | undefined {
  const fields = [
    { name: GRID_FIELDS.groups, fault: faultInCounts(form.groups, 3) },
    { name: GRID_FIELDS.block, fault: faultInCounts(form.block, 3) },
    { name: GRID_FIELDS.dynamicLds, fault: faultInCounts(form.dynamicLds, 1) },
    ...form.args.map((argument) => ({ name: `\`${argument.name}\``, fault: faultInArgument(argument) })),
  ];
  const field = fields.find(({ fault }) => fault);
  return field && `${field.name}: ${field.fault}`;
}
