/** Seeded damage to texts and to JSON. */

export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** A Weyl sequence through MurmurHash3's finaliser. */
  below(bound: number): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % Math.max(bound, 1);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)] as T;
  }
}

/** Edges of the integer types, where a 32-bit `usize` parts from a 64-bit one. */
const NUMBERS = [0n, 1n, 3n, 6n, 8n, 16n, 28n, 30n, 31n, 32n, 33n, 63n, 64n].flatMap((bits) =>
  [1n << bits, (1n << bits) - 1n, -(1n << bits)].map(String),
);
const CHARACTERS = [...'\0\t\r\n "%@!#()[]{}<>,:;=*\\-_é🚤\ufeff', "\ud800"];

/** Replaces one match with what `choose` gives, which may be another of the matches. */
function replaceOne(text: string, pattern: RegExp, random: Random, choose: (other: string) => string): string {
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return text;
  const { index, 0: old } = random.pick(matches);
  return text.slice(0, index) + choose(random.pick(matches)[0]) + text.slice(index + old.length);
}

/** Most changes swap like for like, so that many results get past the parser. */
export function mutateText(text: string, random: Random): string {
  const swap = (pattern: RegExp) => () => replaceOne(text, pattern, random, (other) => other);
  const at = random.below(text.length);
  return random.pick([
    swap(/%[\w.]+/g),
    swap(/%[\w.]+/g),
    swap(/label %[\w.]+/g),
    swap(/(?<== )[a-z]\w+/g),
    swap(/\b(?:i\d+|half|float|double|ptr)\b/g),
    swap(/^.+\n/gm),
    () => replaceOne(text, /(?<![\w%.#!])\d+\b/g, random, () => random.pick(NUMBERS)),
    () => replaceOne(text, /(?<![\w%.#!])\d+\b/g, random, () => String(random.below(70))),
    () => replaceOne(text, /^.+\n/gm, random, () => ""),
    () => text.slice(0, at) + random.pick(CHARACTERS) + text.slice(at + random.below(3)),
    () => text.slice(0, at),
  ])();
}

const ODD_VALUES = [null, true, false, 0, -1, 0.5, 7, 300, 2 ** 16, 2 ** 32, 1e300, "", "__proto__", "color", [], {}];

/** Changes one value somewhere within. */
export function mutateJson(value: unknown, random: Random): unknown {
  if (typeof value === "string" && random.below(4)) return mutateText(value, random);
  if (typeof value !== "object" || !value || !random.below(8)) return random.pick(ODD_VALUES);
  const key = random.pick(Object.keys(value));
  return Object.assign(structuredClone(value), { [key]: mutateJson(Reflect.get(value, key), random) });
}
