/** What the suites and their scorer need to know of a GPU. It is kept apart from the compiler's own, which it judges. */
import { fail } from "../lib/shell.ts";

export interface Gpu {
  name: string;
  lanes: number;
  mostWaves: number;
  /** A lane's share of a SIMD's vector registers, which a wave takes in whole granules. */
  vectorRegisters: number;
  granule: number;
  /** The most for one workgroup. On CDNA that is all that a compute unit has. */
  ldsBytes: number;
  /** CDNA has AGPRs, and four SIMDs in a compute unit. */
  isCdna: boolean;
  /** Its 8-bit floats have no negative zero, and half the value of the standard ones. */
  hasFnuzFloats?: boolean;
}

const CDNA = { lanes: 64, mostWaves: 8, vectorRegisters: 512, granule: 8, ldsBytes: 64 * 1024, isCdna: true };
const RDNA = { lanes: 32, mostWaves: 16, vectorRegisters: 1536, granule: 24, ldsBytes: 64 * 1024, isCdna: false };

const GPUS: Gpu[] = [
  { ...CDNA, name: "gfx90a" },
  { ...CDNA, name: "gfx942", hasFnuzFloats: true },
  { ...CDNA, name: "gfx950", ldsBytes: 160 * 1024 },
  { ...RDNA, name: "gfx1100" },
  { ...RDNA, name: "gfx1201" },
];

export const TRIPLE = "amdgcn-amd-amdhsa";

export function gpuNamed(name: string): Gpu {
  return GPUS.find((gpu) => gpu.name === name) ?? fail(`the GPUs are ${GPUS.map((gpu) => gpu.name).join(", ")}`);
}

export function wavesByVgprs(gpu: Gpu, vgprs: number): number {
  const granules = Math.ceil(Math.max(vgprs, 1) / gpu.granule);
  return Math.min(gpu.mostWaves, Math.floor(gpu.vectorRegisters / (granules * gpu.granule)));
}
