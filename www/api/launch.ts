export const DATA_TYPES = [
  "i8",
  "u8",
  "i16",
  "u16",
  "i32",
  "u32",
  "i64",
  "u64",
  "f16",
  "f32",
  "f64",
  "bf16",
  "fp8",
  "bf8",
] as const;
export type DataType = (typeof DATA_TYPES)[number];

/** A bigint keeps a 64-bit integer exact. */
export type Scalar = number | bigint | "nan" | "inf" | "-inf";

/** A buffer, listed or generated; a value (a list for a vector), bytes of LDS, a struct or a buffer of fields. Lists may be typed arrays. */
export type Argument =
  | { type: DataType; data: Iterable<Scalar> & object }
  | {
      type: DataType;
      count: number;
      fill: "zeros" | "ramp" | "random";
      seed?: number | bigint;
      min?: number | bigint;
      max?: number | bigint;
    }
  | { type: DataType; value: Scalar | (Iterable<Scalar> & object) }
  | { lds: number }
  | { struct: readonly Field[] }
  | { buffer: readonly Field[] };

/** Without an offset in bytes, a field lies where C would put it. */
export type Field = Argument & { offset?: number };

export interface Launch {
  /** May be left out if the source has one kernel. */
  kernel?: string;
  /** Workgroups along x, y and z. */
  groups: readonly number[];
  /** Work-items in a workgroup along x, y and z. */
  block: readonly number[];
  args?: readonly Argument[];
  /** Bytes of LDS after the kernel's own variables. */
  dynamic_lds?: number;
  /** The most instructions that all waves together may issue. */
  max_steps?: number;
  /** Chooses the garbage in registers and memory that nothing wrote. */
  seed?: number;
  zero_lds?: boolean;
}

/** As `JSON.stringify`, which would refuse bigints and lose typed arrays, NaN, infinities and the sign of zero. */
export function launchText(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  // The shortest digits that stand for a large Number are not its value as an integer.
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) return String(BigInt(value as number));
  if (Object.is(value, -0)) return "-0.0";
  if (Number.isNaN(value)) return '"nan"';
  if (value === Infinity) return '"inf"';
  if (value === -Infinity) return '"-inf"';
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  if (Symbol.iterator in value) return `[${Array.from(value as Iterable<unknown>, launchText)}]`;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([name, field]) => `${JSON.stringify(name)}:${launchText(field)}`)}}`;
}

/** Nothing for a launch that names no kernel, or that is not JSON. */
export function kernelNamedIn(launch = ""): string | undefined {
  try {
    const { kernel } = JSON.parse(launch.trimStart());
    return (typeof kernel === "string" && kernel) || undefined;
  } catch {
    return undefined;
  }
}
