/** Whether a launch left the right buffers. Integers must match exactly, and floats within a tolerance. */

import type { Gpu } from "../suites/gpus.ts";
import { type Buffers, type DataType, type Element, type Launch, toNumber } from "../suites/launch.ts";
import { CommandError } from "./tools.ts";

type Kind = DataType | "bf16" | "fp8";

/** Relative. A few steps of a 16-bit type, and one step of an 8-bit one. */
const TOLERANCES: Partial<Record<Kind, number>> = { f16: 4e-3, f32: 1e-4, f64: 1e-10, bf16: 2e-2, fp8: 0.125 };

function isClose(a: number, b: number, relative: number, absolute = 0): boolean {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return Object.is(a, b);
  return Math.abs(a - b) <= Math.max(relative * Math.max(Math.abs(a), Math.abs(b)), absolute);
}

function checkBuffer(argument: number, kind: Kind, found: Element[], wanted: Element[]): void {
  if (found.length !== wanted.length) throw new CommandError(`argument ${argument} has the wrong length`);
  const tolerance = TOLERANCES[kind];
  let agree = (a: Element, b: Element) => a === b;
  if (tolerance) {
    // Where terms cancel, errors scale with the typical value and not with the result.
    const sizes = wanted.map((element) => Math.abs(toNumber(element))).filter((size) => size > 0 && size < Infinity);
    const slack = tolerance * (sizes.sort((a, b) => a - b)[sizes.length >> 1] ?? 0);
    agree = (a, b) => isClose(toNumber(a), toNumber(b), tolerance, slack);
  }
  const at = found.findIndex((element, index) => !agree(element, wanted[index] ?? ""));
  if (at >= 0) throw new CommandError(`argument ${argument}[${at}] is ${found[at]}, not ${wanted[at]}`);
}

export function checkExpected(launch: Launch, found: Buffers, expected: Buffers): void {
  for (const [index, arg] of launch.args.entries()) {
    const wanted = expected[index];
    if (wanted && "data" in arg) checkBuffer(index, arg.type, found[index] ?? [], wanted);
  }
}

function fromE4m3(bits: number, { hasFnuzFloats }: Gpu): number {
  if (hasFnuzFloats ? bits === 0x80 : (bits & 0x7f) === 0x7f) return Number.NaN;
  const [exponent, fraction] = [(bits >> 3) & 15, bits & 7];
  return (bits >> 7 ? -1 : 1) * (exponent ? 8 + fraction : 2 * fraction) * 2 ** (exponent - (hasFnuzFloats ? 11 : 10));
}

/** In the Triton suite a `u16` is always a bfloat, and a `u8` an 8-bit float. */
const TRITON_KINDS: Partial<Record<DataType, Kind>> = { u16: "bf16", u8: "fp8" };

function decode(kind: Kind, elements: Element[], gpu: Gpu): number[] {
  const numbers = elements.map(toNumber);
  if (kind === "bf16") return [...new Float32Array(Uint32Array.from(numbers, (bits) => bits << 16).buffer)];
  return kind === "fp8" ? numbers.map((bits) => fromE4m3(bits, gpu)) : numbers;
}

/** Two runs that wrote nothing, or only zeros or NaNs, would agree too, so those fail. */
export function checkAgainstTriton(launch: Launch, ours: Buffers, theirs: Buffers, gpu: Gpu): void {
  let hasWritten = false;
  for (const [index, arg] of launch.args.entries()) {
    if (!("data" in arg)) continue;
    const kind = TRITON_KINDS[arg.type] ?? arg.type;
    const [found, wanted] = [decode(kind, ours[index] ?? [], gpu), decode(kind, theirs[index] ?? [], gpu)];
    if (!wanted.every(Number.isFinite))
      throw new CommandError(`Triton's code left a NaN or an infinity in argument ${index}`);
    checkBuffer(index, kind, found, wanted);
    const before = decode(kind, arg.data, gpu);
    hasWritten ||= found.some((value, at) => value !== 0 && !isClose(value, before[at] ?? 0, 1e-3));
  }
  if (!hasWritten) throw new CommandError("the kernel wrote nothing");
}
