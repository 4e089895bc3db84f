/** The values that options may take. The package refuses others, and the page brings them into range. */
export const ALLOCATORS = ["ssa", "color", "fast"] as const;

export const FP_CONTRACTS = ["off", "on", "fast"] as const;

export const GPUS: readonly string[] = ["gfx942", "gfx950"];

/** What source is compiled for, unless the options say. */
export const DEFAULT_GPU = "gfx942";

/** Each count is from 1 to this. */
export const MOST = { maxVgprs: 512, maxSgprs: 108, wavesPerSimd: 8, workgroupSize: 1024 };

/** `dynamicLds` is from 0 to this. */
export const MOST_LDS_BYTES = 163840;

/** So much of a file tells a binary from a text. Every binary format has a zero byte there. */
export const HEAD_BYTES = 4096;
