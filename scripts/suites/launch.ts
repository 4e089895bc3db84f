/** Launches and their expected buffers, as JSON and as bytes. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";

export type DataType = `${"i" | "u"}${8 | 16 | 32 | 64}` | `f${16 | 32 | 64}`;

/** JSON spells an infinity or a NaN as a string, and {@link parseExactly} leaves a very large integer as one. */
export type Element = number | bigint | string;

export type Argument =
  { type: DataType; data: Element[] } | { type: DataType; value: Element | Element[] } | { lds: number };

export interface Launch {
  kernel: string;
  groups: number[];
  block: number[];
  dynamic_lds?: number;
  zero_lds?: boolean;
  args: Argument[];
}

/** By argument: a buffer's elements, or `null` for anything else. */
export type Buffers = (Element[] | null)[];

export const bitsOf = (type: DataType) => Number(type.slice(1));
export const isFloat = (type: DataType) => type.startsWith("f");
export const toNumber = (element: Element) =>
  Number(typeof element === "string" ? element.replace("inf", "Infinity") : element);

/** `JSON.parse`, but for integers that a double would round. */
export function parseExactly<Parsed>(json: string): Parsed {
  return JSON.parse(json.replace(/(?<=[[,:]\s*)-?\d{16,}(?=\s*[,\]}])/g, '"$&"'));
}

/** `JSON.stringify`, but for big integers, negative zero and numbers that are not finite. */
function stringifyExactly(value: unknown): string {
  const spell = (_: string, part: unknown) => {
    if (typeof part === "bigint") return `#${part}`;
    if (Object.is(part, -0)) return "#-0.0";
    return typeof part === "number" && !Number.isFinite(part)
      ? `${part}`.replace("Infinity", "inf").toLowerCase()
      : part;
  };
  return JSON.stringify(value, spell).replace(/"#([^"]*)"/g, "$1");
}

export function writeCase(out: string, name: string, launch: Launch, buffers: Buffers): void {
  writeFileSync(join(out, `${name}.launch.json`), stringifyExactly(launch));
  writeFileSync(join(out, `${name}.expected.json`), stringifyExactly({ buffers }));
}

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? Number.NaN : sign * Infinity;
  return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** For a number in the range of `half`. Ties go to the even neighbour. */
function toHalf(number: number): number {
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(number))), -14);
  const steps = Math.abs(number) * 2 ** (10 - exponent);
  const rounded = steps % 1 === 0.5 ? 2 * Math.round(steps / 2) : Math.round(steps);
  return (number < 0 || Object.is(number, -0) ? 0x8000 : 0) | (((exponent + 14) << 10) + rounded);
}

export const roundToHalf = (number: number) => fromHalf(toHalf(number));

export function toBytes(type: DataType, elements: Element[]): Buffer {
  const encode = (element: Element) => {
    const bytes = Buffer.alloc(8);
    if (type === "f16") bytes.writeUInt16LE(toHalf(toNumber(element)));
    else if (type === "f32") bytes.writeFloatLE(toNumber(element));
    else if (type === "f64") bytes.writeDoubleLE(toNumber(element));
    else bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(element)));
    return bytes.subarray(0, bitsOf(type) / 8);
  };
  return Buffer.concat(elements.map(encode));
}

export function fromBytes(type: DataType, bytes: Buffer): Element[] {
  const size = bitsOf(type) / 8;
  const decode = (offset: number) => {
    if (type === "f16") return fromHalf(bytes.readUInt16LE(offset));
    if (type === "f32") return bytes.readFloatLE(offset);
    if (type === "f64") return bytes.readDoubleLE(offset);
    const bits = size === 8 ? bytes.readBigUInt64LE(offset) : BigInt(bytes.readUIntLE(offset, size));
    return type.startsWith("i") ? BigInt.asIntN(8 * size, bits) : bits;
  };
  return Array.from({ length: bytes.length / size }, (_, index) => decode(index * size));
}
