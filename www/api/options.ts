/** The values that options may take. The package refuses others, and the page brings them into range. */
export const ALLOCATORS = ["ssa", "color", "fast"] as const;

export const FP_CONTRACTS = ["off", "on", "fast"] as const;

/** Each GPU, with the name that people know it by. A test holds this and the limits below to the compiler's own. */
export const PRODUCTS: Readonly<Record<string, string>> = {
  gfx90a: "MI200",
  gfx942: "MI300",
  gfx950: "MI350",
  gfx1100: "Radeon RX 7900",
  gfx1101: "Radeon RX 7800",
  gfx1102: "Radeon RX 7600",
  gfx1103: "Radeon 780M",
  gfx1150: "Radeon 890M",
  gfx1151: "Radeon 8060S",
  gfx1152: "Radeon 860M",
  gfx1153: "Radeon 820M",
  gfx1200: "Radeon RX 9060",
  gfx1201: "Radeon RX 9070",
  "gfx11-generic": "any RDNA3",
  "gfx12-generic": "any RDNA4",
};

export const GPUS: readonly string[] = Object.keys(PRODUCTS);

/** What source is compiled for, unless the options say. */
export const DEFAULT_GPU = "gfx942";

/** Each count is from 1 to this. */
export const MOST = { maxVgprs: 512, maxSgprs: 108, wavesPerSimd: 16, workgroupSize: 1024 };

/** `dynamicLds` is from 0 to this. */
export const MOST_LDS_BYTES = 163840;

/** So much of a file tells a binary from a text. Every binary format has a zero byte there. */
export const HEAD_BYTES = 4096;
