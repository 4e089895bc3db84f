/**
 * After a trap the instance is in no known state, and must be replaced.
 * A RangeError is how a stack overflow, or a want of memory, leaves WebAssembly.
 */
export const isTrap = (error: unknown): boolean =>
  error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
