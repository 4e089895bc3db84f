/** Launches for the kernels of `suites/triton/generate.py`, and what they must compute, in plain arithmetic. */
import { type Buffers, type DataType, type Launch, roundToHalf } from "./launch.ts";
import { Random } from "./random.ts";

const ROWS = 2;
const EPSILON = 1e-5;

interface Values {
  type: DataType;
  data: number[];
}

interface Case {
  launch: Launch;
  buffers: Buffers;
}

const f32 = (data: number[]): Values => ({ type: "f32", data });
const f16 = (data: number[]): Values => ({ type: "f16", data });
const i32 = (data: number[]): Values => ({ type: "i32", data });

/** With the rounding errors carried along (Neumaier, 1974). */
function sum(terms: number[]): number {
  let [total, lost] = [0, 0];
  for (const term of terms) {
    const next = total + term;
    lost += Math.abs(total) >= Math.abs(term) ? total - next + term : term - next + total;
    total = next;
  }
  return total + lost;
}

const times = (left: number[], right: number[]) => left.map((value, index) => value * (right[index] ?? Number.NaN));
const dot = (left: number[], right: number[]) => sum(times(left, right));
const rows = (values: number[], length: number) =>
  Array.from({ length: values.length / length }, (_, row) => values.slice(row * length, (row + 1) * length));

function softmax(row: number[]): number[] {
  const powers = row.map(Math.exp);
  const total = sum(powers);
  return powers.map((power) => power / total);
}

function normalised(row: number[]): number[] {
  const scale = (dot(row, row) / row.length + EPSILON) ** -0.5;
  return row.map((value) => value * scale);
}

function centred(row: number[]): number[] {
  const mean = sum(row) / row.length;
  return row.map((value) => value - mean);
}

/** Every kernel takes its output, its inputs and a length. Triton adds two pointers to scratch, which these ignore. */
function makeCase(
  kernel: string,
  shape: { lds: number; length: number; groups?: number },
  result: Values,
  ...inputs: Values[]
): Case {
  const output = { ...result, data: result.data.map(() => 0) };
  const scratch: Values = { type: "u8", data: [0, 0, 0, 0] };
  const args = [output, ...inputs, { type: "i32" as const, value: shape.length }, scratch, scratch];
  return {
    launch: { kernel, groups: [shape.groups ?? ROWS, 1, 1], block: [256, 1, 1], dynamic_lds: shape.lds, args },
    buffers: [result.data, ...inputs.map((input) => input.data), null, scratch.data, scratch.data],
  };
}

export function* referenceCases(): Generator<Case> {
  const random = new Random(942);
  const reals = (length: number) => Array.from({ length }, () => random.between(-512, 512) / 128);
  const integers = (length: number) => Array.from({ length }, () => random.between(-1e6, 1e6));

  const norm = { lds: 16, length: 3008 };
  const [x, gain] = [reals(ROWS * norm.length), reals(norm.length)];
  const eachRow = (compute: (row: number[]) => number[]) => rows(x, norm.length).flatMap(compute);
  yield makeCase("softmax", norm, f32(eachRow(softmax)), f32(x));
  const layerNorm = eachRow((row) => times(normalised(centred(row)), gain));
  yield makeCase("layer_norm", norm, f32(layerNorm), f32(x), f32(gain));
  const rmsNorm = eachRow((row) => times(normalised(row).map(roundToHalf), gain).map(roundToHalf));
  yield makeCase("rms_norm_half", norm, f16(rmsNorm), f16(x), f16(gain));

  const terms = integers(ROWS * 912);
  const totals = rows(terms, 912).flatMap((row) => row.map((_, index) => sum(row.slice(0, index + 1))));
  yield makeCase("prefix_sum", { lds: 16, length: 912 }, i32(totals), i32(terms));
  const scores = reals(ROWS * 912);
  const winners = rows(scores, 912).map((row) => row.indexOf(Math.max(...row)));
  yield makeCase("arg_max", { lds: 32, length: 912 }, i32(winners), f32(scores));
  const keys = integers(ROWS * 512);
  const sorted = rows(keys, 512).flatMap((row) => row.sort((a, b) => a - b));
  yield makeCase("sort_row", { lds: 2048, length: 512 }, i32(sorted), i32(keys));

  const [matrix, vector] = [reals(32 * 512), reals(512)];
  const image = rows(matrix, 512).map((row) => dot(row, vector));
  yield makeCase("mat_vec", { lds: 1024, length: 512, groups: 1 }, f32(image), f32(matrix), f32(vector));
  const [a, b] = [reals(64 * 96), reals(96 * 64)];
  const columns = Array.from({ length: 64 }, (_, column) => b.filter((_, index) => index % 64 === column));
  const product = rows(a, 96).flatMap((row) => columns.map((column) => dot(row, column)));
  yield makeCase("mat_mul", { lds: 8192, length: 96, groups: 1 }, f32(product), f16(a), f16(b));
}
